"""A run of frames, held in memory or, when large, in a temporary file."""

import itertools
import math
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from counterplay.core.arrays import Array, Image, Size
from counterplay.core.errors import VideoError
from counterplay.io.video.spool import RESIDENT_BYTES, spool


@dataclass(frozen=True, eq=False)
class Clip:
    #: (count, height, width, 3), RGB, uint8.
    frames: Array
    fps: Fraction
    #: Seconds from the source's first frame to this clip's.
    start: float = 0.0
    #: Which of the source's frames each one is, counted from 0. None if it was not read from a source.
    numbers: Array | None = None

    def __len__(self) -> int:
        return len(self.frames)

    def __repr__(self) -> str:
        return f"Clip({len(self)} frames, {self.size[0]}x{self.size[1]}, {float(self.fps):g} fps)"

    @property
    def size(self) -> Size:
        return self.frames.shape[2], self.frames.shape[1]

    def part(self, first: int, stop: int) -> "Clip":
        """The frames `first` to `stop - 1`, not copied."""
        skipped = range(len(self))[first:stop].start
        numbers = None if self.numbers is None else self.numbers[first:stop]
        return Clip(self.frames[first:stop], self.fps, self.start + float(skipped / self.fps), numbers)


def stack_frames(images: Iterator[Image], expected: int) -> Array:
    """Join one or more pictures of one size. `expected` is a rough count, to choose memory or disk."""
    first = next(images)
    chunks = (np.ascontiguousarray(image).data for image in itertools.chain([first], images))
    if expected * first.nbytes <= RESIDENT_BYTES:
        # A bytearray grows in place, where stacking a list would hold every frame twice.
        memory = bytearray()
        for chunk in chunks:
            memory += chunk
        return np.frombuffer(memory, np.uint8).reshape(-1, *first.shape)
    try:
        return spool(chunks, first.shape)
    except OSError as error:
        raise VideoError(
            f"Cannot keep {math.ceil(expected * first.nbytes / 1e9)} GB of frames in {tempfile.gettempdir()}"
            f": {error.strerror}. Set TMPDIR to a folder with more room, or read less with `duration=`."
        ) from error


def blank_frames(count: int, shape: tuple[int, ...]) -> Array:
    """Room for `count` pictures of this shape, to be filled in any order."""
    return stack_frames(itertools.repeat(np.zeros(shape, np.uint8), count), count)
