"""A split's list of clips, as people type it and spreadsheets save it."""

import logging
import re
from collections.abc import Collection
from itertools import takewhile
from pathlib import Path, PureWindowsPath

from counterplay.core.errors import ScoringError
from counterplay.io.tables import Row, Table
from counterplay.io.tables.headings import plain

#: What may head the ids. `name` and `clip` do so in the benchmark's per-clip tables.
_HEADING = re.compile(r"(?:clip|video|file)s?|(?:clip|video|file)?(?:id|name|path)s?")
#: What pandas heads a column with that has no name.
_UNNAMED = (["0"], ["", "0"])

log = logging.getLogger(__name__)


def listed_ids(text: str, path: Path, known: Collection[str]) -> set[str]:
    """The ids, or files' paths as the official scorers take them, under their heading or in the first column.

    The `known` ids are taken at their word, even one that holds a comma or looks like a header.
    """
    lines = text.split("\n")
    rows = []
    for row in Table(text, path, error=ScoringError, separators="\t;,|").rows():
        whole = lines[row.line - 1].strip(' \t,;"')
        # The last part of a line may be a path too, which is no reason to prefer it to the first cell.
        is_one_id = whole in known or (_id_in(whole) in known and _id_in(_first(row)) not in known)
        if is_one_id or not whole.startswith("#"):
            rows.append(Row(row.line, [whole]) if is_one_id else row)

    opening = list(takewhile(lambda row: not _holds_any(row, known), rows))
    if header := next((row for row in reversed(opening) if _headed_columns(row)), None):
        rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
        columns = ([_id_in(row.cell(place)) for row in rows] for place in _headed_columns(header))
        return set(max(columns, key=lambda ids: sum(clip in known for clip in ids))) - {""}
    titles = list(takewhile(lambda row: _is_title(row, known), opening)) if len(opening) < len(rows) else []
    for title in titles:
        log.warning("%s, line %d: %r is taken for a title, not an id.", path, title.line, _first(title)[:60])
    return {_id_in(_first(row)) for row in rows[len(titles) :]}


def _headed_columns(row: Row) -> list[int]:
    if row.cells in _UNNAMED:
        return [len(row.cells) - 1]
    return [place for place, cell in enumerate(row.cells) if _HEADING.fullmatch(plain(cell))]


def _is_title(row: Row, known: Collection[str]) -> bool:
    """Whether it is unlike every id, and so is not one that is mistyped or missing."""
    text = _first(row)
    if " " in text and not any(" " in clip for clip in known):
        return True
    return not re.search(r"\d", text) and all(re.search(r"\d", clip) for clip in known)


def _holds_any(row: Row, known: Collection[str]) -> bool:
    return row.cells not in _UNNAMED[1:] and any(_id_in(cell) in known for cell in row.cells)


def _first(row: Row) -> str:
    return next(filter(None, row.cells))


def _id_in(cell: str) -> str:
    return PureWindowsPath(cell).stem if cell.endswith((".txt", ".mp4")) else cell
