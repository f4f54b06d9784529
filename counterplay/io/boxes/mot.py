"""MOTChallenge's format: `frame,id,left,top,width,height,confidence,...`, frames from 1, in pixels."""

from dataclasses import replace

import numpy as np

from counterplay.core.arrays import Size
from counterplay.io.boxes.base import BoxFile, corners, decimal
from counterplay.io.boxes.conventions import first_frame, picture_size
from counterplay.io.boxes.roles import roles_in, with_game_info
from counterplay.io.boxes.sidecars import sequence_info
from counterplay.io.boxes.tables import BoxLines

_EXPECTED = "Each line must be frame,id,left,top,width,height, in pixels."
#: Boxes that reach this far, in pictures, or this many tracks in the top left, are no coincidence.
_OVERHANG, _MANY_TRACKS = 1.1, 5


def read(table: BoxLines) -> BoxFile:
    source, rows = table.source, table.rows(corners(table.sides))
    if table.has_corners:
        raise source.error(f"the header names a second corner, not a width and height. {_EXPECTED}")
    if len(table.sides) and not table.in_pixels.any():
        raise source.error(f"the boxes look like fractions, as in the svi format. {_EXPECTED}", rows.place(0))
    rows.check(f"its width or height is negative. {_EXPECTED}")
    sequence = sequence_info(source.path)
    if not source.format and not table.layout.is_named:
        stated = (source.override_size and source.size) or sequence.size
        _doubt_corners(table, stated or source.size or source.video_size)
    size = picture_size(rows, sequence.size)
    first = first_frame(rows, usually_one=True, frame_count=sequence.frame_count)
    tracks = rows.tracks(first, table.confidence, with_game_info(table, roles_in(table)))
    boxes = BoxFile(source.path, "mot", tracks, in_pixels=True, size=size, has_ignored=_has_ignored(table))
    return replace(boxes, fps=sequence.fps, frame_count=sequence.frame_count)


def render(boxes: BoxFile) -> str:
    rows = boxes.pixels()
    sides = np.hstack([rows.box[:, :2], rows.box[:, 2:] - rows.box[:, :2]])
    ending = "1,1" if boxes.has_ignored else "-1,-1,-1"
    columns = rows.frame.tolist(), rows.id.tolist(), sides.tolist(), rows.confidence.tolist()
    return "".join(
        f"{frame + 1},{track},{','.join(map(decimal, box))},{decimal(confidence, 6)},{ending}\n"
        for frame, track, box, confidence in zip(*columns, strict=True)
    )


def _doubt_corners(table: BoxLines, size: Size | None) -> None:
    """A second corner always exceeds the first. A width and height do so only in the picture's top left."""
    sides = table.sides
    if len(sides) == 0 or not (sides[:, 2:] > sides[:, :2]).all():
        return
    doubt = (
        "the fifth and sixth values may be a second corner, not a width and height. "
        f"If so, add the header frame,id,x1,y1,x2,y2; if not, give `{table.source.format_name}='mot'`."
    )
    overhang = size is not None and (corners(sides)[:, 2:] > np.multiply(size, _OVERHANG)).any()
    if overhang or len(np.unique(table.numbers[:, 1])) >= _MANY_TRACKS:
        raise table.source.error(doubt, f"line {table.lines[0]}")
    table.source.warn(doubt)


def _has_ignored(table: BoxLines) -> bool:
    """In ground truth the seventh column is a flag. Elsewhere its zeros may be a score, a class or a team."""
    flags = table.numbers[:, 6]
    if not (np.isin(flags, (0, 1)).all() and 0 < flags.sum() < len(flags)):
        return False
    # Ground truth since MOT16 ends in a class from 1 and a visibility, where trackers write -1.
    ending = np.concatenate([table.text("label"), table.text("visibility")]).tolist()
    is_filled = all(value and not value.startswith("-") for value in ending)
    is_filled &= "0" not in table.text("label")
    return is_filled or table.source.path.stem.lower() == "gt"
