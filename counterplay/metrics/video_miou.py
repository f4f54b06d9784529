"""Video mIoU, by the rules of SVI-Bench task T7: how closely predicted tracks follow the reference.

The work is done on many clips at once; the functions on `Tracks` are that work on one clip. A pairing is an
array `partner`: for each predicted track its reference track, or -1.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.box_tables import BoxTable, boxes_at, numbered
from counterplay.core.boxes import areas, intersections, iou
from counterplay.core.tracks import Tracks
from counterplay.metrics.indexing import BoxIndex
from counterplay.metrics.pairing import PAIRING_IOU, greedy, joined, optimal

#: The length of the benchmark's clips.
FRAMES = 81


@dataclass(frozen=True)
class VideoMiou:
    """An item is two paired boxes in one frame, or any other box alone, which intersects nothing.

    Attributes:
        holistic: The headline: all items' intersections over all items' unions.
        frame_average: The mean over frames of the mean IoU of the frame's items.
        pairs: Reference id to predicted id. If it is empty, the benchmark counts the clip as failed.
        items: The number of items.
        frames: The number of frames that have a box on either side.

    Example:
        `video_miou(asked, found).holistic`
    """

    holistic: float
    frame_average: float
    pairs: dict[int, int]
    items: int
    frames: int


@dataclass(frozen=True, eq=False)
class VideoMious:
    """The scores of many clips."""

    index: BoxIndex
    partner: Array
    #: By the benchmark's CSV columns, each with one value for each clip.
    columns: dict[str, Array]
    #: For each of the index's moments, the mean IoU of its items.
    frame_iou: Array


def video_miou(
    reference: Tracks, predicted: Tracks, *, first_frame_only: bool = True, frame_limit: int | None = FRAMES
) -> VideoMiou:
    """Score predicted tracks by SVI-Bench's published Video mIoU.

    Args:
        reference: The boxes that were asked for. Each track is paired in the frame in which it enters.
        predicted: The boxes that were found.
        first_frame_only: Drop reference tracks that are absent from frame 0. A correctly predicted
            latecomer then counts against the prediction, as in the benchmark.
        frame_limit: Only frames below this count. None is no limit.

    Returns:
        The scores, from 0 to 1.

    Example:
        ```python
        video_miou(read_boxes("asked.txt"), read_boxes("found.txt")).holistic
        ```
    """
    tables = BoxTable.of(reference), BoxTable.of(predicted)
    scores = official_video_mious(*tables, first_frame_only=first_frame_only, frame_limit=frame_limit)
    value = {name: column.item() for name, column in scores.columns.items()}
    return VideoMiou(
        holistic=value["holistic_video_miou"],
        frame_average=value["avg_frame_miou"],
        pairs=_ids(scores.index, scores.partner),
        items=value["total_pairs"],
        frames=value["num_frames"],
    )


def pair_whole_tracks(reference: Tracks, predicted: Tracks) -> dict[int, int]:
    """The strict pairing, reference id to predicted id: one to one, with the greatest total intersection."""
    scores = strict_video_mious(BoxTable.of(reference), BoxTable.of(predicted))
    return _ids(scores.index, scores.partner)


def paired_miou(reference: Tracks, predicted: Tracks, pairs: Mapping[int, int]) -> float:
    """The holistic score of just the rows given, under a pairing of reference id to predicted id."""
    return float(_under(pairs, reference, predicted).columns["holistic_video_miou"][0])


def iou_by_frame(reference: Tracks, predicted: Tracks, pairs: Mapping[int, int]) -> list[float | None]:
    """The mean IoU of each frame's items, up to the last frame that has one. None where there is none."""
    scores = _under(pairs, reference, predicted)
    measured = dict(zip(scores.index.frame.tolist(), scores.frame_iou.tolist(), strict=True))
    return [measured.get(frame) for frame in range(max(measured, default=-1) + 1)]


def _under(pairs: Mapping[int, int], reference: Tracks, predicted: Tracks) -> VideoMious:
    index = BoxIndex.of(BoxTable.of(reference), BoxTable.of(predicted))
    followed = {pairs.get(each): track for track, each in enumerate(index.reference.track_id.tolist())}
    partner = np.array([followed.get(each, -1) for each in index.predicted.track_id.tolist()], np.intp)
    return _score(index, partner)


# The published reader lets NaN and infinity through. Their unions are not positive, so they score 0.
@np.errstate(invalid="ignore", over="ignore")
def official_video_mious(
    reference: BoxTable,
    predicted: BoxTable,
    *,
    first_frame_only: bool = True,
    frame_limit: int | None = FRAMES,
) -> VideoMious:
    if frame_limit is not None:
        reference, predicted = (table.where(table.frame < frame_limit) for table in (reference, predicted))
    if first_frame_only:
        track, _, ids = numbered(reference.clip, reference.id)
        reference = reference.where(np.bincount(track[reference.frame == 0], minlength=len(ids))[track] > 0)
    index = BoxIndex.of(reference, predicted)
    return _score(index, _pair_on_entry(index))


def strict_video_mious(reference: BoxTable, predicted: BoxTable) -> VideoMious:
    """Score every row given. A box without area covers nothing, so it is neither a hit nor a miss."""
    index = BoxIndex.of(*(table.where(areas(table.box) > 0) for table in (reference, predicted))).by_content()
    return _score(index, _pair_by_intersection(index))


def _pair_on_entry(index: BoxIndex) -> Array:
    """As published, lines are paired rather than tracks: both lines of a repeated id are candidates."""
    asked, found = index.reference, index.predicted
    entry = np.full(len(asked.track_id), len(index.frame))
    np.minimum.at(entry, asked.track, asked.moment)
    entering = np.flatnonzero(asked.moment == entry[asked.track])
    chosen, found_rows = joined(asked.moment[entering], found.moment)
    asked_rows = entering[chosen]
    overlap = iou(boxes_at(asked.box, asked_rows), boxes_at(found.box, found_rows))
    close = np.flatnonzero(overlap >= PAIRING_IOU)
    # Ties go to the later predicted row, then to the later reference row.
    offers = close[np.lexsort((-asked_rows[close], -found_rows[close], -overlap[close]))]
    asked_rows, found_rows = asked_rows[offers], found_rows[offers]

    partner = np.full(len(found.track_id), -1)
    frames = index.frame[asked.moment[asked_rows]]
    for frame in np.unique(frames):
        free = np.flatnonzero((frames == frame) & (partner[found.track[found_rows]] < 0))
        taken = free[greedy(asked_rows[free], found_rows[free])]
        partner[found.track[found_rows[taken]]] = asked.track[asked_rows[taken]]
    return partner


def _pair_by_intersection(index: BoxIndex) -> Array:
    asked, found = index.reference, index.predicted
    found_rows, asked_rows = joined(found.moment, asked.moment)
    # Most players stand nowhere near each other, which two columns show.
    (asked_left, _, asked_right, _), (found_left, _, found_right, _) = asked.box.T, found.box.T
    near = np.flatnonzero(
        (asked_left[asked_rows] < found_right[found_rows])
        & (found_left[found_rows] < asked_right[asked_rows])
    )
    found_rows, asked_rows = found_rows[near], asked_rows[near]
    shared = intersections(boxes_at(asked.box, asked_rows), boxes_at(found.box, found_rows))
    return optimal(
        found.track_clip, asked.track_clip, found.track[found_rows], asked.track[asked_rows], shared
    )


def _score(index: BoxIndex, partner: Array) -> VideoMious:
    asked, found = index.reference.sorted(), index.predicted.sorted()
    keys = np.append(asked.key(asked.moment, asked.track), np.iinfo(np.int64).max)
    wanted = asked.key(found.moment, partner[found.track])
    places = np.searchsorted(keys, wanted)
    hits = np.flatnonzero((keys[places] == wanted) & (partner[found.track] >= 0))
    partners = places[hits]

    # Each predicted box is an item, with its partner if it has one.
    shared, union, asked_area = np.zeros(len(found.track)), areas(found.box), areas(asked.box)
    shared[hits] = intersections(boxes_at(asked.box, partners), boxes_at(found.box, hits))
    union[hits] = union[hits] + asked_area[partners] - shared[hits]
    # So is each reference box left alone: twice, if a repeated line won its track two followers.
    followers = np.bincount(partner[partner >= 0], minlength=len(asked.track_id)).clip(min=1)
    alone = np.repeat(
        np.arange(len(asked.track)),
        followers[asked.track] - np.bincount(partners, minlength=len(asked.track)),
    )

    def by_moment(moment: Array, values: Array | None = None) -> Array:
        return np.bincount(moment, values, minlength=len(index.frame))

    def by_clip(values: Array | None = None) -> Array:
        return np.bincount(index.clip, values, minlength=index.clips)

    items = by_moment(found.moment) + by_moment(asked.moment[alone])
    unions = by_moment(found.moment, union) + by_moment(asked.moment[alone], asked_area[alone])
    frame_iou = by_moment(found.moment, _ratio(shared, union)) / items
    columns = {
        "holistic_video_miou": _ratio(by_clip(by_moment(found.moment, shared)), by_clip(unions)),
        "avg_frame_miou": _ratio(by_clip(frame_iou), by_clip()),
        "total_pairs": by_clip(items).astype(np.int64),
        "num_frames": by_clip(),
        "num_tracks_matched": np.bincount(found.track_clip[partner >= 0], minlength=index.clips),
    }
    return VideoMious(index, partner, columns, frame_iou)


def _ids(index: BoxIndex, partner: Array) -> dict[int, int]:
    asked, found = index.reference.track_id[partner[partner >= 0]], index.predicted.track_id[partner >= 0]
    return dict(sorted(zip(asked.tolist(), found.tolist(), strict=True)))


def _ratio(part: Array, whole: Array) -> Array:
    return np.divide(part, whole, out=np.zeros(len(whole)), where=whole > 0)
