"""Last-frame mIoU, by the rules of SVI-Bench task T8: do the target players end where they were asked to?"""

from collections.abc import Sequence

import numpy as np

from counterplay.core.arrays import Array, Boxes
from counterplay.core.box_tables import BoxTable
from counterplay.core.boxes import heights, iou, widths
from counterplay.core.tracks import Tracks
from counterplay.io.svi.captions import Target
from counterplay.metrics.indexing import IndexedBoxes
from counterplay.metrics.pairing import PAIRING_IOU, Protocol, greedy, joined, optimal

#: The last frame of the benchmark's clips.
LAST_FRAME = 80


def match_targets(
    targets: Sequence[Target], predicted: Tracks, protocol: Protocol, last_frame: int = LAST_FRAME
) -> list[Boxes | None]:
    """For each target the predicted box in the last frame that it is scored on, or None."""
    _, matched = last_frame_mious([targets], BoxTable.of(predicted), protocol, np.array([last_frame]))
    return [None if np.isnan(box).any() else box for box in matched]


@np.errstate(invalid="ignore", over="ignore")  # The published reader lets NaN through, which matches nothing.
def last_frame_mious(
    targets: Sequence[Sequence[Target]], predicted: BoxTable, protocol: Protocol, last_frames: Array
) -> tuple[dict[str, Array], Boxes]:
    """The benchmark's CSV columns; and for each target, clip after clip, the box that it is scored on or NaN.

    `targets`, `last_frames` and the columns have one entry for each clip.
    """
    clip = np.repeat(np.arange(predicted.clips), [len(each) for each in targets])
    boxes = np.array([(target.start, target.end) for each in targets for target in each]).reshape(-1, 2, 4)
    start, end = boxes[:, 0], boxes[:, 1]
    scored = (widths(end) > 0) & (heights(end) > 0)
    is_last = predicted.frame == last_frames[predicted.clip]

    matched = np.full((len(clip), 4), np.nan)
    if protocol == "official":
        matched[scored] = _nearest_at_the_end(clip[scored], end[scored], predicted.where(is_last))
    else:
        # Targets in the order of their boxes, so that the list's order breaks no tie.
        order = np.lexsort((*end.T, *start.T, clip))
        order = order[scored[order]]
        matched[order] = _followed_from_the_start(clip[order], start[order], predicted, is_last)

    found = ~np.isnan(matched[:, 0])
    counts = np.bincount(clip[scored], minlength=predicted.clips)
    overlaps = np.bincount(clip[found], iou(end[found], matched[found]), minlength=predicted.clips)
    columns = {
        "last_frame_miou": overlaps / counts.clip(min=1),
        "num_gt_players": counts,
        "num_matched": np.bincount(clip[found], minlength=predicted.clips),
    }
    return columns, matched


def _nearest_at_the_end(clip: Array, end: Boxes, finishers: BoxTable) -> Boxes:
    """Each target in turn takes the free box that overlaps it most; of equals, the earlier line."""
    target, row, overlap = _close(clip, end, finishers.clip, finishers.box)
    offers = np.lexsort((row, -overlap, target))
    taken = offers[greedy(target[offers], row[offers])]
    matched = np.full((len(clip), 4), np.nan)
    matched[target[taken]] = finishers.box[row[taken]]
    return matched


def _followed_from_the_start(clip: Array, start: Boxes, predicted: BoxTable, is_last: Array) -> Boxes:
    """Targets get the tracks in their start boxes, with the greatest total IoU, and go where those go."""
    wanted = is_last | (predicted.frame == 0)
    ends, is_last = predicted.where(wanted), is_last[wanted]
    # The moments are 0 for the start and 1 for the end, or 2 where a clip's one frame is both.
    side = IndexedBoxes.of(ends, is_last * np.where(ends.frame == 0, 2, 1)).by_content(np.arange(3))
    starters, finishers = np.flatnonzero(side.moment != 1), side.moment > 0
    target, row, overlap = _close(clip, start, side.track_clip[side.track[starters]], side.box[starters])
    track = optimal(clip, side.track_clip, target, side.track[starters[row]], overlap)
    last_boxes = np.full((len(side.track_id) + 1, 4), np.nan)  # The extra row is that of track -1.
    last_boxes[side.track[finishers]] = side.box[finishers]
    return last_boxes[track]


def _close(clip: Array, boxes: Boxes, found_clip: Array, found: Boxes) -> tuple[Array, Array, Array]:
    """The target, the found box and the IoU of each pair that overlaps enough."""
    target, row = joined(clip, found_clip)
    overlap = iou(boxes[target], found[row])
    close = overlap >= PAIRING_IOU
    return target[close], row[close], overlap[close]
