"""Telling the formats apart, and reading or writing any of them."""

import re
import zipfile
from pathlib import Path

from counterplay.core.arrays import Size
from counterplay.core.errors import BoxFileError
from counterplay.core.limits import MOST_BOXES, PICTURE_LIMIT, is_too_large
from counterplay.core.tracks import Tracks
from counterplay.io.boxes import cvat, labelstudio, mot, supervision, svi, ultralytics
from counterplay.io.boxes.base import BoxFile, BoxSource
from counterplay.io.boxes.columns import NAMES
from counterplay.io.boxes.contents import read_contents
from counterplay.io.boxes.tables import BoxLines, read_lines
from counterplay.io.tables import Table

_MODULES = {"svi": svi, "mot": mot, "cvat": cvat, "labelstudio": labelstudio, "supervision": supervision}
#: Those that are written as well as read.
FORMATS = tuple(_MODULES)
_READ = (*FORMATS, "ultralytics")


def read_boxes(
    path: str | Path,
    *,
    format: str | None = None,
    size: Size | None = None,
    first_frame: int | None = None,
    override_size: bool = False,
) -> Tracks:
    """Read a box file, or a folder of Ultralytics labels. What cannot be read raises `BoxFileError`.

    Args:
        path: The file or folder.
        format: svi, mot, cvat, labelstudio, supervision or ultralytics. By default the content tells.
        size: The picture that pixels refer to. The file's own size, or a seqinfo.ini near it, counts first.
        first_frame: The number, 0 or 1, that a table gives to the video's first frame.
        override_size: Whether `size` outranks a seqinfo.ini.

    Returns:
        The tracks, sorted by frame and id.

    Example:
        ```python
        truth = read_boxes("gt/gt.txt", size=(1280, 720))
        ```
    """
    return load(BoxSource(Path(path), format, size, first_frame, override_size)).scored().fractions()


def write_boxes(path: str | Path, tracks: Tracks, *, format: str = "svi", size: Size | None = None) -> None:
    """Write the rows sorted, straight to `path`. The formats in pixels need the picture's `size`."""
    save(Path(path), BoxFile(Path(path), "svi", tracks.sorted(), size=size), format)


def load(source: BoxSource) -> BoxFile:
    if source.format is not None:
        check_format(source.format, source.format_name, _READ)
    if source.first_frame not in (None, 0, 1):
        raise BoxFileError(f"`first_frame=` is {source.first_frame}. Give 0 or 1.")
    if source.size is not None and min(source.size) < 1:
        raise BoxFileError(f"`size=` is {source.size[0]}x{source.size[1]}. Give a width and height above 0.")
    if source.size is not None and is_too_large(source.size):
        raise BoxFileError(f"`size=` is {source.size[0]}x{source.size[1]}, over {PICTURE_LIMIT}. Give less.")
    if source.format == "ultralytics" or (source.format is None and source.path.is_dir()):
        return ultralytics.read(source)
    text = read_contents(source)
    marked = _marked_format(text)
    if source.format and source.format != marked and (marked or source.format in ("cvat", "labelstudio")):
        raise source.error(
            f"this looks like {marked or 'a table'}, not {source.format}. Leave out `{source.format_name}=`."
        )
    if marked is None:
        source.check_count(text.rstrip("\n").count("\n") + 1, MOST_BOXES, "lines")
        table = Table(text, source.path, NAMES, error=BoxFileError)
        if source.format is None and ultralytics.is_label_file(table):
            return ultralytics.read(source)
        lines = read_lines(source, table)
        return _MODULES[source.format or _table_format(lines)].read(lines)
    own = 0 if marked == "cvat" else 1
    if source.first_frame not in (None, own):
        source.warn(f"{marked} always counts frames from {own}, so `first_frame=` is not used.")
    return _MODULES[marked].read(source, text)


def save(path: Path, boxes: BoxFile, format: str) -> None:
    check_format(format, "format")
    text = _MODULES[format].render(boxes)
    if format == "cvat" and path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("annotations.xml", text)
    else:
        path.write_text(text, encoding="utf-8", newline="\n")


def check_format(name: str, argument: str, choices: tuple[str, ...] = FORMATS) -> None:
    if name not in choices:
        problem = "is read, but not written" if name in _READ else "is not a format of box files"
        raise BoxFileError(f"`{argument}={name!r}` {problem}. Choose from {', '.join(choices)}.")


def _marked_format(text: str) -> str | None:
    # A table's header may start as MOTChallenge's manual does, <frame>, <id>, and its title with a bracket.
    if re.match(r"\s*<(?!frame)", text):
        return "cvat"
    return "labelstudio" if re.match(r"\s*(\{|\[\s*[\[\]{\"])", text) else None


def _table_format(table: BoxLines) -> str:
    """By the unit of most boxes, so that a stray line is named as the mistake, not all the others."""
    if 2 * table.in_pixels.sum() <= len(table.sides):
        return "svi"
    return "supervision" if table.has_corners else "mot"
