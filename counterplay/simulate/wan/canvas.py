"""Resizing and retiming any scene to what the model takes, and back."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from counterplay.core.arrays import Array, Image, Size
from counterplay.core.pictures import resized, size_of
from counterplay.core.tracks import Tracks
from counterplay.io.video.clip import stack_frames
from counterplay.io.video.retiming import retimed

#: Pixels to a token, and frames to a latent frame after the first.
CELL, STRIDE = 16, 4
#: A picture is stretched by up to this share if that gives the very size that the model was trained at.
_STRETCH = 0.05
#: A clip is quickened by up to this share if it then fits one window.
_HASTE = 0.1


def size_for(source: Size, trained: Size) -> Size:
    """About as many pixels as the model was trained on, in the source's shape."""
    aspect = source[0] / source[1]
    for width, height in (trained, trained[::-1]):
        if abs(aspect * height / width - 1) <= _STRETCH:
            return width, height
    cells = math.prod(trained) / CELL**2
    return CELL * max(round((cells * aspect) ** 0.5), 1), CELL * max(round((cells / aspect) ** 0.5), 1)


@dataclass(frozen=True, eq=False)
class Canvas:
    """Pictures are stretched and never cropped, so a box in fractions is the same box on both sides."""

    source_size: Size
    source_frames: int
    size: Size
    #: For each of the model's frames, the source frame that it shows, which may be a fraction.
    times: Array

    @classmethod
    def fit(
        cls, source_size: Size, frames: int, size: Size, step: float, *, window: int, end_on_last: bool
    ) -> Self:
        """`step` is source frames to each of the model's.

        To reach 4k+1 frames the last is held or, with `end_on_last`, the whole is slowed a little. A clip
        just longer than a `window` is quickened, since a second window would double the work.
        """
        count = STRIDE * max(math.ceil((frames - 1) / step / STRIDE - 1e-6), 1) + 1
        if window < count <= (1 + _HASTE) * window:
            count, end_on_last = window, True
        if end_on_last:
            step = (frames - 1) / (count - 1)
        times = np.minimum(np.arange(count) * step, frames - 1)
        return cls(source_size, frames, size, np.rint(times) if step >= 1 else times)

    def __len__(self) -> int:
        return len(self.times)

    def video(self, frames: Array) -> Array:
        used = np.unique([np.floor(self.times), np.ceil(self.times)]).astype(int)
        shown = stack_frames((scaled(frames[frame], self.size) for frame in used), len(used))
        return stack_frames(retimed(shown, used, self.times), len(self))

    def tracks(self, tracks: Tracks) -> Tracks:
        """Each track is there whenever it is in the nearest source frame."""
        parts = []
        for track in map(tracks.of, tracks.ids):
            frames = np.flatnonzero(np.isin(np.rint(self.times), track.frame))
            corners = [np.interp(self.times[frames], track.frame, corner) for corner in track.box.T]
            parts.append(Tracks(frames, track.id[0], np.column_stack(corners)))
        return Tracks.concatenate(parts)

    def restored(self, generated: Array) -> Iterator[Image]:
        times = np.unique(self.times)  # without the held frames
        frames = retimed(generated, times, np.arange(self.source_frames))
        return (scaled(frame, self.source_size) for frame in frames)


def scaled(picture: Image, size: Size) -> Image:
    if size[0] > size_of(picture)[0]:
        return cv2.resize(picture, size, interpolation=cv2.INTER_LANCZOS4)
    return resized(picture, size)
