"""Box files as SVI-Bench's own scorer reads them."""

import io
from pathlib import Path

import numpy as np

from counterplay.core.box_tables import BoxTable
from counterplay.core.errors import BoxFileError
from counterplay.core.tracks import Tracks
from counterplay.io.inputs import read_bytes, why_unread

_EXPECTED = (
    "The official protocol reads only lines of frame,id,x1,y1,x2,y2, with no header and with frame and id "
    "as whole numbers. `convert_boxes()` writes them."
)


def read_published(path: Path) -> BoxTable:
    """Every line of six fields or more, in the file's order. Repeats, inverted boxes and NaN are kept."""
    try:
        lines = io.StringIO(read_bytes(path).decode(), newline=None).read().split("\n")
    except OSError as error:
        cause = why_unread(error, "Split it, as into one file for each half or play")
        raise BoxFileError(f"Cannot read {path}: {cause}.") from error
    except UnicodeDecodeError:
        raise BoxFileError(f"{path} is not UTF-8 text. {_EXPECTED}") from None
    keys, corners = [], []
    for number, line in enumerate(lines, start=1):
        fields = line.strip().split(",")
        if len(fields) >= 6:
            try:
                keys.append((np.int64(int(fields[0])), np.int64(int(fields[1]))))
                corners.append([float(field) for field in fields[2:6]])
            except (ValueError, OverflowError):
                problem = f"{line[:60]!r} is not a box. {_EXPECTED}"
                raise BoxFileError(f"{path}, line {number}: {problem}") from None
    frame, ids = np.array(keys, np.int64).reshape(-1, 2).T
    return BoxTable(1, np.zeros(len(keys), np.int64), frame, ids, np.array(corners).reshape(-1, 4))


def published_tracks(path: Path) -> Tracks:
    """As its generator reads them: of the lines for one frame and id, the last counts."""
    last_first = read_published(path).tracks()[::-1]
    return last_first[np.unique([last_first.frame, last_first.id], axis=1, return_index=True)[1]]
