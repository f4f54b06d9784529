"""The detections of one person, as the tracker's stages pass them on."""

from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array, Boxes

#: The `clarity` over which a person stands in the open.
CLEAR = 0.8


@dataclass(frozen=True, eq=False)
class Tracklet:
    """Parallel arrays in order of frame, with boxes in pixels."""

    frames: Array
    boxes: Boxes
    scores: Array
    #: Kit histograms; no columns where there are only boxes.
    kits: Array
    #: From 1 where the person stands alone to near 0 where others cover them.
    clarity: Array
    #: From 1 down to near 0 where a surer box in the same kit lies on this one, which may be its double.
    novelty: Array

    @classmethod
    def concatenate(cls, parts: list["Tracklet"]) -> "Tracklet":
        return cls(*(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])))

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, rows: Array | slice | list[int]) -> "Tracklet":
        return Tracklet(*(column[rows] for column in vars(self).values()))

    def boxes_at(self, frames: Array) -> Boxes:
        return np.column_stack([np.interp(frames, self.frames, side) for side in self.boxes.T])

    @property
    def kit(self) -> Array:
        return self.kit_weights @ self.kits / self.kit_weights.sum()

    @property
    def kit_weights(self) -> Array:
        return self.clarity * self.scores + 1e-6
