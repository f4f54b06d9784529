"""Marked points as a table: a row for each, with its pixel and its landmark or its place on the court."""

from itertools import islice
from typing import Any

import numpy as np

from counterplay.io.tables import Header, Row, Table, listed
from counterplay.io.tables.headings import Column, name_and_unit, named_columns
from counterplay.io.tables.numerals import to_number


def _spellings(axis: str, words: str) -> str:
    return " ".join(f"{word}{axis} {axis}{word}" for word in words.split())


NAMES = {
    "name": "landmark name landmarkname label keypoint point pointname",
    **{
        f"pixel {axis}": f"{_spellings(axis, 'pixel pixels px image img screen')} {letters}"
        for axis, letters in (("x", "u px"), ("y", "v py"))
    },
    **{f"court {axis}": _spellings(axis, "court world pitch field rink m metres meters") for axis in "xyz"},
    **{axis: axis for axis in "xyz"},
    "court": "court sport",
    "at": "at time seconds",
    "frame": "frame",
    "width": "imagewidth width",
    "height": "imageheight",
}
_PIXELS, _METRES = ("", "px", "pixel", "pixels"), ("", "m", "metre", "metres", "meter", "meters")
_CURE = "Start it with the header name,x,y, or with pixel_x,pixel_y,court_x,court_y"
_LONGEST_TITLE = 30


def table_content(table: Table) -> dict[str, Any] | None:
    """What a YAML file of the same points would hold. None if the text is no table."""
    opening = [row for row in islice(table.rows(comments=True), _LONGEST_TITLE) if len(row.cells) > 1]
    opening = [row for row in opening if not any(cell.endswith((":", "]", "}")) for cell in row.cells[:1])]
    named = next(filter(None, (_as_header(table, row) for row in opening)), None)
    if (header := named or _implied_header(table, opening)) is None:
        return None
    columns, rows = header.columns, table.below(header)
    pixel = [column for key, column in columns.items() if key.startswith("pixel ")]
    place = [column for key, column in columns.items() if key.startswith("court ")]
    for wanted, units, cure in ((pixel, _PIXELS, "pixels"), (place, _METRES, "metres")):
        if wrong := [column for column in wanted if name_and_unit(column.label)[1] not in units]:
            raise table.error(f"{wrong[0].label} is not in {cure}. Give {cure}.", header.line)

    marks, seen = [], set()
    for row, numbers in zip(rows, table.numbers(rows, [*pixel, *place]), strict=True):
        name = row.cell(columns["name"].place) if "name" in columns else ""
        is_blank = np.isnan(numbers)
        if is_blank[:2].all():  # a landmark that is out of view
            continue
        is_placed = bool(place) and not (name and is_blank[2:].all())
        if is_blank[: 4 if is_placed else 2].any():
            raise table.not_a_number(row, [*pixel, *place][is_blank.argmax()])
        if not name and not place:
            raise table.error("this point has no name. Give its landmark, or delete the line.", row.line)
        if name in seen:
            raise table.error(f"{name} is given twice. Keep one of them.", row.line)
        seen |= {name} - {""}
        mark = {"name": name or f"line {row.line}", "pixel": numbers[:2].tolist()}
        marks.append(mark | ({"world": np.nan_to_num(numbers[2:]).tolist()} if is_placed else {}))
    return {"points": marks} | _of_the_picture(table, header, rows)


def _as_header(table: Table, row: Row) -> Header | None:
    """A bare x and y are the pixel, unless other columns are: then they are the place on the court."""
    if any(":" in cell for cell in row.cells):
        return None
    columns = named_columns(row.cells, NAMES)
    taken = {column.place for key, column in columns.items() if " " in key}
    kind = "court" if "pixel x" in columns else "pixel"
    free = [Column(place, label) for place, label in enumerate(row.cells) if place not in taken]
    for axis in "xyz":
        bare = [column for column in free if name_and_unit(column.label)[0] == axis]
        if len(bare) > 1:
            raise table.error(f"{listed([each.label for each in bare])} have one name. {_CURE}.", row.line)
        if bare:
            columns.setdefault(f"{'court' if axis == 'z' else kind} {axis}", bare[0])
    if not {"pixel x", "pixel y"} <= columns.keys():
        return None
    if not {"court x", "court y"} <= columns.keys():
        if "name" not in columns or columns.keys() & {"court x", "court y"}:
            problem = f"no column gives each point's landmark or place; it has {listed(row.cells)}"
            raise table.error(f"{problem}. {_CURE}.", row.line)
        columns.pop("court z", None)
    if "width" in columns and "height" not in columns:
        columns |= named_columns(row.cells, {"height": "height"})
    return Header(row.line, row.cells, dict(sorted(columns.items())))


def _implied_header(table: Table, opening: list[Row]) -> Header | None:
    """Only rows of a name and two numbers need none."""
    for above, row in zip([None, *opening], opening, strict=False):
        is_number = [to_number(cell) is not None for cell in row.cells]
        if sum(is_number) >= 2 and not row.is_comment:
            if above and len(above.cells) == len(row.cells) and not above.is_comment:
                problem = f"no columns are named x and y; it has {listed(above.cells)}"
                raise table.error(f"{problem}. {_CURE}.", above.line)
            if is_number != [False, True, True]:
                raise table.error(f"no line above names the columns. {_CURE}.", row.line)
            return _as_header(table, Row(row.line - 1, ["name", "x", "y"]))
    return None


def _of_the_picture(table: Table, header: Header, rows: list[Row]) -> dict[str, Any]:
    """The columns that are the same for every point."""
    stated: dict[str, Any] = {}
    for key in header.columns.keys() & {"court", "at", "frame", "width", "height"}:
        column = header.columns[key]
        values = {row.cell(column.place) for row in rows} - {""}
        if len(values) > 1:
            raise table.error(f"{column.label} differs from row to row. Give the points of one picture.")
        for value in values:
            stated[key] = to_number(value) if key == "at" and to_number(value) is not None else value
    size = stated.pop("width", None), stated.pop("height", None)
    return stated | ({"size": size} if all(size) else {})
