"""Scoring a LoRA while it trains, as `bench` would score it afterwards."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from counterplay.core.errors import OutputError
from counterplay.evaluate.method import score_method
from counterplay.finetune.checkpoints import COMMAND
from counterplay.finetune.processes import shared_map
from counterplay.io.outputs import output_file
from counterplay.io.outputs.drafts import clear_dead_drafts
from counterplay.io.svi.splits import ClipSet, SplitClip
from counterplay.io.video import write_video
from counterplay.results import Store
from counterplay.results.catalogue import TASKS
from counterplay.simulate.base import Generator
from counterplay.simulate.requests import read_real, request_for
from counterplay.trackers import Detector

log = logging.getLogger(__name__)

VALIDATION, _FIGURES = "validation", "figures.json"


def some_clips(split: ClipSet, count: int) -> ClipSet:
    """Spread evenly, since neighbouring ids come from one match."""
    ids = list(split.clips)
    chosen = [ids[index] for index in np.linspace(0, len(ids) - 1, min(count, len(ids))).astype(int)]
    clips = {clip: split.clips[clip] for clip in chosen}
    return replace(split, name=f"{split.name}_{len(chosen)}", clips=clips)


@dataclass(frozen=True)
class Scorer:
    data: Path
    detector: Detector
    store: Store


@dataclass(frozen=True)
class Validation:
    split: ClipSet
    #: The training run's.
    folder: Path
    #: None in all processes but the first, which only help to generate.
    scorer: Scorer | None

    def run(self, step: int, generator: Generator, settings: Mapping[str, object]) -> dict[str, float]:
        """A step that has been scored before is not scored again."""
        videos = self.folder / VALIDATION / f"step-{step:06}"
        metric = TASKS[self.split.task.name].box_metrics[0]
        clear_dead_drafts(videos)
        if (videos / _FIGURES).is_file():
            return _read_figures(videos / _FIGURES, metric)
        videos.mkdir(parents=True, exist_ok=True)

        def generate(clip: SplitClip) -> None:
            real = read_real(clip)
            with output_file(videos / f"{clip.id}.mp4", by=COMMAND) as draft:
                write_video(draft, generator.generate(request_for(self.split, clip, real)), real.fps)

        shared_map(generate, list(self.split.clips.values()), "Validating")
        if self.scorer is None:
            return {}
        listing = videos / f"{self.split.name}.txt"
        with output_file(listing, by=COMMAND) as draft:
            draft.write_text("".join(f"{clip}\n" for clip in self.split.clips), encoding="utf-8")
        run = score_method(
            self.split.task.name,
            self.scorer.data,
            videos=videos,
            split=str(listing.absolute()),
            name=f"{self.folder.resolve().name}-step-{step}",
            generator="wan",
            settings={**settings, "step": step},
            detector=self.scorer.detector,
        )
        number = self.scorer.store.add(run)
        figures = {metric: run.summary[f"{metric}_mean"]}
        with output_file(videos / _FIGURES, by=COMMAND) as draft:
            draft.write_text(json.dumps(figures), encoding="utf-8")
        log.info("Step %d: %s is %.3f. Kept as run %d.", step, metric, figures[metric], number)
        return figures


def _read_figures(path: Path, metric: str) -> dict[str, float]:
    try:
        return {metric: float(json.loads(path.read_bytes())[metric])}
    except (KeyError, TypeError, ValueError) as error:
        raise OutputError(
            f"{path} does not give {metric}. Move it, and that step is scored again."
        ) from error
