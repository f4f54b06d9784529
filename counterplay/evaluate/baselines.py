"""Videos that show what a score is worth: the real clip as a ceiling, and two floors."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from counterplay.cluster import Failed, Job, Workers
from counterplay.core.arrays import Image
from counterplay.core.errors import ScoringError
from counterplay.core.tracks import Tracks
from counterplay.evaluate.box_reading import BoxReader
from counterplay.io.svi.captions import Caption
from counterplay.io.svi.splits import ClipSet, SplitClip, some_of
from counterplay.io.svi.tasks import Task
from counterplay.io.video import Clip, read_clip, write_video
from counterplay.results.runs import Kind
from counterplay.simulate import Request, load_generator
from counterplay.simulate.requests import straight_to

BASELINES: dict[str, Kind] = {"ceiling": "ceiling", "cutout": "floor", "frozen": "floor"}


def write_baseline(
    name: str, split: ClipSet, reader: BoxReader, folder: Path, workers: Workers
) -> dict[str, Path]:
    """One video for each clip, by id."""
    for needed in ("video", "background") if name == "cutout" else ("video",):
        if lacking := [clip.id for clip in split.clips.values() if getattr(clip, needed) is None]:
            home = {"video": "clips", "background": "backgrounds"}[needed]
            raise ScoringError(
                f"`baseline={name!r}` needs a reference with the data set's {home}/, and there is none "
                f"for {some_of(lacking)}."
            )
    job, videos = _Baseline(name, split.task, reader, folder), {}
    outcomes = workers.map(job, list(split.clips.values()), f"Making the {name} videos")
    for clip, outcome in zip(split.clips, outcomes, strict=True):
        if isinstance(outcome, Failed):
            raise ScoringError(f"The {name} video of clip {clip} could not be made. {outcome.reason}")
        videos[clip] = outcome
    return videos


@dataclass(frozen=True)
class _Baseline(Job[SplitClip, Path]):
    name: str
    task: Task
    reader: BoxReader
    folder: Path

    #: It is made from the reference alone, so a fault is the reference's.
    item_errors = ()

    def read(self, item: SplitClip) -> tuple[str, Iterable[Image], Fraction]:
        assert item.video
        reference, last_frame = self.reader.reference(item)
        real = read_clip(item.video, max_frames=last_frame + 1)
        goals = Caption("", item.targets)
        asked = reference if self.task.shows_tracks else straight_to(goals, last_frame + 1)
        frames = real.frames if self.name == "ceiling" else _floor(self.name, item, real, asked)
        return item.id, frames, real.fps

    def write(self, made: tuple[str, Iterable[Image], Fraction]) -> Path:
        clip, frames, fps = made
        write_video(path := self.folder / f"{clip}.mp4", frames, fps)
        return path


def _floor(name: str, clip: SplitClip, real: Clip, asked: Tracks) -> Iterable[Image]:
    background = np.broadcast_to(real.frames[0], real.frames.shape)  # `frozen` only counts its frames
    if name == "cutout" and clip.background:
        empty = read_clip(clip.background, size=real.size, max_frames=len(real)).frames
        background = empty[np.minimum(np.arange(len(real)), len(empty) - 1)]
    request = Request(first_frame=real.frames[0], background=background, fps=float(real.fps), tracks=asked)
    return load_generator(name).generate(request)
