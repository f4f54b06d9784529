"""How dark the players' shadows are, and where a low sun throws them."""

from collections.abc import Iterable

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes
from counterplay.core.boxes import feet, grown, heights
from counterplay.core.pictures import bounds, boxes_mask, closed, joined_to, pixels_of, size_of
from counterplay.trackers.matting.foreground import FAINT, PlateComparison, shading, shading_at

#: The ground round someone's feet is sampled this far, in body heights, with this many cells to a height.
_REACH = np.array([4.0, 0.8])
_CELLS = 20
#: Shadows shorter than this, in body heights, lie within the usual margins round a box.
_LONG = 0.7


def find_long_shadow(samples: Iterable[tuple[PlateComparison, Boxes]]) -> Boxes | None:
    """The box that holds a shadow, measured from the feet in body heights. None if shadows are short."""
    size = (2 * _REACH * _CELLS).astype(int).tolist()
    darkness, views = np.zeros(size[::-1]), np.zeros(size[::-1])
    for seen, boxes in samples:
        clear = (~boxes_mask(grown(boxes, 0.02, 0.02, -0.1), size_of(seen.frame))).view(np.uint8)
        for foot, height in zip(feet(boxes), heights(boxes), strict=True):
            around = np.column_stack([np.eye(2) * height / _CELLS, foot - _REACH * height])
            frame, empty, usable = (
                cv2.warpAffine(layer, around, size, flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)
                for layer in (seen.frame, seen.empty, clear)
            )
            # A shadow that keeps to one strip of ground is in the plate too, but shows as a dark streak.
            lit = cv2.max(empty, cv2.morphologyEx(frame, cv2.MORPH_CLOSE, np.ones((7, 1), np.uint8)))
            light, same_hue = shading(frame, lit)
            darkness += usable * (same_hue & (light < 0.9))
            views += usable
    shares = cv2.blur(darkness, (5, 1)) / (cv2.blur(views, (5, 1)) + 1)
    often_dark = closed(shares > np.median(shares[views > 0]) + 0.3, 2) if views.any() else views > 0
    centre = _REACH * _CELLS
    at_feet = boxes_mask(np.hstack([centre - 0.3 * _CELLS, centre + 0.3 * _CELLS])[None], size)
    shadow = joined_to(often_dark, at_feet)
    # Much less shade on one side than on the other is the scenery's, which they have run through.
    middle, near = round(centre[0]), round(0.3 * _CELLS)
    sides = np.s_[:, : middle - near], np.s_[:, middle + near :]
    masses = [shares[side][shadow[side]].sum() for side in sides]
    if min(masses) < 0.6 * max(masses):
        shadow[sides[int(np.argmin(masses))]] = False
    extent = (bounds(shadow) - np.tile(centre, 2)) / _CELLS
    if not shadow.any() or np.abs(extent[[0, 2]]).max() < _LONG:
        return None
    # Its far end is faint, and partly in the plate that it was measured against.
    return extent * [1.7, 1, 1.7, 1] + [0, -0.04, 0, 0.04]


def deepest_shade(samples: Iterable[tuple[PlateComparison, Boxes]]) -> float:
    """The share of the light left in the darkest shadows at people's feet. Anything darker is a thing."""
    shades = [np.full(20, 0.8, np.float32)]
    for seen, boxes in samples:
        size = size_of(seen.frame)
        beside = boxes_mask(grown(boxes, 0.5, -0.75, 0.15), size) & ~boxes_mask(
            grown(boxes, 0.03, 0, 0.03), size
        )
        if (beside := beside & (seen.surplus > 2 * FAINT)).any():
            light, same_hue = shading_at(seen, *pixels_of(beside))
            shades.append(light[same_hue & (light < 0.95)])
    return float(np.percentile(np.concatenate(shades), 12)) - 0.06


def shadow_boxes(boxes: Boxes, shadow: Boxes | None) -> Array:
    """Each person's shadow in pixels; none if shadows are short."""
    return boxes[:0] if shadow is None else np.tile(feet(boxes), 2) + heights(boxes)[:, None] * shadow
