"""The boxes of many clips in one table, so that one NumPy call serves them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from counterplay.core.arrays import Array, Boxes
from counterplay.core.tracks import Tracks


@dataclass(frozen=True, eq=False)
class BoxTable:
    """One row for each box. A clip's rows keep their file's order, and nothing about them is checked."""

    #: How many clips there are. `clip` counts them from 0, and one may have no row.
    clips: int
    clip: Array
    frame: Array
    id: Array
    #: Stored column by column, which makes the arithmetic several times faster.
    box: Boxes

    @classmethod
    def of(cls, tracks: Tracks) -> "BoxTable":
        return cls(1, np.zeros(len(tracks), np.int64), tracks.frame, tracks.id, tracks.box)

    @classmethod
    def merge(cls, clips: int, parts: Sequence["BoxTable"]) -> "BoxTable":
        """The rows of all parts, whose clips are already numbered as the whole's."""
        if len(parts) == 1:
            return replace(parts[0], clips=clips)
        parts = [cls.of(Tracks([], [], [])), *parts]
        clip, frame, ids = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("clip", "frame", "id")
        )
        return cls(clips, clip, frame, ids, np.concatenate([part.box.T for part in parts], axis=1).T)

    def __len__(self) -> int:
        return len(self.clip)

    def where(self, wanted: Array) -> "BoxTable":
        return self if wanted.all() else self.take(np.flatnonzero(wanted))

    def take(self, rows: Array) -> "BoxTable":
        clip, frame, ids = self.clip[rows], self.frame[rows], self.id[rows]
        return BoxTable(self.clips, clip, frame, ids, boxes_at(self.box, rows))

    def any(self, rows: Array) -> Array:
        """For each clip, whether it has one of these rows."""
        return np.bincount(self.clip[rows], minlength=self.clips) > 0

    def tracks(self) -> Tracks:
        """The rows of a table of one clip, less those that `Tracks` cannot hold."""
        finite = self.where(np.all(np.isfinite(self.box), axis=1))
        return Tracks(finite.frame, finite.id, np.ascontiguousarray(finite.box))


def boxes_at(boxes: Boxes, rows: Array) -> Boxes:
    """`boxes[rows]`, stored column by column."""
    return boxes.T.take(rows, axis=1).T


def numbered(clip: Array, value: Array) -> tuple[Array, Array, Array]:
    """Number the distinct (clip, value) pairs in rising order, without a sort where values are small.

    Returns each row's number, then each number's clip and value.
    """
    if len(value) and value.min() >= 0 and value.max() < 4096:
        values, rank = np.arange(value.max() + 1), value
    else:
        values, rank = np.unique(value, return_inverse=True)
    key = clip * len(values) + rank
    taken = np.bincount(key) > 0
    clips, ranks = np.divmod(np.flatnonzero(taken), max(len(values), 1))
    return (np.cumsum(taken) - 1)[key], clips, values[ranks]
