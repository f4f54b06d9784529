"""SVI-Bench's format: `frame,id,x1,y1,x2,y2,confidence,-1,-1,-1`, frames from 0, corners in fractions."""

from counterplay.io.boxes.base import BoxFile, corners
from counterplay.io.boxes.conventions import from_zero
from counterplay.io.boxes.roles import roles_in
from counterplay.io.boxes.tables import BoxLines
from counterplay.io.tables.headings import name_and_unit

_EXPECTED = "Each line must be frame,id,x1,y1,x2,y2, with the corners as fractions (0 to 1) of the picture."


def read(table: BoxLines) -> BoxFile:
    source, shape = table.source, table.layout.shape
    rows = table.rows(corners(table.sides) if "width" in shape else table.sides)
    rows.refuse(
        table.in_pixels, lambda _: f"the box looks like pixels, as in a MOTChallenge file. {_EXPECTED}"
    )
    first = table.layout.columns[shape[0]]
    if shape[:3] == ("left", "top", "width") and name_and_unit(first.label)[0] == "x":
        raise source.error(
            "the header names a width and height in fractions, where x and y may be the box's centre or its "
            "corner. Rename them cx and cy, or left and top."
        )
    rows.check(f"x2 < x1 or y2 < y1. {_EXPECTED}")
    tracks = rows.tracks(from_zero(rows), table.confidence, roles_in(table))
    return BoxFile(source.path, "svi", tracks, size=source.size)


def render(boxes: BoxFile) -> str:
    rows = boxes.fractions()
    columns = rows.frame.tolist(), rows.id.tolist(), rows.box.tolist(), rows.confidence.tolist()
    return "".join(
        f"{frame},{track},{x1:z.6f},{y1:z.6f},{x2:z.6f},{y2:z.6f},{confidence:z.6f},-1,-1,-1\n"
        for frame, track, (x1, y1, x2, y2), confidence in zip(*columns, strict=True)
    )
