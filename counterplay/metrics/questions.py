"""The multiple-choice questions of SVI-Bench task T8."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from counterplay.core.errors import ScoringError
from counterplay.io.inputs import parse_json, why_unread
from counterplay.io.text import read_text

Corners = tuple[float, ...]

_ID_SUFFIX = re.compile(
    r"_(player\d+|contested(_shot)?|(play|shot)_type|dribble_move|shooting_hand|drive_direction"
    r"|spatial_position)$"
)
_OPTION = re.compile(r"^\s*([A-Z]):(.*)", re.MULTILINE)
#: A box may leave the picture, but one this far out is in pixels.
_FARTHEST_CORNER = 3


@dataclass(frozen=True)
class Question:
    #: The clip's id and a suffix. The same id occurs in several types.
    id: str
    clip: str
    #: The stem of the file that holds it.
    type: str
    #: What the judge is asked, options included.
    text: str
    gold: str
    #: By letter.
    options: dict[str, str]
    #: The player to outline, as fractions of the real clip's picture.
    start_box: Corners | None = None
    #: How many earlier questions share its type, id and gold letter.
    repeat: int = 0

    @property
    def title(self) -> str:
        return f"{self.type} {self.id}"


def read_questions(path: Path) -> list[Question]:
    """Read one question file, or every one in a `qa_test` folder."""
    files = sorted(path.glob("[!.]*.json")) if path.is_dir() else [path]
    questions = [question for file in files for question in _read_file(file)]
    if not questions:
        raise ScoringError(
            f"{path} holds no questions. Give the benchmark's qa_test folder, or a file of it."
        )
    return questions


def _read_file(path: Path) -> list[Question]:
    try:
        entries = parse_json(read_text(path))
    except OSError as error:
        cause = why_unread(error, "Keep only the split's questions")
        raise ScoringError(f"Cannot read {path}: {cause}.") from error
    except ValueError as error:
        raise ScoringError(f"{path} is not valid JSON: {error}. Mend it.") from error
    if not isinstance(entries, list):
        raise ScoringError(f"{path} is not a list of questions. Give files like those in qa_test.")
    questions = []
    seen: Counter[tuple[str, str]] = Counter()
    for number, entry in enumerate(entries, 1):
        try:
            question = _question(entry, path.stem)
        except ValueError as error:
            raise ScoringError(f"{path}, question {number}: {error}.") from error
        questions.append(replace(question, repeat=seen[question.id, question.gold]))
        seen[question.id, question.gold] += 1
    return questions


def _question(entry: Any, kind: str) -> Question:
    match entry:
        case {"id": str(name), "conversations": [{"value": str(asked)}, {"value": str(gold)}, *_]}:
            text = asked.replace("\r\n", "\n").replace("<image>", "").strip()
            options, gold = {letter: words.strip() for letter, words in _OPTION.findall(text)}, gold.strip()
        case _:
            raise ValueError(
                'give it an "id" in quotes, and "conversations" with the "value" of a question and an answer'
            )
    if gold not in options:
        raise ValueError(
            f"the answer {gold!r} is not among the options ({', '.join(options) or 'none found'}). "
            'Put each option on a line of its own, as in "A: left hand", and give the right letter'
        )
    return Question(name, _ID_SUFFIX.sub("", name), kind, text, gold, options, _box(entry.get("start_bbox")))


def _box(given: Any) -> Corners | None:
    if given in (None, [], {}):
        return None
    corners = [given.get(key) for key in ("x1", "y1", "x2", "y2")] if isinstance(given, dict) else given
    if not (
        isinstance(corners, list)
        and len(corners) == 4
        and all(type(each) in (int, float) and abs(each) <= _FARTHEST_CORNER for each in corners)
    ):
        raise ValueError(f"start_bbox is {given!r}. Give x1, y1, x2 and y2 as fractions of the picture")
    return tuple(map(float, corners))
