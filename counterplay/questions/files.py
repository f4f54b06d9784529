"""CourtSI's files of questions and of predictions."""

import json
import math
from collections import defaultdict, deque
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from counterplay.core.errors import ScoringError
from counterplay.core.wording import counted
from counterplay.io.inputs import parse_json, why_unread
from counterplay.io.text import read_text
from counterplay.metrics.spatial import parsed
from counterplay.results.catalogue import SPATIAL_CATEGORIES

BENCHMARK, SHAREGPT, REPLY = "benchmark.json", "sharegpt.json", "vlm_answer"
_AN_ENTRY = f'Each is an object with "category", "answer" and, in predictions, "{REPLY}".'
_AN_ANSWER = (
    'Plain text is not read: put each reply in double quotes, as in "B" or "(1.5, 2, 0.95)", in the '
    f'questions\' order. Or give objects with "image_id", "question" and "{REPLY}", in any order.'
)


@dataclass(frozen=True, kw_only=True)
class SpatialQuestion:
    """The fields have CourtSI's names. Its predictions leave out the image and the question."""

    image_id: str = ""
    question: str = ""
    answer: str
    category: str
    #: None if the question was not answered.
    vlm_answer: str | None = None


def read_entries(path: Path) -> list[SpatialQuestion]:
    return [
        _entry(row, f"{path}, entry {number}") for number, row in enumerate(read_rows(path, _AN_ENTRY), 1)
    ]


def with_answers(entries: list[SpatialQuestion], path: Path) -> list[SpatialQuestion]:
    """Answers that name their image and question may come in any order. Others must be one for each."""
    rows = [row if isinstance(row, dict) else {REPLY: row} for row in read_rows(path, _AN_ANSWER)]
    if not any(REPLY in row for row in rows):
        raise ScoringError(f'{path} holds no answers. Give each reply as "{REPLY}".')
    named = all("image_id" in row and "question" in row for row in rows)
    if not named and len(rows) != len(entries):
        raise ScoringError(
            f"{path} has {counted(len(rows), 'answer')} for {counted(len(entries), 'question')}. Give one "
            'for each, in their order and with null for none, or give each its "image_id" and "question".'
        )
    waiting: dict[tuple[str, str], deque[int]] = defaultdict(deque)
    for index, entry in enumerate(entries):
        waiting[entry.image_id, entry.question].append(index)
    answered = [replace(entry, vlm_answer=None) for entry in entries]
    for index, row in enumerate(rows):
        place = f"{path}, entry {index + 1}"
        if named and not (open_questions := waiting[as_text(row["image_id"]), as_text(row["question"])]):
            raise ScoringError(
                f"{place}: no question that is still unanswered has this image_id and question. "
                "Copy both from the benchmark file, and answer each once."
            )
        at = open_questions.popleft() if named else index
        _check_belongs(row, entries[at], place)
        answered[at] = replace(entries[at], vlm_answer=_reply(row))
    return answered


def picture_inside(folder: Path, name: str, place: str) -> Path:
    """A stranger's questions must not send the user's other pictures to an endpoint, or into an export."""
    if Path(name).is_absolute() or ".." in Path(name).parts or not (folder / name).is_file():
        raise ScoringError(f"{place}: there is no picture {name} inside {folder}. Put it there.")
    return folder / name


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def check_truth(answer: Any, place: str) -> None:
    truth = parsed(as_text(answer))
    if truth is None or (isinstance(truth, float) and not math.isfinite(truth)):
        raise ScoringError(
            f"{place}: the true answer is {answer!r}. Write it like 8.04, B or (3.35, 2.92, 0.99)."
        )


def benchmark_in(path: Path) -> Path:
    """The file itself, or that of one folder of questions."""
    if not path.is_dir():
        return path
    if not (path / BENCHMARK).exists() and (below := min(path.glob(f"*/{BENCHMARK}"), default=None)):
        raise ScoringError(f"{path} holds folders of questions. Give one of them, such as {below.parent}.")
    return path / BENCHMARK


def _check_belongs(row: dict[str, Any], entry: SpatialQuestion, place: str) -> None:
    for key in ("image_id", "question", "category", "answer"):
        given, expected = as_text(row.get(key, "")), getattr(entry, key)
        if given and expected and (parsed(given) or given) != (parsed(expected) or expected):
            raise ScoringError(
                f"{place}: its {key} is {given[:80]!r}, and the question's is {expected[:80]!r}. "
                f'Keep the answers in the questions\' order, with each reply as "{REPLY}".'
            )


def _entry(row: Any, place: str) -> SpatialQuestion:
    if not (isinstance(row, dict) and {"category", "answer"} <= row.keys()):
        raise ScoringError(
            f'{place}: it needs a "category" and the true "answer". Give CourtSI\'s predictions, or a '
            "benchmark file with `answers=` or `judge=`."
        )
    texts = {key: as_text(row.get(key, "")) for key in ("image_id", "question", "answer", "category")}
    if texts["category"] not in SPATIAL_CATEGORIES:
        raise ScoringError(
            f"{place}: the category is {row['category']!r}. Choose from: {', '.join(SPATIAL_CATEGORIES)}."
        )
    check_truth(row["answer"], place)
    return SpatialQuestion(**texts, vlm_answer=_reply(row))


def _reply(row: dict[str, Any]) -> str | None:
    return None if row.get(REPLY) is None else as_text(row[REPLY])


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def read_rows(path: Path, entry: str) -> list[Any]:
    """A JSON list, or JSON Lines. `entry` says what each holds, for one who gave something else."""
    try:
        text = read_text(path)
    except OSError as error:
        raise ScoringError(f"Cannot read {path}: {why_unread(error, 'Split it')}.") from error
    rows: list[Any] = []
    is_list = text.lstrip().startswith("[")
    for skipped, piece in enumerate([text] if is_list else text.split("\n")):
        try:
            rows += parse_json(piece) if is_list else [parse_json(piece)] if piece.strip() else []
        except ValueError as error:
            raise ScoringError(
                f"{path}, line {skipped + getattr(error, 'lineno', 1)} is not JSON "
                f"({getattr(error, 'msg', error)}). Give a JSON list, or one JSON value on each line. {entry}"
            ) from error
    if not rows:
        raise ScoringError(f"{path} is empty. Give a JSON list with an entry for each question.")
    return rows
