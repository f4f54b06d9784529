"""What a table leaves unsaid: the number of its first frame, and the picture that its pixels refer to."""

import numpy as np

from counterplay.core.arrays import Array, Size
from counterplay.io.boxes.base import BoxRows

#: Trackers follow a few people out of the picture, but not this share of all boxes.
_MOST_OUTSIDE = 0.05
#: Boxes that all stay within this share of the picture may be of a smaller copy.
_LEAST_REACH = 0.7


def first_frame(rows: BoxRows, *, usually_one: bool = False, frame_count: int | None = None) -> int:
    """The number of the video's first frame: as the user says, or as the boxes prove.

    Where it is `usually_one`, 1 is taken with a notice if the boxes start there or the user named the format.
    """
    source = rows.source
    if source.first_frame is not None:
        problem = "there is a frame 0, so frames do not count from 1. Leave out `first_frame=1`."
        rows.refuse(rows.frame < source.first_frame, lambda _: problem)
        return source.first_frame
    if len(rows.frame) == 0:
        return 0
    start = int(rows.frame.min())
    if start == 0:
        if usually_one:
            source.warn("there is a frame 0, so frames count from 0, not from 1 as is usual in this format.")
        return 0
    if rows.frame.max() == frame_count:
        return 1
    if usually_one and (start == 1 or source.format):
        source.warn(
            "frames are taken to count from 1, as is usual. If they count from 0, give `first_frame=0`."
        )
        return 1
    raise source.error(
        f"the earliest box is in frame {start}, which does not show whether frames count from 0 or from 1. "
        "Give `first_frame=0` or `first_frame=1`.",
        rows.place(int(rows.frame.argmin())),
    )


def from_zero(rows: BoxRows) -> int:
    """`first_frame` for a format that counts from 0 by definition, however late its boxes start."""
    source = rows.source
    if source.first_frame is not None:
        return first_frame(rows)
    if not source.format and len(rows.frame) and rows.frame.min() == 1:
        source.warn("frame 0 is taken to be empty. If frames count from 1, give `first_frame=1`.")
    return 0


def picture_size(rows: BoxRows, nearby: Size | None = None) -> Size | None:
    """The size in a `nearby` file, or the caller's.

    It is checked against the boxes, since a tracker may have run on a larger or smaller copy of the video.
    """
    source = rows.source
    insisted = source.override_size and source.size is not None
    size = source.size if insisted else nearby or source.size
    if size is None or len(rows.box) == 0:
        return size
    if nearby and source.size and nearby != source.size:
        source.warn(f"seqinfo.ini says {_text(nearby)}, not {_text(source.size)}; taking {_text(size)}.")
    reach = rows.box[:, 2:].max(axis=0)
    doubt = f"the boxes reach {_text(reach)}, in a picture taken to be {_text(size)}."
    cure = "If they were made on a copy of another size, give that with `size=(W, H)`."
    outside = (rows.box[:, 0] >= size[0]) | (rows.box[:, 1] >= size[1])
    if outside.mean() > _MOST_OUTSIDE:
        if not insisted:
            rows.refuse(outside, lambda _: f"{doubt} {cure}")
        source.warn(f"{doubt} {cure}")
    elif size != nearby and not insisted and (reach < np.multiply(size, _LEAST_REACH)).all():
        source.warn(f"{doubt} {cure}")
    return size


def _text(size: Size | Array) -> str:
    return f"{size[0]:.0f}x{size[1]:.0f}"
