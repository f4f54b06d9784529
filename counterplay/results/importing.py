"""Runs from outside: the official scorers' folders, and our JSON form."""

import hashlib
import logging
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from counterplay.core.errors import StoreError
from counterplay.core.wording import counted
from counterplay.io.inputs import why_unread
from counterplay.io.tables import Table
from counterplay.io.tables.headings import Column, plain
from counterplay.io.tables.numerals import to_number
from counterplay.io.text import read_text
from counterplay.results.catalogue import (
    COUNTS,
    FEATURE_SIM,
    FEATURES,
    GOALS,
    METRICS,
    MIOU,
    OFFICIAL_JUDGE,
    OFFICIAL_TRACKER,
    TASKS,
)
from counterplay.results.documents import checked, read_document, read_json
from counterplay.results.figures import METRIC_OF_SUMMARY_KEY
from counterplay.results.runs import ClipResult, Run

logger = logging.getLogger(__name__)

_MIOU_TABLE = "per_video_metrics.csv"
#: Each scorer's folder, with its per-clip file and what it measures with.
_SCORERS = {
    MIOU: (_MIOU_TABLE, OFFICIAL_TRACKER),
    FEATURES: ("per_clip_metrics.csv", OFFICIAL_TRACKER | {"embedder": "google/siglip2-so400m-patch14-384"}),
    GOALS: (None, {"judge": OFFICIAL_JUDGE}),
}
#: The summary keys that tell the scorer and the task.
_TELLTALES = {key: (scorer, name) for name, task in TASKS.items() for key, scorer in task.scorers.items()}
#: The scorers' own spelling of a heading that a spreadsheet's user has retyped.
_SPELLINGS = {plain(name): name for name in (*METRICS, *COUNTS)}
#: How far a summary may be from the mean of its rows.
_TOLERANCE = 1e-4
#: Our JSON form, beside result folders that are not the official scorer's own. It says how they were made.
RUN_FILE = "run.json"


def read_runs(path: str | Path, *, name: str | None = None, split: str | None = None) -> list[Run]:
    """Read results that were scored elsewhere.

    Args:
        path: A JSON export, a folder with a `run.json`, or a folder that the official scorers wrote into.
        name: Replaces the run's name, which for official results is the folder's.
        split: Replaces the run's split. Official results do not state theirs.

    Returns:
        The runs, which `Store.add_all` keeps.

    Example:
        ```python
        Store().add_all(read_runs("videos/wan", split="basketball/test_100"))
        ```
    """
    path = Path(path)
    if path.name == "summary.json" and "format" not in read_json(path):
        path = path.parent
    if path.is_dir() and (_home(path) / RUN_FILE).is_file():
        path = _home(path) / RUN_FILE
    runs = [_read_folder(path, split)] if path.is_dir() else read_document(path)
    if name is not None and len(runs) > 1:
        raise StoreError(f"{path} holds {len(runs)} runs, which cannot share one name. Leave out `name=`.")
    given: dict[str, Any] = {
        key: text for key, text in (("name", name), ("split", split)) if text is not None
    }
    return [checked(replace(run, **given)) for run in runs] if given else runs


def _read_folder(folder: Path, split: str | None) -> Run:
    """The folder of videos that the scorers wrote into, or one scorer's own folder."""
    summary: dict[str, Any] = {}
    clips: dict[str, ClipResult] = {}
    instruments: dict[str, str] = {}
    tasks, notes = set(), []
    for file in _summaries(folder):
        stated = read_json(file)
        scorer, task = _recognise(file, stated)
        table, used = _SCORERS[scorer]
        rows = {}
        if table and file.with_name(table).is_file():
            rows = _read_table(file.with_name(table), stated.get("evaluated"))
        notes += _disagreements(file, stated, rows)
        summary, clips = _merged(summary, stated), _merged_clips(clips, rows)
        instruments |= used
        tasks.add(task)
    if len(tasks) > 1:
        raise StoreError(f"{folder} mixes results of T7 and T8. Import each scorer's folder by itself.")
    for note in notes:
        logger.warning(note)
    home = _home(folder)
    if split is None:
        split = "unnamed-" + hashlib.sha256(ascii(sorted(clips) or home).encode()).hexdigest()[:8]
        logger.warning("Without `split=`, this run is ranked only with imports of exactly the same clips.")
    logger.info("Taking %s as scored by the official code, with the official models.", folder)
    run = Run(
        name=home.name,
        task=tasks.pop(),
        split=split,
        protocol="official",
        instruments=instruments,
        summary=summary,
        clips=clips,
        notes=notes,
    )
    return checked(run, origin=str(folder))


def _summaries(folder: Path) -> list[Path]:
    if files := [file for name in _SCORERS if (file := folder / name / "summary.json").is_file()]:
        return files
    if not (own := folder / "summary.json").is_file():
        raise StoreError(
            f"{folder} has no summary.json in {', '.join(_SCORERS)}. Give the folder that was scored."
        )
    # The mIoU figures beside it show which stored run, if any, these belong to.
    beside = _home(folder) / MIOU / "summary.json"
    if beside.is_file() and not beside.samefile(own):
        (_, task), (_, its_task) = (_recognise(file, read_json(file)) for file in (own, beside))
        if task == its_task:
            return [beside, own]
    return [own]


def _home(folder: Path) -> Path:
    folder = folder.resolve()
    return folder.parent if folder.name in _SCORERS else folder


def _recognise(file: Path, summary: dict[str, Any]) -> tuple[str, str]:
    for key, scorer_and_task in _TELLTALES.items():
        if key in summary:
            return scorer_and_task
    raise StoreError(f"{file} has none of {', '.join(_TELLTALES)}. Give the results of a T7 or T8 scorer.")


def _merged(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """Where the two scorers disagree, the mIoU scorer keeps the name."""
    return earlier | {
        key if earlier.get(key, value) == value else FEATURE_SIM + key: value for key, value in later.items()
    }


def _merged_clips(earlier: dict[str, ClipResult], later: dict[str, ClipResult]) -> dict[str, ClipResult]:
    taken = {key for clip in earlier.values() for key in clip.values}
    clips = dict(earlier)
    for name, clip in later.items():
        values = {FEATURE_SIM + key if key in taken else key: value for key, value in clip.values.items()}
        known = earlier.get(name, ClipResult("failed", note="It has no mIoU row.") if earlier else clip)
        clips[name] = replace(known, values=known.values | values)
    return clips


def _disagreements(file: Path, summary: dict[str, Any], rows: dict[str, ClipResult]) -> list[str]:
    """A stale or edited table shows as a mean that the summary does not have."""
    notes = []
    for key, stated in summary.items():
        metric = METRIC_OF_SUMMARY_KEY.get(key, key)
        values = [clip.values[metric] for clip in rows.values() if metric in clip.values]
        mean = sum(values) / len(values) if values else math.nan
        if isinstance(stated, float) and abs(mean - stated) > _TOLERANCE:
            notes.append(f"{file} has {key} {stated:.4f}, but its rows give {mean:.4f}. The rows are used.")
    return notes


def _read_table(path: Path, evaluated: int | None) -> dict[str, ClipResult]:
    try:
        table = Table(read_text(path), path, {"name": "name clip"}, error=StoreError)
    except OSError as error:
        raise StoreError(f"Cannot read {path}: {why_unread(error, 'Split it')}.") from error
    header = table.header("name")
    ids, rows, columns = header.columns["name"].place, table.below(header), {}
    known = {*_SPELLINGS.values()}
    for place, label in enumerate(header.cells):
        metric = _SPELLINGS.get(plain(label), label.lower().replace(" ", "_"))
        if metric in columns:
            raise table.error(f"two columns are named {label}. Rename or delete one.", header.line)
        is_remark = metric not in known and all(to_number(row.cell(place)) is None for row in rows)
        if label and place != ids and not is_remark:
            columns[metric] = Column(place, label)
    clips = {}
    for row, numbers in zip(rows, table.numbers(rows, columns.values()).tolist(), strict=True):
        if not (name := row.cell(ids)) or name in clips:
            raise table.error("it needs a clip id that no other line has. Mend or remove the line.", row.line)
        values = {key: value for key, value in zip(columns, numbers, strict=True) if not math.isnan(value)}
        # Only the feature scorer leaves a cell empty, so in the other's table the line was cut short.
        if path.name == _MIOU_TABLE and (blank := [key for key in columns if key in known - values.keys()]):
            raise table.not_a_number(row, columns[blank[0]])
        clips[name] = ClipResult("evaluated", values)
    if evaluated not in (None, len(clips)):
        raise StoreError(
            f"{path} has {counted(len(clips), 'clip')}, but its summary says that "
            f"{evaluated} were evaluated. "
            "Give the files as the official scorer wrote them, or import the JSON form."
        )
    return clips
