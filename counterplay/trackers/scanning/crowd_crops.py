"""Detecting again, in an enlarged crop, where people touch. From afar a detector merges or misses them."""

import math
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from counterplay.core.arrays import Boxes, Size
from counterplay.core.boxes import areas, clipped, enclosing, grown, heights, intersections, iou, share_inside
from counterplay.trackers.detectors import Detections

#: People's height in the closer view, the most pixels for one such view, and the most views in a frame.
_CLOSE_HEIGHT = 130
_MOST_PIXELS = 580_000
_MOST_CROWDS = 4
_SURE = 0.8

#: Its bounds, and its people's usual height.
Crowd = tuple[Boxes, float]
#: A box of the picture to show the detector, and the scale.
Crop = tuple[Boxes, float]


def crop_of(crowd: Crowd, size: Size) -> Crop | None:
    """None if it lies outside the picture."""
    bounds, height = crowd
    # Rounded coarsely, so that a slight change in the video seldom changes the view.
    view = clipped(np.round((bounds + height * np.array([-0.8, -0.5, 0.8, 0.5])) / 32) * 32, size)
    if areas(view) <= 0:
        return None
    scale = min(_CLOSE_HEIGHT / height, math.sqrt(_MOST_PIXELS / areas(view)), 3)
    return view, 2 ** (round(3 * math.log2(scale)) / 3)


def find_crowds(found: Detections, earlier: Detections, fewest: int) -> list[Crowd]:
    """The largest groups, and places where somebody has gone missing since the `earlier` key frame."""
    now, before = (each.people.boxes[each.people.scores > 0.5] for each in (found, earlier))
    boxes, is_now = np.vstack([now, before]), np.arange(len(now) + len(before)) < len(now)
    reach = grown(boxes, 0.1, 0, 0)
    count, labels = connected_components(intersections(reach[:, None], reach) > 0)
    present, past = (np.bincount(labels[rows], minlength=count) for rows in (is_now, ~is_now))
    wanted = (np.maximum(present, past) >= fewest) | (past > present)
    groups = [boxes[labels == label] for label in np.flatnonzero(wanted)]
    return [
        (enclosing(group), float(np.median(heights(group))))
        for group in sorted(groups, key=lambda group: -areas(group).sum())[:_MOST_CROWDS]
    ]


def merge_crowd(crowd: Crowd, found: Detections, closer: Detections) -> Detections:
    """The enlarged crop takes over in the crowd, unless it is sure of fewer people."""
    region = crowd[0] + crowd[1] * np.array([-0.4, -0.25, 0.4, 0.25])
    old, new = ((share_inside(each.boxes, region) > 0.6) & ~each.is_ball for each in (found, closer))
    better = closer[new]
    if (better.scores > _SURE).sum() < (found.scores[old] > _SURE).sum():
        return found
    # Where the two crops agree on a person, the mean of their boxes is steadier than either.
    agreed = (iou(better.boxes[:, None], found.boxes) > 0.6) * found.scores * old
    weights = better.scores + agreed.sum(axis=1)
    boxes = (better.boxes * better.scores[:, None] + agreed @ found.boxes) / weights[:, None]
    return Detections.concatenate([found[~old], replace(better, boxes=boxes)])
