"""The stages of scoring a file of predictions, in their order."""

import json
import logging
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

from counterplay.core.errors import ScoringError
from counterplay.evaluate.boxes import STRICT
from counterplay.evaluate.notices import kept_warnings
from counterplay.evaluate.predictions.entries import Entries, Row
from counterplay.evaluate.predictions.grading import Grader
from counterplay.evaluate.settings import ScoreSettings
from counterplay.io.digests import digest_of, short_digest
from counterplay.io.outputs import check_output, output_folder
from counterplay.io.svi.json_files import file_in, read_rows
from counterplay.metrics.judges.rubrics import Rubric
from counterplay.results.masking import without_secrets
from counterplay.results.runs import ClipResult, Run

Member = TypeVar("Member")
_COMMON = {"predictions", "protocol", "split", "name", "generator", "settings", "output", "exhibits"}
_JUDGING = {"judge", "judge_model", "prompts", "workers"}
_FILES = ("run.json", "summary.json", "judge_replies.json")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Marks:
    split: str
    #: A digest of the items and their answers.
    reference: str
    clips: dict[str, ClipResult]
    #: The official figures, by their own names.
    summary: dict[str, Any]
    instruments: dict[str, str] = field(default_factory=dict)
    #: The method, if the predictions name it.
    method: str | None = None


@dataclass
class Submitted:
    """What a task is given to mark."""

    task: "PredictionTask"
    files: list[Path]
    reference: Path | None
    settings: ScoreSettings

    @property
    def path(self) -> Path:
        return self.files[0]

    @property
    def strict(self) -> bool:
        return self.settings.measuring.protocol == "strict"

    def entries(self, rows: type[Row] | list[Row]) -> Entries[Row]:
        """From rows that a task has read in its own way, or else from the file's rows of that class."""
        read = rows if isinstance(rows, list) else rows.of_rows(read_rows(self.path), reply=True)
        return Entries.of(read, self.path, self.reference, strict=self.strict)

    def worst(self, *metrics: str) -> dict[str, float]:
        """The values of an item with no prediction, which the published code leaves out."""
        return dict.fromkeys(metrics if self.strict else (), 0.0)

    @cached_property
    def grader(self) -> Grader:
        """Loaded only once the predictions have proved readable."""
        measuring, workers = self.settings.measuring, self.settings.run.workers
        judge, beside = measuring.judge, self.path.parent / self.task.recorded
        if judge is None and not beside.is_file():
            raise ScoringError("This task needs `judge=`: a model, an endpoint's URL, or a file of replies.")
        if judge is None:
            log.info("The judge's replies are taken from %s.", beside)
        at_once = workers if isinstance(workers, int) else 1
        given = judge or beside, measuring.judge_model, measuring.prompts
        return Grader(self.task.rubrics, *given, strict=self.strict, at_once=at_once)


class PredictionTask(ABC):
    """A task that is scored from the file that the benchmark's own script reads."""

    name: str
    #: The predictions' file within a folder.
    pattern: str
    rubrics: tuple[Rubric, ...] = ()
    #: Where the benchmark's script leaves its judge's replies, beside the predictions.
    recorded = ""
    #: The settings that it takes besides the usual ones.
    options: tuple[str, ...] = ()

    @abstractmethod
    def mark(self, given: Submitted) -> Marks: ...

    def files(self, path: Path) -> list[Path]:
        return [file_in(path, self.pattern)]

    def score(self, reference: Path | None, settings: ScoreSettings) -> Run:
        path, record = self._checked(settings), settings.run
        given = Submitted(self, self.files(path), reference, settings)
        inputs = [*given.files, reference, settings.measuring.judge]
        if record.output is not None:
            names = _FILES if self.rubrics else _FILES[:-1]
            check_output(Path(record.output), by="score", inputs=inputs, names=names)
        with kept_warnings() as notes:
            marks = self.mark(given)
            counts = self._counts(marks, given)
        run = Run(
            name=record.name or marks.method or (path.resolve().name if path.is_dir() else path.stem),
            task=self.name,
            split=settings.measuring.split or marks.split,
            protocol=STRICT if given.strict else "official",
            reference=marks.reference,
            generator=record.generator,
            settings=dict(record.settings or {}),
            instruments=marks.instruments | (given.grader.instruments if self.rubrics else {}),
            fingerprints={"predictions": short_digest(map(digest_of, given.files))},
            summary=marks.summary | counts,
            clips=marks.clips,
        )
        run = without_secrets(replace(run, notes=list(notes)))
        if record.output is not None:
            _write(Path(record.output), run, given.grader.transcript if self.rubrics else None, inputs)
        return run

    def _checked(self, settings: ScoreSettings) -> Path:
        taken = {*_COMMON, *(_JUDGING if self.rubrics else ()), *self.options}
        for group in vars(settings).values():
            for option in fields(group):
                if option.name not in taken and getattr(group, option.name) not in (option.default, []):
                    raise ScoringError(f"`{option.name}=` has no use in {self.name}. Leave it out.")
        if (protocol := settings.measuring.protocol) not in ("strict", "official"):
            raise ScoringError(f"`protocol=` is {protocol!r}. Choose strict or official.")
        if isinstance(workers := settings.run.workers, int) and workers < 1:
            raise ScoringError(f"`workers=` is {workers}. Give 1 or more.")
        if settings.method.predictions is None:
            raise ScoringError(f"{self.name} is scored from `predictions=`. Give its {self.pattern}.")
        return Path(settings.method.predictions)

    def _counts(self, marks: Marks, given: Submitted) -> dict[str, int]:
        statuses = Counter(clip.status for clip in marks.clips.values())
        if not any(clip.values for clip in marks.clips.values()):
            name, clip = next(iter(marks.clips.items()))
            raise ScoringError(f"Nothing in {given.path} can be scored. For {name}: {clip.note or 'missing'}")
        if lost := [(name, clip) for name, clip in marks.clips.items() if clip.status != "evaluated"]:
            (name, clip), counted = lost[0], sum(bool(clip.values) for _, clip in lost)
            notice = "%d of %d items failed or are missing (%d in the figures). The first is %s: %s"
            log.warning(notice, len(lost), len(marks.clips), counted, name, clip.note or "It is missing.")
        if given.strict and self.rubrics and given.grader.unjudged:
            log.warning("A figure has no rank until all its items are graded. Ask the judge again.")
        counts = {str(status): statuses[status] for status in ("evaluated", "failed", "missing")}
        return counts | ({"unjudged": given.grader.unjudged} if self.rubrics else {})


def values_of(clips: Iterable[ClipResult], metric: str) -> list[float]:
    return [clip.values[metric] for clip in clips if metric in clip.values]


def means_of(clips: Collection[ClipResult], metrics: Iterable[str]) -> dict[str, float]:
    """Each over the clips that have it, if any has."""
    return {metric: fmean(values) for metric in metrics if (values := values_of(clips, metric))}


def by_group(
    members: Iterable[tuple[str, Member]], figures: Callable[[list[Member]], Mapping[str, Any]]
) -> dict[str, Any]:
    """The figures of each group that has any."""
    groups = defaultdict(list)
    for group, member in members:
        groups[group].append(member)
    return {group: found for group in sorted(groups) if (found := figures(groups[group]))}


def _write(folder: Path, run: Run, transcript: dict[str, Any] | None, inputs: list[Any]) -> None:
    from counterplay.results.documents import checked, to_json

    texts = [
        to_json([checked(run)]),
        *(json.dumps(one, indent=1) for one in (run.summary, transcript) if one),
    ]
    with output_folder(folder, by="score", inputs=inputs) as draft:
        for name, text in zip(_FILES, texts, strict=False):
            (draft / name).write_text(text, encoding="utf-8")
