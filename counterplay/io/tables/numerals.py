"""Numbers as spreadsheets in any country write them."""

import re
from collections.abc import Sequence

#: What stands for a missing value, in lower case.
BLANKS = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "none", "-"})

_GROUPED = re.compile(
    r"(?P<whole>[-+]?[1-9]\d{0,2}(?P<mark>[., '\u2019\xa0\u202f\u2009])\d{3}(?:(?P=mark)\d{3})*)"
    r"(?P<fraction>(?!(?P=mark))[.,]\d+)?"
)
#: As 1,280 and 1.280, which may be a little over one or over a thousand.
_AMBIGUOUS = re.compile(r"[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}")


def to_number(cell: str, thousands: str = "") -> float | None:
    """None if it is no number. A lone point or comma is the decimal mark, unless it is among `thousands`."""
    cell = cell.replace("\N{MINUS SIGN}", "-")
    if (grouped := _GROUPED.fullmatch(cell)) and (
        grouped["mark"] in thousands or not _AMBIGUOUS.fullmatch(cell)
    ):
        cell = grouped["whole"].replace(grouped["mark"], "") + (grouped["fraction"] or "")
    try:
        return None if "_" in cell else float(cell.replace(",", "."))
    except ValueError:
        return None


def thousands_marks(cells: Sequence[str]) -> str:
    """The marks that some cell proves to group digits, as 1,280.5 and 1,280,000 do the comma."""
    proofs = (_GROUPED.fullmatch(cell) for cell in cells if len(cell) > 6)
    return "".join({proof["mark"] for proof in proofs if proof and not _AMBIGUOUS.fullmatch(proof[0])})


def ambiguous_cell(
    columns: Sequence[Sequence[str]], separator: str, thousands: str
) -> tuple[int, int] | None:
    """The column and row of a number such as 1,280 whose mark the other cells do not explain."""
    cells = [cell for column in columns for cell in column]
    for mark, other in (".,", ",."):
        marked = [cell for cell in cells if mark in cell]
        if mark in thousands or not marked or not all(map(_AMBIGUOUS.fullmatch, marked)):
            continue
        has_rival = other not in thousands and any(other in cell for cell in cells)
        is_unusual = mark == "," and separator != ";"
        for index, column in enumerate(columns):
            rows = [row for row, cell in enumerate(column) if mark in cell]
            # Whole numbers beside it, as in 900 and 1.100. Commas between cells go with decimal points.
            among_whole = separator != "," and any(cell.lstrip("-").isdigit() for cell in column)
            if rows and (has_rival or is_unusual or among_whole):
                return index, rows[0]
    return None
