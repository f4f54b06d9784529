"""Read a part of a video, or of a folder of frames, into a clip."""

import itertools
import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
from av import VideoFrame

from counterplay.core.arrays import Image, Size
from counterplay.core.errors import VideoError
from counterplay.core.limits import MOST_FRAMES
from counterplay.core.notices import warn_once
from counterplay.io.video import timing
from counterplay.io.video.clip import Clip, stack_frames
from counterplay.io.video.decoding import VideoFile
from counterplay.io.video.folders import list_frames, load_frames
from counterplay.io.video.timeline import Timeline

logger = logging.getLogger(__name__)

#: Seconds before the start whose frames also count towards the rate.
_RUN_UP = 4


def read_clip(
    path: Path,
    *,
    start: float = 0.0,
    duration: float | None = None,
    fps: Fraction | None = None,
    size: Size | None = None,
    max_frames: int | None = None,
) -> Clip:
    """Read `duration` seconds, from the frame nearest to `start` seconds after the first.

    `fps` resamples a video by its timestamps; for a folder it is the frames' own rate, and is required.
    `size` scales the picture to cover that size and crops its centre. Reading stops after `max_frames`.
    """
    wanted = _ClipRange(path, start, duration, fps, size, max_frames)
    try:
        is_folder = path.is_dir()
    except OSError:
        is_folder = False  # Opening it as a file names the cause.
    return _read_folder(wanted) if is_folder else _read_file(wanted)


def stream_frames(path: Path) -> Iterator[Image]:
    """Every frame of a video in turn, with no resampling and no limit on their number."""
    video = VideoFile(path)
    return (video.display.picture(frame) for _, frame in video.frames())


@dataclass(frozen=True)
class _ClipRange:
    path: Path
    start: float
    duration: float | None
    fps: Fraction | None
    size: Size | None
    max_frames: int | None

    def __post_init__(self) -> None:
        if not 0 <= self.start < math.inf:
            raise VideoError(f"Cannot read {self.path} from {self.start:g} s. Give a `start=` of 0 or more.")
        amounts = {"duration": self.duration, "fps": self.fps, "max_frames": self.max_frames}
        for name, value in amounts.items():
            if value is not None and not 0 < value < math.inf:
                raise VideoError(f"Cannot read {self.path} with `{name}={value}`. Give a number above 0.")
        if self.size is not None and min(self.size) < 1:
            raise VideoError(f"Cannot read {self.path} at the size {self.size}. Give sides of 1 or more.")

    def most_frames(self, fps: Fraction) -> int:
        """How many frames to take at this rate: at most one over the limit, to show that it is passed."""
        by_duration = math.inf if self.duration is None else max(1, round(Fraction(self.duration) * fps))
        return int(min(by_duration, self.max_frames or math.inf, MOST_FRAMES + 1))

    def check_count(self, count: int, fps: Fraction) -> None:
        if count > MOST_FRAMES:
            raise VideoError(
                f"{self.path}: the part to read has more than {MOST_FRAMES} frames "
                f"({float(MOST_FRAMES / fps):.3g} s at {float(fps):.4g} fps). "
                "Choose one play with `start=` and `duration=`, or cut a match into clips with "
                "`make_dataset()`."
            )

    def past_the_end(self, length: Fraction | None) -> VideoError:
        end = "" if length is None else f", which is at {float(length):.2f} s"
        return VideoError(f"{self.path}: `start={self.start:g}` is past the end{end}. Give an earlier start.")


def _read_folder(wanted: _ClipRange) -> Clip:
    files = list_frames(wanted.path)
    if wanted.fps is None:
        raise VideoError(
            f"{wanted.path} is a folder of frames, which has no frame rate. Give it with `fps=`."
        )
    if wanted.start >= float(len(files) / wanted.fps):
        raise wanted.past_the_end(len(files) / wanted.fps)
    first = min(math.ceil(wanted.start * wanted.fps - 0.5), len(files) - 1)
    files = files[first : first + wanted.most_frames(wanted.fps)]
    wanted.check_count(len(files), wanted.fps)
    frames = stack_frames(load_frames(files, wanted.size), len(files))
    return Clip(frames, wanted.fps, float(first / wanted.fps), first + np.arange(len(files)))


def _read_file(wanted: _ClipRange) -> Clip:
    video = VideoFile(wanted.path, wanted.size)
    start = Fraction(wanted.start).limit_denominator(10**6)
    timeline = _timeline_for(video, wanted)
    # The frame times around the wanted part show its rate and length better than the metadata do.
    times = timeline.times(timeline.number_at(start - _RUN_UP))
    if not times:
        raise wanted.past_the_end(None)
    moved = timing.late_frames(times, video.declared_rates, video.tick)
    times = [moved.get(time, time) for time in times]
    steady_rate = timing.constant_rate(times, video.declared_rates, video.tick)
    source_rate = steady_rate or timing.typical_rate(times)
    end = times[-1] + 1 / source_rate
    if start >= end - Fraction(1, 1000):
        raise wanted.past_the_end(end)
    fps = wanted.fps or source_rate
    start = timing.nearest_start(times, start, source_rate)
    most = wanted.most_frames(fps)
    if not timeline.reaches_end and end < start + most / fps:  # Frames came faster than they typically do.
        timeline = video.timeline(stop=float(start + most / fps))
    expected = min(round((end - start) * fps), most)
    wanted.check_count(expected, fps)

    def timed() -> Iterator[tuple[Fraction, tuple[int, VideoFrame]]]:
        for number, frame in video.numbered_frames(timeline, timeline.number_at(start)):
            time = timeline.time(number)
            yield moved.get(time, time), (number, frame)

    numbers = []

    def pictures() -> Iterator[Image]:
        for number, frame in itertools.islice(timing.resample(timed(), start, fps, source_rate), most):
            numbers.append(number)
            yield video.display.picture(frame)
        if not numbers:
            raise wanted.past_the_end(None)

    frames = stack_frames(pictures(), expected)
    wanted.check_count(len(frames), fps)
    if steady_rate is None:
        logger.info("%s has a variable frame rate; it is resampled to %.4g fps.", video.path, fps)
    tell_of_jumps(video, timeline, numbers[-1])
    return Clip(frames, fps, float(start), np.array(numbers))


def _timeline_for(video: VideoFile, wanted: _ClipRange) -> Timeline:
    if wanted.fps is not None:
        return video.timeline(stop=wanted.start + float(wanted.most_frames(wanted.fps) / wanted.fps))
    most = min(wanted.max_frames or MOST_FRAMES, MOST_FRAMES)
    return video.timeline(wanted.start, wanted.start + (wanted.duration or math.inf), most)


def tell_of_jumps(video: VideoFile, timeline: Timeline, last: int) -> None:
    """Of those up to the frame `last`."""
    if jumps := [number for number in timeline.jumps if number <= last]:
        often = f" {len(jumps)} times, first" if jumps[1:] else ""
        warn_once(
            logger,
            f"{video.path} has timestamps that jump{often} at {timeline.seconds[jumps[0]]:.2f} s. Its frames "
            "are read one after another, so later times may differ from those that a player shows.",
        )
