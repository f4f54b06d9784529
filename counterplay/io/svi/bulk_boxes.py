"""Reading many box files at once.

A clean file is one that every reader understands alike: the benchmark's format in plain numbers, starting in
frame 0, each id once in a frame, no box inverted or far outside the picture. A batch's clean files are parsed
as one text. Any other file goes to the caller's reader, whose rules decide.
"""

import io
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.box_tables import BoxTable
from counterplay.core.errors import BoxFileError
from counterplay.core.limits import LAST_FRAME, MIB
from counterplay.io.inputs import read_bytes

#: Frame, id, four corners and the confidence, which is only checked.
_TYPES = ["int64"] * 2 + ["float64"] * 5
#: The frame number of the line that is put between two files.
_DIVIDER = -999
_BITS = 24
#: Bytes. A batch's files are all in memory at once. One this small also keeps within the limits on rows.
_LARGEST = MIB


def read_many(
    paths: Sequence[Path | None], read_one: Callable[[Path], BoxTable], *, in_bulk: bool = True
) -> tuple[BoxTable, dict[int, BoxFileError]]:
    """One clip for each path, and the errors by clip. A clip with an error or no path has no rows."""
    texts = {clip: text for clip, path in enumerate(paths) if in_bulk and path and (text := _text(path))}
    parts, done = [], np.zeros(len(paths), bool)
    for table in _plain_tables(texts, len(paths)):
        clean = _is_clean(table)
        parts.append(table.where(clean[table.clip]))
        done |= clean
    errors = {}
    for clip, path in enumerate(paths):
        if path and not done[clip]:
            try:
                table = read_one(path)
                parts.append(replace(table, clip=table.clip + clip))
            except BoxFileError as error:
                errors[clip] = error
    return BoxTable.merge(len(paths), parts), errors


def _text(path: Path) -> bytes:
    try:
        return read_bytes(path, _LARGEST)
    except OSError:
        return b""  # The caller's reader names the cause, or takes the large file alone.


def _plain_tables(texts: Mapping[int, bytes], clips: int) -> Iterator[BoxTable]:
    if texts and (table := _parse(texts, clips)) is not None:
        yield table
    elif len(texts) > 1:  # One odd file does not cost the others their speed.
        for clip, text in texts.items():
            yield from _plain_tables({clip: text}, clips)


def _parse(texts: Mapping[int, bytes], clips: int) -> BoxTable | None:
    """None unless every line is a box in plain numbers, and has as many as the first."""
    commas = next(iter(texts.values())).partition(b"\n")[0].count(b",")
    if commas < 5 or not all(map(_is_plain, texts.values())):
        return None
    joined = (b"\n%d%s\n" % (_DIVIDER, b",0" * commas)).join(texts.values())
    # The later columns are read too, so that each line's length is checked.
    types = [*_TYPES, *["S1"] * commas][: commas + 1]
    try:
        with warnings.catch_warnings(action="error"):  # an older NumPy only warns of a frame such as 3.0
            table = np.loadtxt(io.BytesIO(joined), ",".join(types), delimiter=",", comments=None, ndmin=1)
    except (ValueError, Warning):
        return None
    columns = [table[name] for name in (table.dtype.names or ())[: len(_TYPES)]]
    is_box = columns[0] != _DIVIDER
    dividers = np.flatnonzero(~is_box)
    if len(dividers) != len(texts) - 1 or not np.isfinite(columns[-1]).all():
        return None
    lines = np.diff(dividers, prepend=-1, append=len(is_box)) - 1
    frame, ids, *corners = (column[is_box] for column in columns[:6])
    return BoxTable(clips, np.repeat(list(texts), lines), frame, ids, np.array(corners).T)


def _is_plain(text: bytes) -> bool:
    """Whether there is no letter but an exponent's, and no sign that some reader takes for a separator."""
    codes = np.frombuffer(text, np.uint8)
    has_letters = codes.max() > ord("9") and (codes[codes > ord("9")] != ord("e")).any()
    return not has_letters and not any(sign in text for sign in b' \t"\0\v\f\x1c\x1d\x1e\x1f')


def _is_clean(table: BoxTable) -> Array:
    """For each clip, whether the readers agree on all its rows."""
    x1, y1, x2, y2 = table.box.T
    regular = (x1 > -2) & (x1 <= x2) & (x2 < 2) & (y1 > -2) & (y1 <= y2) & (y2 < 2)
    # Small enough that a clip, a frame and an id fit in one number.
    regular &= (table.frame >= 0) & (table.frame <= LAST_FRAME) & (table.id >> _BITS == 0)
    clean = table.any(table.frame == 0) & ~table.any(~regular)
    table = table.where(regular)
    keys = np.sort((table.clip << _BITS | table.frame) << _BITS | table.id, kind="stable")
    clean[keys[1:][keys[1:] == keys[:-1]] >> 2 * _BITS] = False
    return clean
