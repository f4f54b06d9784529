"""Mending another tracker's output from its boxes alone."""

import numpy as np

from counterplay.core.arrays import Size
from counterplay.core.boxes import areas
from counterplay.core.camera import Camera
from counterplay.core.tracks import Tracks
from counterplay.trackers.association.linking import join_tracklets
from counterplay.trackers.association.smoothing import fill_and_smooth
from counterplay.trackers.tracklet import Tracklet


def join_tracks(tracks: Tracks, size: Size, fps: float) -> Tracks:
    """Join broken tracks, drop stray ones, fill gaps and smooth. It needs only the boxes.

    Args:
        tracks: The output of any tracker.
        size: The picture's width and height in pixels.
        fps: Frames a second.

    Returns:
        The mended tracks, with ids numbered afresh from 1.

    Example:
        ```python
        mended = join_tracks(read_boxes("tracker.txt"), (1280, 720), fps=25)
        ```
    """
    tracks = tracks[areas(tracks.box) > 0]
    if len(tracks) == 0:
        return tracks
    camera = Camera.fixed(size, int(tracks.frame.max()) + 1)
    pieces = []
    for track in map(tracks.of, tracks.ids):
        # Files without confidences hold -1 or 0 there.
        scores = (
            np.sqrt(track.confidence.clip(0.01, 1)) if tracks.confidence.max() > 0 else np.ones(len(track))
        )
        pieces.append(Tracklet.of_boxes(track.frame, track.pixels(size), scores))
    joined = join_tracklets(pieces, camera, fps, stride=1)
    filled = (fill_and_smooth(track, camera, fps, stride=1) for track in joined)
    return Tracks.concatenate(track.replace(id=number) for number, track in enumerate(filled, 1)).sorted()
