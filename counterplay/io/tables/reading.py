"""The one reader of tables, as programs write them, spreadsheets save them and people type them.

    names = {"name": "name landmark", "x": "x u", "y": "y v"}
    table = Table(read_text(path), path, names, error=CourtError)
    header = table.header("name", "x", "y")
    rows = table.below(header)
    x, y = table.numbers(rows, [header.columns["x"], header.columns["y"]]).T

A table with no header, or with several rows of it, is read from `Table.rows`.
"""

import csv
import io
import logging
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.errors import CounterplayError
from counterplay.io.tables.headings import Column, Names, name_and_unit, named_columns, plain
from counterplay.io.tables.numerals import BLANKS, ambiguous_cell, thousands_marks, to_number

#: Of two that fit equally, the earlier counts: beside another separator, a comma is a decimal mark.
SEPARATORS = "\t;|, "
#: The rows that decide the separator, and among which the header is looked for.
_OPENING_ROWS, _OPENING_LETTERS = 60, 200_000
_STATED_SEPARATOR = re.compile(r'\s*"?sep=([^\w\n])"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)
#: What a spreadsheet's user calls a row that sums up the others.
_SUMMARY = re.compile(
    r"(grand|sub)?totals?|sum|summe|gesamt|mean|average|avg|median|overall|mittelwert|moyenne"
)

log = logging.getLogger(__name__)


class Row(NamedTuple):
    #: The line that it starts on, from 1.
    line: int
    #: Without quotes and the spaces around them. The last is not blank.
    cells: list[str]

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""

    @property
    def is_comment(self) -> bool:
        """A row of values may start with # too: with a shirt number such as #7, or with a failed #N/A."""
        first = self.cells[0]
        if not first.startswith("#"):
            return False
        is_value = re.match(r"#(\d|[A-Z/0]+[!?]?$)", first) or (
            re.fullmatch(r"#\w\S*", first) and any(to_number(cell) is not None for cell in self.cells[1:])
        )
        return len(self.cells) == 1 or not is_value


class Header(NamedTuple):
    line: int
    cells: list[str]
    #: By meaning, for those of the table's `names` that it has.
    columns: dict[str, Column]


class Table:
    """`text` is as `counterplay.io.text` gives it. What cannot be read raises `error`, naming `name`."""

    def __init__(
        self,
        text: str,
        name: object,
        names: Names | None = None,
        *,
        error: type[CounterplayError] = CounterplayError,
        separators: str = SEPARATORS,
    ) -> None:
        self.text, self.name, self.names, self._error = text, name, names or {}, error
        if stated := _STATED_SEPARATOR.match(text):  # Excel's own hint
            self.separator = stated[1]
            self.text = "\n" * stated[0].count("\n") + text[stated.end() :]
        else:
            opening = text[:_OPENING_LETTERS]
            present = [mark for mark in separators if mark in opening] or [separators[0]]
            self.separator = max(present, key=self._fit) if len(present) > 1 else present[0]

    def error(self, problem: str, line: int | None = None) -> CounterplayError:
        return self._error(f"{self.name}, line {line}: {problem}" if line else f"{self.name}: {problem}")

    def rows(self, *, comments: bool = False) -> Iterator[Row]:
        """Every row that is not empty, titles and headers included."""
        lines = enumerate(io.StringIO(self.text), start=1)
        for number, line in lines:
            if line.startswith("```"):  # The fence around a table that was copied from a chat or a README.
                continue
            try:
                cells = _cells(line, self.separator, (following for _, following in lines))
            except csv.Error as error:
                too_long = "field limit" in str(error)
                problem = "the line is far too long" if too_long else "a quote opens here and is not closed"
                raise self.error(f"{problem}. Mend or delete the line.", number) from None
            if cells and (comments or not Row(number, cells).is_comment):
                yield Row(number, cells)

    def find_header(self, *needed: str) -> Header | None:
        """The first row that names all the `needed` meanings. It may be a comment, as NumPy writes it."""
        for row in islice(self.rows(comments=True), _OPENING_ROWS):
            if set(needed) <= named_columns(row.cells, self.names).keys():
                return self.as_header(row)
        return None

    def header(self, *needed: str) -> Header:
        """As `find_header`, but raises if there is none, naming the columns that are missing."""
        if header := self.find_header(*needed):
            return header
        cure = f"Start the table with a header such as {','.join(needed)}."
        rows = islice(self.rows(), _OPENING_ROWS)
        nearest = max(rows, key=lambda row: len(named_columns(row.cells, self.names)), default=None)
        if nearest is None or not (found := named_columns(nearest.cells, self.names)):
            raise self.error(f"no line names the columns. {cure}")
        missing = " or ".join(meaning for meaning in needed if meaning not in found)
        raise self.error(
            f"no column is named {missing}; it has {listed(nearest.cells)}. {cure}", nearest.line
        )

    def as_header(self, row: Row) -> Header:
        """Raises if two columns have a name that counts, since either may be the one meant."""
        cells = row.cells[1:] if row.cells[0] == "#" and self.separator == " " else row.cells
        columns = named_columns(cells, self.names)
        self.refuse_namesakes(Row(row.line, cells), columns.values())
        return Header(row.line, cells, columns)

    def refuse_namesakes(self, header: Row, columns: Iterable[Column]) -> None:
        for column in columns:
            name, _ = name_and_unit(column.label)
            if len(same := [cell for cell in header.cells if name_and_unit(cell)[0] == name]) > 1:
                problem = f"the columns {listed(same)} have one name. Rename or delete one."
                raise self.error(problem, header.line)

    def below(self, header: Header | Row, width: int | None = None) -> list[Row]:
        """The rows under `header`, less its repeats in files that were joined end to end, and totals.

        Raises for a row of more than `width` cells, which by default is the header's number.
        """
        width = width or len(header.cells)
        later = (row for row in self.rows(comments=True) if row.line > header.line)
        rows = [row for row in later if row.cells != header.cells]
        rows = self._without_totals(self._without_comments(rows, width))
        for row in rows:
            if len(row.cells) > width:
                raise self.error(
                    f"it has {len(row.cells)} values for {width} columns. Quote text that holds a separator, "
                    "and if commas are also decimal marks, save the table with decimal points.",
                    row.line,
                )
        return rows

    def numbers(self, rows: Sequence[Row], columns: Iterable[Column]) -> Array:
        """An array of (rows, columns), with NaN for a blank or NA. Raises for any other text.

        Ask for all numeric columns at once: each helps to tell decimal marks from thousands marks.
        """
        columns = list(columns)
        cells = [[row.cell(column.place) for row in rows] for column in columns]
        everything = list(chain.from_iterable(cells))
        values, thousands = _plain_numbers(everything), ""
        if values is None:
            thousands = thousands_marks(everything)
            values = np.array([_value(cell, thousands) for cell in everything], dtype=float)
        values = values.reshape(len(columns), len(rows)).T
        if np.isinf(values).any():
            row, index = np.argwhere(np.isinf(values))[0]
            raise self.not_a_number(rows[row], columns[index])
        if doubt := ambiguous_cell(cells, self.separator, thousands):
            index, row = doubt
            raise self.error(
                f"{cells[index][row]} may be a decimal, or over a thousand ({columns[index].label}). "
                "Save the file with decimal points and without thousands separators.",
                rows[row].line,
            )
        return values

    def not_a_number(self, row: Row, column: Column) -> CounterplayError:
        cell = row.cell(column.place)[:40]
        return self.error(f"{column.label} is {cell!r}, not a number. Mend or delete the line.", row.line)

    def _without_comments(self, rows: list[Row], width: int) -> list[Row]:
        """`# 7` is a shirt number, unless other rows start with a number and so it may be one put aside."""
        comments = {row.line: row for row in rows if row.is_comment}
        full = [row for row in comments.values() if len(row.cells) == width > 2]
        if full and all(row.line in comments or to_number(row.cells[0]) is None for row in rows):
            for row in full:
                if re.fullmatch(r"# \d{1,3}", row.cells[0]):
                    del comments[row.line]
        if aside := [row.line for row in full if row.line in comments]:
            notice = "%s, line %d: rows that start with # are left out as comments (%d in all)."
            log.warning(notice, self.name, aside[0], len(aside))
        return [row for row in rows if row.line not in comments]

    def _without_totals(self, rows: list[Row]) -> list[Row]:
        """They come last, under a word that no other row starts with: a player may be called Mean."""
        while len(rows) > 1 and _SUMMARY.fullmatch(plain(word := next(filter(None, rows[-1].cells)))):
            if any(word in row.cells for row in rows[:-1]):
                break
            log.warning("%s, line %d: the row %r is left out.", self.name, rows.pop().line, word)
        return rows

    def _fit(self, separator: str) -> tuple[int, int]:
        """How many known names the separator frees in a header, and how many numbers in the opening rows."""
        lines = filter(str.strip, io.StringIO(self.text[:_OPENING_LETTERS]))
        rows = []
        for line in islice(lines, _OPENING_ROWS):
            with suppress(csv.Error):
                rows.append(_cells(line, separator))
        numbers = [sum(to_number(cell) is not None for cell in cells) for cells in rows]
        # A header has no numbers, and stands over a row that the separator splits too.
        headers = (
            cells
            for cells, count, under in zip(rows, numbers, [*rows[1:], None], strict=False)
            if not count and len(cells) > 1 and (under is None or len(under) != 1)
        )
        named = max((len(named_columns(cells, self.names)) for cells in headers), default=0)
        return named if named > 1 else 0, sum(numbers)


def listed(cells: Sequence[str]) -> str:
    """A row's cells for a message, cut short where they are many or long."""
    return ", ".join(cell[:30] or '""' for cell in cells[:15]) + (", ..." if len(cells) > 15 else "")


def _cells(line: str, separator: str, following: Iterable[str] = ()) -> list[str]:
    """A quoted cell may go on over the `following` lines."""
    if separator == " ":
        line = line.strip()
    # Without `strict`, a quote that is not closed would swallow the rows below it.
    is_open = line.count('"') % 2 == 1 and not line.lstrip().startswith("# ")
    lines = chain([line], following) if is_open else [line]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=is_open)
    cells = [cell.strip() for cell in next(reader)]
    while cells and not cells[-1].strip(",;"):
        cells.pop()
    return cells


def _plain_numbers(cells: list[str]) -> Array | None:
    """All at once, as most files allow."""
    try:
        return None if "_" in "".join(cells) else np.array(cells, dtype=float)
    except ValueError:
        return None


def _value(cell: str, thousands: str) -> float:
    """NaN for a blank, and infinity for what is no number."""
    if cell.lower() in BLANKS:
        return math.nan
    return math.inf if (number := to_number(cell, thousands)) is None else number
