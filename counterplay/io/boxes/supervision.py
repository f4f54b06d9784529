"""The CSV of supervision's `CSVSink`, and any other table whose header names corners that are pixels."""

from counterplay.core.tracks import Role
from counterplay.io.boxes.base import BoxFile, decimal
from counterplay.io.boxes.conventions import first_frame, from_zero, picture_size
from counterplay.io.boxes.roles import roles_in
from counterplay.io.boxes.tables import BoxLines

_HEADER = "x_min,y_min,x_max,y_max,class_id,confidence,tracker_id,class_name,frame_index"


def read(table: BoxLines) -> BoxFile:
    source, rows = table.source, table.rows(table.sides)
    if len(table.sides) and not table.has_corners:
        raise source.error(f"no header names the corners. The first line must be like {_HEADER}.")
    if len(table.sides) and not table.in_pixels.any():
        problem = f"the boxes look like fractions, not pixels. Give `{source.format_name}='svi'`."
        raise source.error(problem, rows.place(0))
    rows.check("x_max < x_min or y_max < y_min. Mend or delete the line.")
    # The frame is the user's own column, with no standard. Only an index is sure to count from 0.
    is_index = table.layout.columns["frame"].label.lower().endswith(("index", "idx"))
    first = from_zero(rows) if is_index else first_frame(rows)
    tracks = rows.tracks(first, table.confidence, roles_in(table))
    return BoxFile(source.path, "supervision", tracks, in_pixels=True, size=picture_size(rows))


def render(boxes: BoxFile) -> str:
    rows = boxes.pixels()
    columns = (column.tolist() for column in (rows.box, rows.role, rows.confidence, rows.id, rows.frame))
    return f"{_HEADER}\n" + "".join(
        f"{','.join(map(decimal, box))},{role},{decimal(confidence, 6)},{track},"
        f"{Role(role).name.lower()},{frame}\n"
        for box, role, confidence, track, frame in zip(*columns, strict=True)
    )
