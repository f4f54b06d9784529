"""Plays longer than the model's clips, as overlapping windows."""

import math

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.boxes import iou
from counterplay.core.tracks import Tracks
from counterplay.io.svi.captions import Caption, Target
from counterplay.simulate.wan.canvas import STRIDE

#: The least share of a window that the next one repeats: 17 frames of 81.
_OVERLAP = 0.2


def windows(frame_count: int, length: int) -> list[range]:
    """Evenly spread, and each starting on a latent frame of the one before. Both counts are 4k+1."""
    if frame_count <= length:
        return [range(frame_count)]
    spare, span = (frame_count - length) // STRIDE, (length - 1) // STRIDE
    hops = math.ceil(spare / max(span - math.ceil(_OVERLAP * span), 1))
    starts = STRIDE * np.rint(np.linspace(0, spare, hops + 1)).astype(int)
    return [range(start, start + length) for start in starts]


def splice(video: Array, window: range, frames: Array, overlap: int) -> None:
    """Put a window's frames into `video`, fading from the `overlap` frames that are there already."""
    for index, share in enumerate(np.linspace(0, 1, overlap, endpoint=False)):
        earlier = video[window.start + index]
        earlier[:] = np.rint((1 - share) * earlier + share * frames[index])
    video[window.start + overlap : window.stop] = frames[overlap:]


def goals_in(window: range, goals: Caption, tracks: Tracks, frame_count: int) -> Caption:
    """The window's leg of each target's way, taken from the track that starts where it does."""
    if len(window) == frame_count:
        return goals
    starters, legs = tracks.at(0), []
    for target in goals.targets:
        frames, boxes = np.array([0, frame_count - 1]), np.array([target.start, target.end])
        if (overlaps := iou(starters.box, target.start)).any():
            track = tracks.of(starters.id[overlaps.argmax()])
            between = track[(track.frame > 0) & (track.frame < frame_count - 1)]
            frames, boxes = np.insert(frames, 1, between.frame), np.insert(boxes, 1, between.box, axis=0)
        start, end = np.transpose([np.interp([window[0], window[-1]], frames, side) for side in boxes.T])
        legs.append(Target(start, end, target.jersey, target.action))
    return Caption(goals.instruction, tuple(legs))
