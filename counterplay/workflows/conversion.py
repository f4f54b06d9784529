"""From one format of box file to another."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

from counterplay.core.arguments import checked
from counterplay.core.arrays import Size
from counterplay.core.errors import OutputError
from counterplay.core.tracks import Role
from counterplay.io.boxes.base import BoxFile, BoxSource
from counterplay.io.boxes.formats import check_format, load, save
from counterplay.io.boxes.retiming import at_rate
from counterplay.io.outputs import output_file
from counterplay.io.video.timing import exact_rate

log = logging.getLogger(__name__)

_BY_SUFFIX = {".txt": "svi", ".csv": "supervision", ".xml": "cvat", ".zip": "cvat", ".json": "labelstudio"}


@dataclass(frozen=True)
class Conversion:
    """What `convert_boxes` wrote: `rows` boxes of `tracks` tracks. `size` is None if nothing told it.

    Example:
        `convert_boxes("annotations.zip", "boxes.txt").rows`
    """

    output: Path
    from_format: str
    to_format: str
    rows: int
    tracks: int
    size: Size | None


@checked
def convert_boxes(
    path: str | Path,
    output: str | Path,
    *,
    from_format: str | None = None,
    to_format: str | None = None,
    size: Size | None = None,
    first_frame: int | None = None,
    fps: float | None = None,
) -> Conversion:
    """Convert a box file to another format. Every track is kept.

    Args:
        path: A box file, or a folder of Ultralytics labels.
        output: The file to write.
        from_format: As `format` in `read_boxes`.
        to_format: svi, mot, cvat, labelstudio or supervision. By default the suffix of `output` tells.
        size: The picture's size. It is needed between pixels and fractions, unless the file states it.
        first_frame: The number, 0 or 1, that a table gives to the video's first frame.
        fps: The video's rate. Frames that the file counts at another are renumbered.

    Returns:
        The formats, and how many boxes and tracks were written.

    Example:
        ```python
        convert_boxes("annotations.zip", "boxes.txt")
        ```
    """
    path, output = Path(path), Path(output)
    to_format = to_format or _BY_SUFFIX.get(output.suffix.lower())
    if to_format is None:
        raise OutputError(
            f"The name {output} implies no format. Give `to_format=`, or end it in {', '.join(_BY_SUFFIX)}."
        )
    check_format(to_format, "to_format")
    if output.suffix.lower() == ".zip" and to_format != "cvat":
        raise OutputError(f"Only cvat is written as a zip. Give {output} another suffix.")
    boxes = load(
        BoxSource(path, from_format, size, first_frame, override_size=True, format_name="from_format")
    )
    if size and boxes.size != size:  # The file told its own size, so this one can only be the output's.
        notice = "%s: its pixels are those of %dx%d, and are scaled to %dx%d."
        log.warning(notice, path, *boxes.size or size, *size)
        boxes = replace(boxes, rows=boxes.fractions(), in_pixels=False, size=size)
    if fps is not None:
        boxes = at_rate(boxes, exact_rate(fps))
    elif boxes.fps and boxes.format == "labelstudio" != to_format:
        log.warning(
            "%s counts %.4g frames a second, which %s cannot state. If the video has another, give `fps=`.",
            *(path, boxes.fps, to_format),
        )
    with output_file(output, by="convert", inputs=[path]) as draft:
        save(draft, boxes, to_format)
    _tell_what_is_lost(boxes, to_format)
    return Conversion(output, boxes.format, to_format, len(boxes.rows), len(boxes.rows.ids), boxes.size)


def _tell_what_is_lost(boxes: BoxFile, format: str) -> None:
    rows = boxes.rows
    for role in (Role.REFEREE, Role.BALL) if format in ("svi", "mot") else ():
        if ids := rows[rows.role == role].ids:
            notice = "%s has no roles, so %s tracks look like players': id %s."
            log.warning(notice, format, role.name.lower(), ", ".join(map(str, ids)))
    if boxes.has_ignored and format != "mot":
        log.warning(
            "%s cannot mark a box to be ignored, so %d such boxes are written like the others. "
            "To leave them out, delete the lines of %s that have 0 in the seventh column.",
            format,
            (rows.confidence == 0).sum(),
            boxes.path,
        )
