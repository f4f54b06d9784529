"""Ultralytics' `save_txt` labels: a file for each frame that has a box, and a line for each box.

A line is `class x y width height [confidence] [id]`, with the box's centre and size in fractions.
"""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.boxes import LARGEST_FRACTION
from counterplay.core.errors import BoxFileError
from counterplay.core.limits import MOST_BOXES
from counterplay.core.tracks import Role, roles_of
from counterplay.core.wording import counted
from counterplay.io.boxes.base import UNTRACKED, BoxFile, BoxRows, BoxSource, corners
from counterplay.io.boxes.contents import read_contents
from counterplay.io.boxes.conventions import first_frame
from counterplay.io.boxes.sidecars import CLASS_LISTS, class_names, nearby
from counterplay.io.tables import Table, listed
from counterplay.io.tables.headings import Column
from counterplay.io.tables.numerals import to_number

_EXPECTED = "Each line must be `class x y width height [confidence] id`, in fractions of the picture."
_LABELS = ("class", "x", "y", "width", "height", "value 6", "value 7")
_COLUMNS = [Column(place, label) for place, label in enumerate(_LABELS)]
_NUMBERED = re.compile(r"(?P<video>|.*\D)(?P<frame>\d{1,18})")
_COCO = {0: "person", 32: "sports ball"}
#: A model of a sport's own has a few classes. One with more is taken to be a stock model, with COCO's.
_MANY_CLASSES = 24


def is_label_file(table: Table) -> bool:
    """Where a table of boxes has a whole id, a label has a fraction."""
    first = next(table.rows(), None)
    numbers = [to_number(cell) for cell in first.cells[:5]] if first else []
    match numbers:
        case [float(kind), float(x), float(y), float(width), float(height)]:
            return kind.is_integer() and 0 < x < 1 and max(y, width, height) <= 1
    return False


def read(source: BoxSource) -> BoxFile:
    files = _frame_files(source)
    parts, places = [], []
    for path, number in files.items():
        lines, numbers = _labels(path)
        parts.append(np.column_stack([np.full(len(lines), number), numbers]))
        places += [f"line {line}" if path == source.path else f"{path.name}, line {line}" for line in lines]
        source.check_count(len(places), MOST_BOXES, "lines")
    table = np.concatenate(parts)
    frame, classes, centre, extent = table[:, 0], table[:, 1], table[:, 2:4], table[:, 4:6]
    confidence, ids = _confidence_and_id(source, table[:, 6], table[:, 7])
    rows = BoxRows(source, places.__getitem__, frame, ids, corners(np.hstack([centre - extent / 2, extent])))
    is_label = (classes % 1 == 0) & (np.abs(table[:, 2:6]).max(axis=1) <= LARGEST_FRACTION)
    rows.refuse(~is_label, lambda _: f"this is not an Ultralytics label. {_EXPECTED}")
    rows.check(f"its width or height is negative. {_EXPECTED}")

    roles, wanted = _roles(source, next(iter(files)), _usual_classes(ids, classes))
    first = _first_frame(rows, files)
    kept = BoxRows(source, rows.place, frame[wanted], ids[wanted], rows.box[wanted])
    tracks = kept.tracks(first, confidence[wanted], roles[wanted])
    return BoxFile(source.path, "ultralytics", tracks, size=source.size)


def _frame_files(source: BoxSource) -> dict[Path, int]:
    """Each file with the number that its name ends in. A run's folder stands for its labels/."""
    if not source.path.is_dir():
        source.warn("this is the label file of one frame. To read the whole video's, give its folder.")
        found = _NUMBERED.fullmatch(source.path.stem)
        return {source.path: int(found["frame"]) if found else source.first_frame or 0}
    folder = source.path / "labels" if (source.path / "labels").is_dir() else source.path
    paths = [path for path in sorted(folder.glob("[!.]*.[tT][xX][tT]")) if path.name not in CLASS_LISTS]
    named = {path: found for path in paths if (found := _NUMBERED.fullmatch(path.stem))}
    if not named:
        raise source.error(
            "this folder holds no Ultralytics labels, which are named like clip_1.txt. "
            "Give the folder that save_txt=True wrote, or one box file."
        )
    if len(videos := sorted({found["video"] for found in named.values()})) > 1:
        raise source.error(
            f"it holds the labels of {len(videos)} videos ({listed([f'{video}*.txt' for video in videos])}). "
            "Put those of one video in a folder of their own."
        )
    if others := [path.name for path in paths if path not in named]:
        source.warn(f"left out {listed(others)}, since a label file's name ends in its frame's number.")
    return {path: int(found["frame"]) for path, found in named.items()}


def _labels(path: Path) -> tuple[list[int], Array]:
    """The lines' numbers, and seven values for each. The last two may be NaN."""
    table = Table(read_contents(BoxSource(path)), path, error=BoxFileError)
    rows = list(table.rows())
    for row in rows:
        if not 5 <= len(row.cells) <= 7:
            raise table.error(
                f"it has {counted(len(row.cells), 'value')}. {_EXPECTED} Outlines, key points and rotated "
                "boxes are not read: track with a detection model. "
                "To read any other box file, give it and not its folder.",
                row.line,
            )
    numbers = table.numbers(rows, _COLUMNS)
    for index, place in np.argwhere(np.isnan(numbers[:, :5])).tolist():
        raise table.not_a_number(rows[index], _COLUMNS[place])
    return [row.line for row in rows], numbers


def _confidence_and_id(source: BoxSource, sixth: Array, seventh: Array) -> tuple[Array, Array]:
    """`save_conf` puts a confidence before the id, and a frame in which nothing is tracked has no ids."""
    has_confidence = ((sixth > 0) & (sixth < 1)).any() or not np.isnan(seventh).all()
    confidence, ids = (sixth, seventh) if has_confidence else (np.ones(len(sixth)), sixth)
    if len(ids) and np.isnan(ids).all():
        raise source.error(
            "these Ultralytics labels have no track ids, so they are detections, not tracks. "
            "Make them with `yolo track save_txt=True`, not with `yolo predict`."
        )
    return np.nan_to_num(confidence, nan=1.0), np.nan_to_num(ids, nan=UNTRACKED)


def _first_frame(rows: BoxRows, files: dict[Path, int]) -> int:
    """A video's frames count from 1. The labels of a folder of pictures have the pictures' own names."""
    source = rows.source
    if source.first_frame is None and 0 in files.values():  # It may be empty, and so have no row.
        return 0
    if source.first_frame is None and all(path.stem.endswith(f"_{frame}") for path, frame in files.items()):
        return 1
    return first_frame(rows, usually_one=True)


def _usual_classes(ids: Array, classes: Array) -> Array:
    """Each track's commonest class, since a detector changes its mind from frame to frame."""
    votes = Counter(zip(ids.tolist(), classes.tolist(), strict=True))
    usual = dict(pair for pair, _ in reversed(votes.most_common()))
    return np.where(ids == UNTRACKED, classes, [usual[track] for track in ids.tolist()])


def _roles(source: BoxSource, label_file: Path, classes: Array) -> tuple[Array, Array]:
    """Each box's role, and whether it is of a person or the ball at all."""
    wanted = np.ones(len(classes), bool)
    cure = "list the model's class names, one a line, in a classes.txt among the labels."
    if listing := nearby(label_file, CLASS_LISTS):
        names = class_names(listing, first=0)
    elif classes.max(initial=0) >= _MANY_CLASSES:
        names, wanted = _COCO, np.isin(classes, list(_COCO))
        if others := int((~wanted).sum()):
            kind = "is neither a person nor a ball" if others == 1 else "are neither people nor balls"
            source.warn(
                f"left out {counted(others, 'box', 'boxes')} that in COCO's classes {kind}. "
                f"If the model has other classes, {cure}"
            )
    else:
        if len(np.unique(classes)) > 1:
            source.warn(f"the classes have no names, so all count as players. To tell them apart, {cure}")
        return np.full(len(classes), Role.PLAYER), wanted
    return roles_of([names.get(kind, "") for kind in classes.tolist()], source.path), wanted
