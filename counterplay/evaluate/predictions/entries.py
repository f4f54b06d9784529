"""A method's rows of predictions, set against the task's data."""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from counterplay.core.errors import ScoringError
from counterplay.core.wording import counted
from counterplay.io.digests import short_digest
from counterplay.io.svi.items import Item
from counterplay.io.svi.json_files import file_in, read_rows
from counterplay.metrics.judges.replies import shortened
from counterplay.results.runs import ClipResult

Row = TypeVar("Row", bound=Item)
SPORTS = ("basketball", "hockey", "soccer")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entries(Generic[Row]):
    #: By a name that is their id, unless ids repeat. Those that only the data has are not attempted.
    items: dict[str, Row]
    strict: bool

    @classmethod
    def of(cls, rows: list[Row], path: Path, reference: Path | None, *, strict: bool) -> "Entries[Row]":
        if not rows:
            raise ScoringError(f"{path} holds no predictions. Give a file with a row for each item.")
        for row in rows:
            if not row.is_attempted:
                raise ScoringError(f"{row.place} has no prediction. {row.needs(reply=True)}")
        if reference:
            rows = _matched(rows, reference, strict=strict)
        elif strict:
            _refuse_repeats(rows)
            log.warning("With no `reference=`, an item that the predictions leave out cannot be counted.")
        seen, items = Counter[str](), {}
        for number, row in enumerate(rows, 1):
            seen[name := row.id or f"row {number}"] += 1
            items[name if seen[name] == 1 else f"{name} ({seen[name]})"] = row
        return cls(items, strict)

    @property
    def answered(self) -> dict[str, Row]:
        return {name: item for name, item in self.items.items() if not item.failure}

    @property
    def split(self) -> str:
        folders = {part for item in self.items.values() for part in Path(item.video or "").parts}
        return ", ".join([*(sport for sport in SPORTS if sport in folders), counted(len(self.items), "item")])

    @property
    def digest(self) -> str:
        """Of all that a score depends on, so that whoever drops a row or adds an option is ranked apart."""
        lines = (
            " ".join([item.id, item.truth.strip(), *map(str, sorted(item.choices.items()) * self.strict)])
            for item in self.items.values()
        )
        return short_digest(sorted(lines))

    def results(self, marked: Mapping[str, ClipResult], worst: dict[str, float]) -> dict[str, ClipResult]:
        """Those that are `marked`, and the `worst` values for all that have no prediction."""
        return {
            name: _noted(marked[name], item) if name in marked else unanswered(item, worst)
            for name, item in self.items.items()
        }


def _noted(result: ClipResult, item: Item) -> ClipResult:
    """With what was asked and said, for the list of a run's worst items."""
    if result.note or item.failure:
        return result
    said = f"{shortened(item.prediction)!r} for " if item.prediction else "The answer is "
    gist = f"{shortened(item.question)} {said}{shortened(item.truth)}"
    return replace(result, note=" ".join(gist.split()))


def unanswered(item: Item, worst: dict[str, float]) -> ClipResult:
    if item.is_attempted:
        return ClipResult("failed", worst, note=item.failure)
    return ClipResult("missing", worst)


def _matched(rows: list[Row], reference: Path, *, strict: bool) -> list[Row]:
    """The data's items in its order, each with its row's attempt and nothing else of that row."""
    if not (data := rows[0].of_rows(read_rows(file_in(reference, "*.json*")))):
        raise ScoringError(f"{reference} holds no items. Give the data that these predictions are for.")
    open_places = defaultdict[tuple[str, str], deque[int]](deque)
    for at, item in enumerate(data):
        open_places[item.id, item.truth.strip()].append(at)
    matched = [item.unattempted() for item in data]
    for row in rows:
        if not (places := open_places[row.id, row.truth.strip()]):
            raise ScoringError(
                f"{row.place}: {reference} has no unanswered item with the id {row.id!r} and the answer "
                f"{row.truth[:60]!r}. Give these predictions' own data, and answer each item once."
            )
        at = places.popleft()
        matched[at] = matched[at].model_copy(update=row.attempt(strict=strict))
    return matched


def _refuse_repeats(rows: Iterable[Item]) -> None:
    first: dict[tuple[str | None, ...], Item] = {}
    for row in rows:
        earlier = first.setdefault((row.id, row.truth, row.question, row.video), row)
        if row.id and earlier is not row:
            raise ScoringError(
                f"{row.place} repeats {earlier.place}, and would count twice. Remove one, or give "
                "`reference=` if the data repeats it too."
            )
