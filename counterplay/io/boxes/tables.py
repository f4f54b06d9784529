"""Tables of one box a line, as programs write them and as spreadsheets save them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from counterplay.core.arrays import Array, Boxes
from counterplay.core.boxes import LARGEST_FRACTION
from counterplay.io.boxes.base import LONGEST_LABEL, UNTRACKED, BoxRows, BoxSource
from counterplay.io.boxes.columns import ColumnLayout, is_counting, layout_of
from counterplay.io.tables import Row, Table
from counterplay.io.tables.numerals import to_number

_EXPECTED = "Each line must start with a frame, an id and the four numbers of a box."
#: Lines of titles and comments above the first box.
_LONGEST_OPENING = 1000


@dataclass(frozen=True)
class BoxLines:
    source: BoxSource
    layout: ColumnLayout
    #: Frame, id, the box's four numbers, and the confidence or -1.
    numbers: Array
    lines: Array
    #: The column of a meaning such as "label" as text, blank where absent. Read only when asked for.
    text: Callable[[str], Array]

    @property
    def has_corners(self) -> bool:
        """Whether the header names a second corner."""
        return self.layout.is_named and "right" in self.layout.shape

    @property
    def sides(self) -> Array:
        """Left and top, and then a second corner or the width and height."""
        sides = self.numbers[:, 2:6] / 100 if self.layout.unit == "percent" else self.numbers[:, 2:6]
        if "centre x" in self.layout.shape:
            return np.hstack([sides[:, :2] - sides[:, 2:] / 2, sides[:, 2:]])
        return sides

    @property
    def confidence(self) -> Array:
        column, values = self.layout.columns.get("confidence"), self.numbers[:, 6]
        return np.where(values == -1, 1.0, values / 100 if column and column.unit == "percent" else values)

    @property
    def in_pixels(self) -> Array:
        return (np.abs(self.sides).max(axis=1) > LARGEST_FRACTION) | (self.layout.unit == "pixels")

    def rows(self, box: Boxes) -> BoxRows:
        frame, ids = self.numbers[:, :2].T
        return BoxRows(self.source, lambda row: f"line {self.lines[row]}", frame, ids, box)


def read_lines(source: BoxSource, table: Table) -> BoxLines:
    rows = table.rows(comments=True)
    opening, first = _opening(rows)
    layout = layout_of(table, opening, first)
    titles = [row for row in opening if not row.is_comment]
    if first is None and titles and not layout.header:
        raise table.error(f"this is not a box, nor is any later line. {_EXPECTED}", titles[0].line)
    strays = [row for row in titles if layout.header and row.line > layout.header.line]
    boxes = _read_clean(source, table, layout, first) if first and not strays else None
    boxes = boxes or _read_by_line(source, table, layout, chain(strays, [first] if first else [], rows))
    if first and not source.format:
        _refuse_row_numbers(boxes, first)
    return boxes


def _opening(rows: Iterator[Row]) -> tuple[list[Row], Row | None]:
    """The rows above the first box, and that box. One that is mostly numbers is a box, perhaps mistyped."""
    opening: list[Row] = []
    for row in rows:
        numbers = [to_number(cell) for cell in row.cells]
        # A header may end as the lines do, in 1,-1,-1,-1.
        is_box = sum(number is not None for number in numbers[:7]) >= 4 or numbers[0] is not None
        is_box |= sum(number not in (None, 1, -1) for number in numbers) >= 4
        is_title = len(row.cells) < 6 and numbers.count(None) > len(numbers) / 2
        if is_box and not (is_title or row.is_comment or is_counting(row)):
            return opening, row
        if len(opening) < _LONGEST_OPENING:
            opening.append(row)
    return opening, None


def _read_clean(source: BoxSource, table: Table, layout: ColumnLayout, first: Row) -> BoxLines | None:
    """All at once, if every line has the first one's shape and plain numbers. Most files do."""
    everything = table.text.rstrip("\n").split("\n")
    width, lines = len(first.cells), everything[first.line - 1 :]
    if layout.header and everything[layout.header.line - 1] in lines:  # Repeated, it may pass for a box.
        return None
    is_even = "".join(lines).count(",") == len(lines) * (width - 1)
    if table.separator != "," or width > layout.width or not is_even:
        return None
    _check_shape(table, layout, first)
    places = [column.place for column in layout.numeric]
    if max(places[:6]) >= width:
        return None

    def load(columns: list[int], dtype: type) -> Array:
        return np.loadtxt(lines, dtype, delimiter=",", usecols=columns, comments=None, quotechar='"', ndmin=2)

    def text(meaning: str) -> Array:
        column = layout.columns.get(meaning)
        if column is None or column.place >= width:
            return np.full(len(lines), "")
        return _labels(load([column.place], object)[:, 0].tolist())

    try:
        # The last column too, so that a short line cannot hide behind a long one.
        numbers = load([place for place in places if place < width], float)
        load([width - 1], object)
    except ValueError:
        return None
    if len(numbers) != len(lines) or not np.isfinite(numbers).all():
        return None
    numbers = np.hstack([numbers, np.full((len(lines), 7 - numbers.shape[1]), -1.0)])
    return BoxLines(source, layout, numbers, first.line + np.arange(len(lines)), text)


def _read_by_line(source: BoxSource, table: Table, layout: ColumnLayout, given: Iterator[Row]) -> BoxLines:
    header = layout.header.cells if layout.header else None
    rows = _without_hashes([row for row in given if not row.is_comment and row.cells != header], layout)
    for row in rows:
        _check_shape(table, layout, row)
    columns = layout.numeric
    numbers = np.full((len(rows), 7), -1.0)
    numbers[:, : len(columns)] = table.numbers(rows, columns)
    for index, position in np.argwhere(np.isnan(numbers)).tolist():
        if position not in (1, 6):  # A tracker may leave out the id and the confidence.
            raise table.not_a_number(rows[index], columns[position])

    def text(meaning: str) -> Array:
        column = layout.columns.get(meaning)
        return _labels([row.cell(column.place) if column else "" for row in rows])

    lines = np.array([row.line for row in rows])
    return BoxLines(source, layout, np.nan_to_num(numbers, nan=UNTRACKED), lines, text)


def _without_hashes(rows: list[Row], layout: ColumnLayout) -> list[Row]:
    """Before a frame's number, # puts a line aside. Before every id, as in #7, it is their spelling."""
    place = layout.columns["id"].place
    if place > 0:
        rows = [row for row in rows if not re.match(r"#\d", row.cells[0])]
    if all(row.cell(place).startswith("#") for row in rows):
        for row in rows:
            row.cells[place] = row.cells[place][1:]
    return rows


def _check_shape(table: Table, layout: ColumnLayout, row: Row) -> None:
    if table.separator == "," and _has_split_decimals(row.cells, layout):
        raise table.error(
            "it has more values than a line should. If commas are both separators and decimal commas, "
            "save it with decimal points; otherwise name every column in a header.",
            row.line,
        )
    if len(row.cells) < 6 and not layout.is_named:
        raise table.error(
            f"it has only {len(row.cells)} of the 6 values that a box needs. {_EXPECTED}", row.line
        )


def _has_split_decimals(cells: list[str], layout: ColumnLayout) -> bool:
    """Whether numbers such as 0,25 have each fallen into two cells."""
    if layout.is_named and layout.header and len(cells) > (named := len(layout.header.cells)):
        # What follows the named columns may be a confidence, a flag or -1, which are at most 1.
        overflows = cells[named].isdigit() and int(cells[named][:9]) > 1
        if overflows and not any("." in cell for cell in cells):
            return True
    if len(cells) < 10 or not all(cell.lstrip("-").isdigit() for cell in cells[:10]):
        return False
    if len(cells) > layout.width:
        return True
    units, decimals = set(cells[2:10:2]), set(cells[3:10:2])
    are_fractions = units <= {"0", "-0", "1"} and all(map(str.isdigit, decimals))
    return not layout.is_named and are_fractions and not decimals <= {"0", "1"}


def _refuse_row_numbers(boxes: BoxLines, first: Row) -> None:
    """pandas and R number the rows in a first column, which may have no heading. It shifts all the others."""
    header, numbers = boxes.layout.header, boxes.numbers
    places = [column.place for column in boxes.layout.numeric]
    if len(numbers) < 3 or not {0, 1, 2} <= set(places):
        return
    count, second, third = (numbers[:, places.index(place)] for place in range(3))
    if header:
        is_shifted = len(first.cells) == len(header.cells) + 1
    else:  # A height where the confidence belongs, or an id among fractions.
        is_shifted = numbers[:, 6].min() > 1 or third.max() >= 1 > numbers[:, 3:6].max()
    is_count = count[0] in (0, 1) and (np.diff(count) == 1).all()
    if is_shifted and is_count and np.ptp(second) and (third % 1 == 0).all():
        raise boxes.source.error(
            "the first column seems to number the rows. If so, delete it or give it a heading; "
            f"if not, name the format with `{boxes.source.format_name}=`.",
            f"line {first.line}",
        )


def _labels(cells: list[str]) -> Array:
    return np.array([cell.strip(' \t"')[:LONGEST_LABEL] for cell in cells], dtype=str)
