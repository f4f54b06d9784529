"""Answers that a judge gave elsewhere: the official judge's output, or a table."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

from counterplay.core.errors import InstrumentError
from counterplay.core.secret_patterns import looks_like_url
from counterplay.io.digests import digest_of
from counterplay.io.inputs import parse_json, why_unread
from counterplay.io.tables import Table
from counterplay.io.text import read_text
from counterplay.metrics.judges.base import NoAnswer
from counterplay.metrics.questions import Question
from counterplay.results.catalogue import OFFICIAL_JUDGE

_OFFICIAL_FILE = "qa_eval_f16_outputs.json"
_COLUMNS = {"type": "type questiontype", "id": "id questionid", "answer": "answer reply"}
_CURE = (
    f"Give the official judge's results folder, with <type>/{_OFFICIAL_FILE}, or rows of type, id, answer."
)


def holds_answers(spec: str | Path) -> bool:
    path = Path(spec)
    if looks_like_url(str(spec)):
        return False
    if path.is_dir():
        return bool(_official_files(path))
    return path.is_file() or path.suffix.lower() in (".json", ".jsonl", ".csv", ".tsv")


class RecordedAnswers:
    """Stands in for a judge. It needs no frames, and its name is that of the judge who answered."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        self.path = path
        #: By type and id: each reply, with its gold letter where the file says.
        self._replies: dict[tuple[str, str], list[tuple[str | None, str]]] = defaultdict(list)
        for file in _official_files(path) if path.is_dir() else [path]:
            for place, row in _rows(file):
                self._add(row, file, place)
        golds = [gold for replies in self._replies.values() for gold, _ in replies]
        if not golds:
            raise InstrumentError(f"{path} holds no answers. {_CURE}")
        # Nothing says that two tables come from one judge, unless the user does.
        is_official = path.is_dir() or None not in golds
        self.name = name or (OFFICIAL_JUDGE if is_official else f"answers@{digest_of(path)[:12]}")

    def reply_to(self, question: Question) -> str:
        recorded = self._replies.get((question.type, question.id), [])
        replies = [reply for gold, reply in recorded if gold in (None, question.gold)]
        if question.repeat >= len(replies):
            raise NoAnswer(f"{self.path} has no answer to this type, id and gold letter")
        return replies[question.repeat]

    def _add(self, row: Any, file: Path, place: str) -> None:
        match row:
            case {"video": str(video), "ground_truth": str(gold), "prediction": str(reply)}:
                # The official judge names its folders by type, and its outlined videos by question.
                key = file.absolute().parent.name, PureWindowsPath(video).stem
                self._replies[key].append((gold.strip(), reply))
            case {"type": str(kind), "id": str(name), "answer": str(reply)} if kind.strip() and name.strip():
                replies = self._replies[kind.strip(), name.strip()]
                if replies and replies[0][1] != reply:
                    raise InstrumentError(f"{file}, {place}: {kind} {name} has two answers. Keep one.")
                replies.append((None, reply))
            case _:
                raise InstrumentError(f"{file}, {place}: type, id and answer must all be text. {_CURE}")


def _official_files(folder: Path) -> list[Path]:
    return sorted([*folder.glob(_OFFICIAL_FILE), *folder.glob(f"*/{_OFFICIAL_FILE}")])


def _rows(path: Path) -> list[tuple[str, Any]]:
    """Each row with its place in the file."""
    try:
        text = read_text(path)
        if text.lstrip().startswith("["):
            return [(f"entry {number}", row) for number, row in enumerate(parse_json(text), 1)]
        is_json = text.lstrip().startswith("{") or path.suffix.lower() in (".json", ".jsonl")
        return list(_json_lines(text) if is_json else _table(text, path))
    except OSError as error:
        cause = why_unread(error, "Keep only the split's answers")
        raise InstrumentError(f"Cannot read {path}: {cause}. {_CURE}") from error
    except ValueError as error:
        raise InstrumentError(f"{path} cannot be read as answers: {error}. {_CURE}") from error


def _json_lines(text: str) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield f"line {number}", parse_json(line)
            except ValueError as error:
                raise ValueError(f"line {number} is not one whole JSON object") from error


def _table(text: str, path: Path) -> Iterator[tuple[str, Any]]:
    table = Table(text, path, _COLUMNS, error=InstrumentError)
    header = table.header(*_COLUMNS)
    for row in table.below(header):
        yield f"line {row.line}", {name: row.cell(column.place) for name, column in header.columns.items()}
