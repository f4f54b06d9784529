"""The frames that a judge sees."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from counterplay.core.arrays import Array, Image
from counterplay.io.outputs import scratch_folder
from counterplay.io.video import stream_frames, write_video
from counterplay.io.video.decoding import VideoFile

FRAME_COUNT = 16
_RED, _THICKNESS = (255, 0, 0), 3


def judge_frames(video: Path, start_box: Sequence[float] | None = None, *, reencode: bool = False) -> Array:
    """16 evenly spaced frames, with `start_box` (fractions of the picture) outlined in red on frame 0.

    `reencode` passes an outlined video through x264 first, as the benchmark does.
    """
    if start_box is not None and reencode:
        frames, rate = stream_frames(video), VideoFile(video).declared_rates[0]
        marked = itertools.chain([_outlined(next(frames), start_box)], frames)
        with scratch_folder() as folder:
            copy = folder / "outlined.mp4"
            write_video(copy, marked, rate, crf=18, preset="ultrafast")
            return judge_frames(copy)
    file = VideoFile(video)
    count = sum(1 for _ in file.frames())
    indices = np.linspace(0, count - 1, FRAME_COUNT).astype(int).tolist()
    pictures = {
        at: file.display.picture(frame) for at, (_, frame) in enumerate(file.frames()) if at in indices
    }
    if start_box is not None:
        pictures[0] = _outlined(pictures[0], start_box)
    return np.stack([pictures[at] for at in indices])


def _outlined(picture: Image, box: Sequence[float]) -> Image:
    """The outline grows inward. A side that lies outside the picture is not drawn."""
    x1, y1, x2, y2 = box
    height, width = picture.shape[:2]
    depth = np.minimum.outer(_depths(y1, y2, height), _depths(x1, x2, width))
    marked = picture.copy()
    marked[(depth >= 0) & (depth < _THICKNESS)] = _RED
    return marked


def _depths(low: float, high: float, length: int) -> Array:
    """How far inside the span each pixel of an axis is: 0 at its ends, and negative outside."""
    offsets = np.arange(length) - int(low * length)
    return np.minimum(offsets, max(1, int((high - low) * length)) - 1 - offsets)
