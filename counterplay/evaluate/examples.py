"""Small videos of a clip with the asked and the found boxes drawn in, for the report."""

from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np

from counterplay.core.arrays import Array, Boxes, Image
from counterplay.core.errors import BoxFileError, VideoError
from counterplay.core.pictures import shrunk, size_of
from counterplay.evaluate.clip_pair import ClipPair
from counterplay.evaluate.submissions import Submission
from counterplay.evaluate.video_tracks import real_rate
from counterplay.io.outputs import scratch_folder
from counterplay.io.video import write_video
from counterplay.overlays.drawing import INK, WHAT_IF, WHITE, draw_box, draw_label
from counterplay.results.catalogue import TASKS
from counterplay.results.runs import ClipResult

_FOUND = (0, 229, 255)
_BLANK = np.full((370, 640, 3), INK, np.uint8)


def worst_clips(results: Mapping[str, ClipResult], submission: Submission, count: int) -> dict[str, bytes]:
    """Videos of those with the lowest box score, among the clips that have boxes to show."""
    metric = TASKS[submission.split.task.name].box_metrics[0]
    ranked = sorted(submission.tracks, key=lambda clip: results[clip].values.get(metric, 0))
    filmed = ((clip, _example_video(submission.pair(clip))) for clip in ranked)
    return dict(islice(((clip, video) for clip, video in filmed if video), count))


def _example_video(pair: ClipPair) -> bytes | None:
    """An MP4 file: the generated video or, without one, the boxes alone. None if a file cannot be read."""
    try:
        with scratch_folder() as folder:
            path = folder / "exhibit.mp4"
            write_video(path, _pictures(pair), real_rate(pair.clip), crf=27)
            return path.read_bytes()
    except (BoxFileError, VideoError):
        return None


def _pictures(pair: ClipPair) -> Iterator[Image]:
    frames: Array = pair.generated if pair.fit else _BLANK[None]
    for frame in range(pair.last_frame + 1):
        picture = shrunk(frames[min(frame, len(frames) - 1)], len(_BLANK[0])).copy()
        if pair.fit and frame >= len(frames):
            picture //= 3
            draw_label(picture, "The video has ended", np.array([8, 8]), WHITE, align=(0, 0))
        for boxes, colour in ((_asked(pair, frame), WHAT_IF), (pair.predicted.at(frame).box, _FOUND)):
            placed = pair.fit.to_generated(boxes) if pair.fit else boxes
            for box in placed.clip(-1, 2) * np.tile(size_of(picture), 2):
                draw_box(picture, box, colour, weight=2)  # H.264 keeps colour at half the resolution
        yield picture


def _asked(pair: ClipPair, frame: int) -> Boxes:
    if pair.task.shows_tracks:
        return pair.reference.at(frame).box
    return np.reshape([each.start if frame == 0 else each.end for each in pair.clip.targets], (-1, 4))
