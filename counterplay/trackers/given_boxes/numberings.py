"""What a box file's frame numbers may count."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from counterplay.core.arrays import Array
from counterplay.io.boxes.base import BoxFile
from counterplay.io.video import Clip
from counterplay.io.video.originals import Original
from counterplay.io.video.timing import STANDARD_RATES

#: Rates this alike are one, written two ways.
_SAME_RATE = 1e-4


@dataclass(frozen=True)
class Selection:
    """How a scene's frames were taken from a video."""

    original: Original
    #: From `start`, resampled and cropped.
    read: Clip
    #: The frames of `read` that the scene keeps: one shot.
    kept: range

    @property
    def clip(self) -> Clip:
        return self.read.part(self.kept.start, self.kept.stop)

    @property
    def is_cropped(self) -> bool:
        return self.read.size != self.original.geometry.shown


class LengthMatch(IntEnum):
    """Where a file ends, against where the frames that it may count do. The lower the better."""

    EXACT = 0
    NEAR = 1
    EARLIER = 2
    BEYOND = 3


@dataclass(frozen=True, eq=False)
class Numbering:
    name: str
    #: The file's frame for each frame of the scene. It may lie between two.
    positions: Array
    #: The numbers of frames at which a file that counts this way would naturally end, the likeliest first.
    lengths: Array
    #: Whether it counts the frames of the clip as it is read, and so goes with that picture.
    of_clip: bool = False
    is_usual: bool = False
    #: What a user gives to choose it, if anything does.
    arguments: str = ""

    def fit(self, length: int) -> LengthMatch:
        misses = abs(self.lengths - length)
        if misses.min() < 0.99:
            return LengthMatch.EXACT
        if (misses <= np.maximum(0.02 * self.lengths, 1)).any():
            return LengthMatch.NEAR
        return LengthMatch.EARLIER if length < self.lengths.max() else LengthMatch.BEYOND


def numberings(boxes: BoxFile, length: int, selection: Selection) -> Iterator[Numbering]:
    """For a file of `length` frames. Of two that give nearly the same frames, take the earlier."""
    original = selection.original
    rate = None if boxes.fps is None else float(boxes.fps)
    in_turn = _of_video(selection, None)
    if rate and (boxes.frame_count == len(original) or original.path.is_dir()):
        # Pictures are often made into a video at another rate than their own. Label Studio goes by time.
        yield replace(in_turn[0], is_usual=boxes.format != "labelstudio")
    of_clip, of_video = _of_clip(selection, rate), _of_video(selection, rate)
    if rate and selection.read.start == 0:
        # Both count the same time. Its steps are the clip's own frames if the rates agree.
        is_own_rate = abs(rate / selection.read.fps - 1) < _SAME_RATE
        positions = (of_clip if is_own_rate else of_video)[0].positions
        of_clip[0] = replace(of_clip[0], positions=positions)
        of_video = [replace(of_video[0], positions=positions)]
    yield from of_clip + of_video

    if not rate and in_turn[0].fit(length) > LengthMatch.NEAR:
        rate = min(map(float, STANDARD_RATES), key=lambda usual: abs(usual * original.duration - length))
        if abs(rate * original.duration - length) <= 1:
            yield Numbering(
                f"a copy of the video at {rate:.4g} fps",
                _of_video(selection, rate)[0].positions,
                in_turn[0].lengths,  # Its own is no evidence, since its rate was chosen to fit.
                is_usual=boxes.frame_count is not None,
                arguments=f"fps={rate:.5g}, boxes_on='clip'",
            )


def _of_clip(selection: Selection, rate: float | None) -> list[Numbering]:
    """From `start` and from the shot's beginning: the clip's own frames, or its time at `rate`."""
    read, kept, fps = selection.read, np.array(selection.kept), float(selection.read.fps)
    scale = (rate or fps) / fps
    rest = round((selection.original.duration - read.start) * fps)
    lengths = scale * np.array([len(read), selection.kept.stop, rest])
    # Few crop a video as a preset does, and then label it at yet another rate.
    is_usual = not selection.is_cropped or abs(scale - 1) < _SAME_RATE
    as_read = Numbering("the clip as it is read", scale * kept, lengths, of_clip=True, is_usual=is_usual)
    alone = Numbering("the shot alone", scale * (kept - kept[0]), scale * np.array([len(kept)]), of_clip=True)
    return [replace(as_read, arguments="boxes_on='clip'"), alone]


def _of_video(selection: Selection, rate: float | None) -> list[Numbering]:
    """From its beginning and from `start`: the video's own frames, or its time at `rate`."""
    original, read = selection.original, selection.read
    assert read.numbers is not None
    clock = rate * np.append(original.seconds, original.duration) if rate else np.arange(len(original) + 1)
    part_end = np.searchsorted(original.seconds, read.start + (len(read) - 0.25) / float(read.fps))
    positions, lengths = clock[read.numbers[selection.kept]], clock[[-1, int(part_end)]]
    skipped, name = clock[read.numbers[0]], f" at {rate:.4g} fps" if rate else ""
    return [
        Numbering(f"the whole video{name}", positions, lengths, is_usual=True, arguments="boxes_on='video'"),
        Numbering(f"the video from `start=`{name}", positions - skipped, lengths[::-1] - skipped),
    ]
