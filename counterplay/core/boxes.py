"""Geometry of corner boxes, in any unit. Every function broadcasts over leading axes."""

import numpy as np

from counterplay.core.arrays import Array, Boxes, Size

#: A box may hang out of the picture, but none in fractions reaches this far, and hardly one in pixels stays.
LARGEST_FRACTION = 4.0
#: A box this near the edge, in the picture's longer sides, may be cut by it.
_BORDER_SHARE = 0.004


def widths(boxes: Boxes) -> Array:
    return boxes[..., 2] - boxes[..., 0]


def heights(boxes: Boxes) -> Array:
    return boxes[..., 3] - boxes[..., 1]


def areas(boxes: Boxes) -> Array:
    return widths(boxes) * heights(boxes)


def middles(boxes: Boxes) -> Array:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def feet(boxes: Boxes) -> Array:
    """The middle of each bottom edge: where a standing person touches the ground."""
    return np.stack([(boxes[..., 0] + boxes[..., 2]) / 2, boxes[..., 3]], axis=-1)


def standing_at(points: Array, width: Array, height: Array) -> Boxes:
    """Boxes of the given size with their feet at `points`."""
    x, y = points[..., 0], points[..., 1]
    return np.stack([x - width / 2, y - height, x + width / 2, y], axis=-1)


def intersections(first: Boxes, second: Boxes) -> Array:
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])
    return np.maximum(sides[..., 0], 0) * np.maximum(sides[..., 1], 0)


def iou(first: Boxes, second: Boxes) -> Array:
    shared = intersections(first, second)
    union = areas(first) + areas(second) - shared
    return np.divide(shared, union, out=np.zeros(np.shape(union)), where=union > 0)


def share_inside(inner: Boxes, outer: Boxes) -> Array:
    """How much of `inner` lies in `outer`, from 0 to 1."""
    return intersections(inner, outer) / np.maximum(areas(inner), 1e-12)


def grown(boxes: Boxes, sides: float, above: float, below: float) -> Boxes:
    """Boxes with margins added, each margin a fraction of the box's height."""
    return boxes + heights(boxes)[..., None] * np.array([-sides, -above, sides, below])


def enclosing(boxes: Boxes) -> Boxes:
    """The smallest box that holds all the boxes of (n, 4)."""
    return np.hstack([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def clipped(boxes: Boxes, size: Size) -> Boxes:
    return np.clip(boxes, 0, np.tile(size, 2))


def at_border(boxes: Boxes, size: Size) -> Array:
    """Whether the picture's edge may be cutting each pixel box."""
    margin = _BORDER_SHARE * max(size)
    return (boxes[..., :2] < margin).any(axis=-1) | (boxes[..., 2:] > np.array(size) - margin).any(axis=-1)


def window(box: Boxes, size: Size) -> tuple[slice, slice]:
    """The rows and columns that one pixel box covers in a picture; empty if it lies outside."""
    (left, top, right, bottom), (width, height) = map(round, box.tolist()), size
    left, top = min(max(left, 0), width), min(max(top, 0), height)
    return slice(top, max(top, min(bottom, height))), slice(left, max(left, min(right, width)))
