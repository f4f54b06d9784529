"""The files of T6: what each report is to be about, and a method's reports."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from counterplay.core.errors import ScoringError
from counterplay.io.svi.json_files import file_in, read_document, text_of, validated

TRUTH, FACTS, PROMPT = "ground_truth_report.txt", "coverage_facts.txt", "prompt.txt"
DETAILS = "metadata.json"
_TEST_LIST = "test_list.json"
_Type = Annotated[str, Field(pattern=r"^(single_|multi_)?Q\d+$")]
_Id = int | Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
#: The prompt's placeholders, each with its key in the metadata.
_DETAILS = {"player": "selected_player"} | {
    key: key for key in ("title", "attribute", "timeframe", "event_description")
}
_LISTED = re.compile(r"^[ \t]*(?:[-*\N{BULLET}]+|\d+[.)])[ \t]+\S", re.MULTILINE)
_LAYOUT = 'Give each report by its type and id, as in {"single_Q1": {"12": "The text."}}.'

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Assignment:
    type: str
    id: str
    folder: Path

    def text(self, file: str) -> str:
        """Empty if it is missing."""
        return text_of(path) if (path := self.folder / file).is_file() else ""

    def details(self) -> dict[str, str]:
        """The texts of the prompt's placeholders."""
        path = self.folder / DETAILS
        known = read_document(path, dict, "Download it again.") if path.is_file() else {}
        return {name: str(known[key]) for name, key in _DETAILS.items() if known.get(key) is not None}

    def fact_count(self) -> int:
        """The entries of a list, or else the lines."""
        text = self.text(FACTS)
        return len(_LISTED.findall(text)) or sum(bool(line.strip()) for line in text.split("\n"))


def read_assignments(reference: Path) -> tuple[str, dict[str, Assignment]]:
    """The sport, and its assignments by name."""
    if reference.is_dir() and not [*reference.glob(_TEST_LIST), *reference.glob(f"*/{_TEST_LIST}")]:
        raise ScoringError(f"{reference} has no {_TEST_LIST}. Give the sport's folder with `reference=`.")
    path = file_in(reference, _TEST_LIST)
    listed = read_document(path, dict[_Type, list[_Id]], 'Give ids by type, as in {"single_Q1": [12]}.')
    found: dict[str, Assignment] = {}
    for kind in sorted(listed):
        games, _, number = kind.rpartition("_")
        folder = path.parent / f"{games or 'single'}_game" / number
        found |= {f"{kind}/{name}": Assignment(kind, name, folder / name) for name in map(str, listed[kind])}
    return path.resolve().parent.name, found


def read_reports(path: Path, assignments: dict[str, Assignment]) -> dict[str, str]:
    """By the assignment's name. `Q1` stands for `single_Q1`, and is tried first."""
    document = read_document(path, dict[str, Any], _LAYOUT)
    shape = TypeAdapter(dict[str, dict[str, str | None]])
    by_type = validated(shape, document.get("predictions", document), str(path), _LAYOUT)
    reports = {}
    for name, one in assignments.items():
        written = by_type.get(one.type.removeprefix("single_"), by_type.get(one.type, {}))
        if (report := written.get(one.id)) is not None:
            reports[name] = report
    if not reports:
        raise ScoringError(f"{path} has no report whose type and id are in test_list.json. {_LAYOUT}")
    given = sum(text is not None for texts in by_type.values() for text in texts.values())
    if unused := given - len(reports):
        log.warning("%s: reports that test_list.json does not ask for are ignored: %d.", path, unused)
    return reports
