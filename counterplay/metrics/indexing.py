"""The reference and the prediction of many clips, with their frames and tracks numbered from 0."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from counterplay.core.arrays import Array, Boxes
from counterplay.core.box_tables import BoxTable, boxes_at, numbered


@dataclass(frozen=True, eq=False)
class IndexedBoxes:
    #: For each row: its moment, its track and its box.
    moment: Array
    track: Array
    box: Boxes
    #: For each track: its clip, which rises, and its id there.
    track_clip: Array
    track_id: Array

    @classmethod
    def of(cls, table: BoxTable, moment: Array) -> Self:
        track, track_clip, track_id = numbered(table.clip, table.id)
        return cls(moment, track, table.box, track_clip, track_id)

    def key(self, moment: Array, track: Array) -> Array:
        """One number for a moment and one of this side's tracks. It rises with the rows, once sorted."""
        return moment * len(self.track_id) + track

    def sorted(self) -> Self:
        """Rows by moment, then track. Of a track's repeats in one moment, the last is kept."""
        keys = self.key(self.moment, self.track)
        if (keys[1:] > keys[:-1]).all():
            return self
        order = np.argsort(keys, kind="stable")
        rows = order[np.diff(keys[order], append=-1) != 0]
        return replace(self, moment=self.moment[rows], track=self.track[rows], box=boxes_at(self.box, rows))

    def by_content(self, frame: Array) -> Self:
        """Sorted, with tracks numbered by a hash of their boxes, so that no id or line breaks a tie."""
        mixed = frame[self.moment].astype(np.uint64)
        for corner in self.box.T:
            mixed = (mixed ^ (corner + 0.0).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)  # -0.0 is 0.0
            mixed ^= mixed >> np.uint64(32)
        hashes = np.zeros(len(self.track_id), np.uint64)
        np.add.at(hashes, self.track, mixed)
        order = np.lexsort((hashes, self.track_clip))
        return replace(self, track=np.argsort(order)[self.track], track_id=self.track_id[order]).sorted()


@dataclass(frozen=True, eq=False)
class BoxIndex:
    """A moment is one frame of one clip in which either side has a box."""

    clips: int
    #: For each moment: its clip and its frame.
    clip: Array
    frame: Array
    reference: IndexedBoxes
    predicted: IndexedBoxes

    @classmethod
    def of(cls, reference: BoxTable, predicted: BoxTable) -> Self:
        moment, clip, frame = numbered(
            np.concatenate([reference.clip, predicted.clip]),
            np.concatenate([reference.frame, predicted.frame]),
        )
        sides = (
            IndexedBoxes.of(reference, moment[: len(reference)]),
            IndexedBoxes.of(predicted, moment[len(reference) :]),
        )
        return cls(reference.clips, clip, frame, *sides)

    def by_content(self) -> Self:
        reference, predicted = self.reference.by_content(self.frame), self.predicted.by_content(self.frame)
        return replace(self, reference=reference, predicted=predicted)
