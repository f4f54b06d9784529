"""Which column of a box table holds what. A header's columns are matched by name, or it is refused."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from counterplay.io.tables import Row, Table, listed
from counterplay.io.tables.headings import Column, named_columns, plain
from counterplay.io.tables.numerals import to_number
from counterplay.io.tables.role_columns import holds_roles, role_flagged_by

#: What may stand before the name of a box's side, as in `bb_left` and `bbox_x`.
_PREFIXES = ("bb", "bbox", "box", "boundingbox", "rect", "")


def _sides(spellings: str) -> str:
    return " ".join(prefix + spelling for spelling in spellings.split() for prefix in _PREFIXES)


#: In English, German, French, Spanish, Italian and Portuguese.
NAMES = {
    "frame": "frame frameindex frameidx frameid framenumber framenum frameno framenr framenummer frames "
    "bild bildnr bildnummer bildindex einzelbild image imageid trame fotograma cuadro fotogramma quadro",
    "id": "trackerid trackid trackingid trackletid track tid playerid personid objectid objid targetid "
    "spurid spur spielerid objektid id identity player spieler joueur jugador giocatore jogador piste pista",
    "left": _sides("x1 xmin minx xtl tlx topleftx xleft left links gauche izquierda sinistra esquerda x"),
    "top": _sides("y1 ymin miny ytl tly toplefty ytop top oben haut arriba topo y"),
    "right": _sides("x2 xmax maxx xbr brx bottomrightx xright right rechts droite derecha destra direita"),
    "bottom": _sides("y2 ymax maxy ybr bry bottomrighty ybottom bottom unten bas abajo"),
    "width": _sides("width w breite largeur ancho anchura larghezza largura"),
    "height": _sides("height h hohe hoehe hauteur alto altura altezza"),
    "centre x": _sides("cx xc xcenter xcentre centerx centrex xmitte mittex"),
    "centre y": _sides("cy yc ycenter ycentre centery centrey ymitte mittey"),
    "confidence": "confidence conf score confidencescore detectionscore probability prob notignored "
    "konfidenz confiance confianza confidenza confianca",
    "label": "role rolle rol ruolo classname labelname categoryname label class cls category objecttype "
    "klasse kategorie classe clase categorie categoria classid categoryid labelid",
    "name": "name",
    "team": "team teamname mannschaft equipe equipo squadra",
    "visibility": "visibility",
}
#: Where the first corner is x0, y0, the second is x1, y1.
_FROM_ZERO = {"left": _sides("x0"), "top": _sides("y0"), "right": _sides("x1"), "bottom": _sides("y1")}
_SHAPES = (
    ("left", "top", "right", "bottom"),
    ("left", "top", "width", "height"),
    ("centre x", "centre y", "width", "height"),
)
_UNITS = {"pixels": "px pixel pixels", "percent": "percent pct", "fractions": "norm normalized normalised 01"}
_UNIT_OF = {spelling: unit for unit, spellings in _UNITS.items() for spelling in spellings.split()}
#: What stands before the number where R, Excel, Polars or Spark only count the columns.
_COUNTER = re.compile(r"^_?(?:column|colonne|spalte|field|col|[cvx])[ _]?", re.IGNORECASE)
_INDEX = re.compile(r"|index|unnamed0")
_CURE = "Name the columns frame, id, and either x1, y1, x2, y2 or left, top, width, height."


class ColumnLayout(NamedTuple):
    #: By meaning. A table with no header has "left", "top", "right" and "bottom", whatever the last two are.
    columns: dict[str, Column]
    header: Row | None = None
    #: Whether the header says what the columns are, and does not only count them.
    is_named: bool = False
    #: The meanings of the box's four numbers.
    shape: tuple[str, ...] = _SHAPES[0]
    #: One of `_UNITS`, if the header states it.
    unit: str | None = None

    @property
    def numeric(self) -> list[Column]:
        meanings = ("frame", "id", *self.shape, "confidence")
        return [self.columns[meaning] for meaning in meanings if meaning in self.columns]

    @property
    def width(self) -> int:
        """The most values that a line is expected to have. MOTChallenge's lines have ten."""
        return max(len(self.header.cells) if self.header else 0, 10)


def is_counting(row: Row) -> bool:
    """Whether it is a header such as pandas' `0,1,2,3,4,5`, which would otherwise pass for a box."""
    cells = row.cells[_index_columns(row) :]
    numbers = [to_number(_COUNTER.sub("", cell)) for cell in cells]
    # Columns may have been dropped from a data frame, or named ones added.
    if numbers[:2] == [0, 1] and numbers[:6] == [number for number in range(10) if number in numbers[:6]]:
        return len(cells) >= 6
    starts = (0,) if cells[0] == "1" and len(cells) == 6 else (0, 1)  # 1,2,3,4,5,6 may well be a box.
    return len(cells) >= 6 and any(numbers == list(range(start, start + len(cells))) for start in starts)


def layout_of(table: Table, opening: Sequence[Row], first_box: Row | None) -> ColumnLayout:
    """From the titles, comments and headers that stand above the first box."""
    width = len(first_box.cells) if first_box else None
    rows = [_as_headings(row) for row in opening]
    if header := next((row for row in reversed(rows) if not _lacking(_columns(row.cells))), None):
        units = next((row for row in rows if row.line == header.line + 1 and _is_units(row)), None)
        return _named(table, _with_units(header, units) if units else header)
    if counting := next(filter(is_counting, rows), None):
        return _by_position(_index_columns(counting), counting)
    for row, given in zip(reversed(rows), reversed(opening), strict=True):
        is_prose = given.is_comment or table.separator == " "
        if not is_prose and (len(row.cells) >= 6 or len(_columns(row.cells)) >= 3):
            raise _refusal(table, row)
        if len(given.cells) == width and (not given.is_comment or len(_columns(row.cells)) >= 2):
            raise _refusal(table, row)
    return _by_position(0, None)


def _by_position(skipped: int, header: Row | None) -> ColumnLayout:
    meanings = ("frame", "id", *_SHAPES[0], "confidence", "label", "visibility")
    # The fifth and sixth may as well be a width and a height.
    labels = ("frame", "id", "x1", "y1", "value 5", "value 6", "confidence", "class", "visibility")
    columns = [Column(skipped + place, label) for place, label in enumerate(labels)]
    return ColumnLayout(dict(zip(meanings, columns, strict=True)), header)


def _named(table: Table, row: Row) -> ColumnLayout:
    columns = _columns(row.cells)
    shape = next(shape for shape in _SHAPES if set(shape) <= columns.keys())
    if plain(columns[shape[0]].label) == "x" and set(_SHAPES[2]) <= columns.keys():
        shape = _SHAPES[2]  # A bare x beside a centre is likely a place on the court.
    sides = [columns[meaning] for meaning in shape]
    if shape == _SHAPES[1] and sides[0].unit in ("centre", "center"):
        shape, sides = _SHAPES[2], [side._replace(unit="") for side in sides[:2]] + sides[2:]
        columns |= dict(zip(shape, sides, strict=True))
    header = Row(row.line, _without_world(row.cells))
    table.refuse_namesakes(header, [columns["frame"], columns["id"], *sides])
    if columns["frame"].unit in ("s", "ms"):
        raise table.error(f"{columns['frame'].label} is a time. Give the frame's number.", row.line)
    for place, heading in enumerate(row.cells):
        if holds_roles(heading) or role_flagged_by(heading):
            columns[f"role {place}"] = Column(place, heading)
    return ColumnLayout(columns, row, True, shape, _unit(table, row, sides))


def _unit(table: Table, row: Row, sides: list[Column]) -> str | None:
    stated = [side for side in sides if side.unit not in ("", "left", "top", "topleft")]
    units = {_UNIT_OF.get(side.unit) for side in stated}
    if None in units or len(units) > 1:
        labels = listed([side.label for side in stated])
        raise table.error(f"{labels} must all be pixels, fractions or per cent of the picture.", row.line)
    return next(iter(units), None)


def _columns(cells: list[str]) -> dict[str, Column]:
    columns, from_zero = named_columns(cells, NAMES), named_columns(cells, _FROM_ZERO)
    return columns | from_zero if {"left", "top"} <= from_zero.keys() else columns


def _lacking(columns: dict[str, Column]) -> list[str]:
    box = min(([meaning for meaning in shape if meaning not in columns] for shape in _SHAPES), key=len)
    return [meaning for meaning in ("frame", "id") if meaning not in columns] + box


def _refusal(table: Table, row: Row) -> Exception:
    lacking = _lacking(_columns(row.cells))
    cure = _CURE
    if lacking == ["frame"]:
        cure = "Add one named frame; with supervision's CSVSink, append with "
        cure += 'custom_data={"frame_index": index}.'
    elif lacking == ["id"]:
        cure = "Add one named id. If these are detections, run a tracker on them first."
    return table.error(
        f"no column holds the {', the '.join(lacking)}: the header has {listed(row.cells)}. {cure}", row.line
    )


def _as_headings(row: Row) -> Row:
    """A comment may hold the header, after words such as `Columns:` and with a separator of its own."""
    if not row.is_comment and len(row.cells) > 1:
        return row
    first = re.sub(r"^#*(?:[^:]*:)?\s*", "", row.cells[0])
    if len(row.cells) > 1:
        return Row(row.line, [first, *row.cells[1:]] if first else row.cells[1:])
    words = re.split(r"\s*[,;|\t]\s*" if re.search(r"[,;|\t]", first) else r"\s+", first)
    return row if _lacking(_columns(words)) else Row(row.line, words)


def _is_units(row: Row) -> bool:
    return sum(plain(cell) in _UNIT_OF for cell in row.cells) >= 4


def _with_units(header: Row, units: Row) -> Row:
    """A row of units is the header's second line."""
    stated = (plain(units.cell(place)) for place in range(len(header.cells)))
    pairs = zip(header.cells, stated, strict=True)
    return Row(units.line, [f"{cell} ({unit})" if unit in _UNIT_OF else cell for cell, unit in pairs])


def _index_columns(row: Row) -> int:
    return next((place for place, cell in enumerate(row.cells) if not _INDEX.fullmatch(plain(cell))), 0)


def _without_world(cells: list[str]) -> list[str]:
    """MOTChallenge's lines end in a place in the world, whose x and y are not the box's."""
    return cells[:-3] if [plain(cell) for cell in cells[-3:]] == ["x", "y", "z"] and len(cells) > 8 else cells
