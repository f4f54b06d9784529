"""Starting the tracker from known boxes in frame 0, as the benchmark's protocol does."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from counterplay.core.arrays import Boxes, Size
from counterplay.core.boxes import areas, clipped, iou, share_inside
from counterplay.core.tracks import Role, Tracks
from counterplay.trackers.detectors import Detections
from counterplay.trackers.tracklet import Tracklet

#: A seed that the tracker let go is still the start of a track that begins this soon and this near.
_GRACE_SECONDS, _GRACE_IOU = 0.4, 0.2


@dataclass(frozen=True)
class Seeds:
    #: Corners as fractions of the picture.
    boxes: Boxes
    #: Whether they are all of frame 0's players, so that anyone else who stands apart there is none.
    complete: bool = True

    def insert(self, detections: dict[int, Detections], size: Size) -> dict[int, Detections]:
        """The detections, with the seeds in place of whatever frame 0 has on them."""
        seeds, first = self._pixels(size), detections[0]
        kept = first[~(share_inside(first.boxes[:, None], seeds).sum(axis=1) > 0.6)]
        return detections | {0: Detections.concatenate([kept, Detections(seeds, np.ones(len(seeds)))])}

    def start(self, track: Tracklet, size: Size) -> bool:
        return bool(track.frames[0] == 0 and (track.boxes[0] == self._pixels(size)).all(axis=1).any())

    def renumber(self, found: Tracks, fps: float) -> Tracks:
        """The players' tracks. Frame 0 holds just the seeds, and seed n begins track n + 1."""
        first_rows = found.sorted()[np.unique(found.sorted().id, return_index=True)[1]]
        early = first_rows[first_rows.frame <= _GRACE_SECONDS * fps]
        overlap = iou(self.boxes[:, None], early.box)
        numbers = {
            int(early.id[column]): int(row) + 1
            for row, column in zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
            if overlap[row, column] > _GRACE_IOU
        }
        in_the_open = (first_rows.frame == 0) & ~iou(first_rows.box[:, None], self.boxes).any(axis=1)
        bystanders = first_rows[in_the_open & first_rows.seen].ids if self.complete else []
        later = [player for player in found.players.ids if player not in [*numbers, *bystanders]]
        numbers |= {player: len(self.boxes) + rank for rank, player in enumerate(later, start=1)}
        rest = found[np.isin(found.id, list(numbers)) & (found.frame > 0)]
        rest = rest.replace(id=[numbers[old] for old in rest.id.tolist()], role=Role.PLAYER)
        return Tracks.concatenate([Tracks(0, np.arange(len(self.boxes)) + 1, self.boxes), rest]).sorted()

    def _pixels(self, size: Size) -> Boxes:
        boxes = clipped(self.boxes * np.tile(size, 2), size)
        return boxes[(areas(boxes) > 4) & (boxes[:, 2] > boxes[:, 0])]
