"""Painting people out without breaking the ground's markings, which a plate has slightly out of place."""

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask
from counterplay.core.boxes import grown, window
from counterplay.core.pictures import (
    boxes_mask,
    dilated,
    grey,
    joined_to,
    largest_channel,
    opened,
    regions,
    size_of,
)
from counterplay.trackers.matting.foreground import STRONG, PlateComparison, shading

#: A line is narrower than this many pixels, and differs from both its sides by this much out of 255.
_WIDEST, _CONTRAST = 9, 14
#: Pixels round a hole that show which lines run into it.
_MARGIN = 8


def painted_out(seen: PlateComparison, removed: Mask, bodies: Mask, boxes: Boxes, on_surface: Mask) -> Image:
    """The frame with the empty scene in place of what is `removed`.

    A line that only lies in someone's shadow is the frame's own, with the light given back.
    """
    size, background = size_of(removed), seen.frame.copy()
    cv2.copyTo(seen.empty, removed.view(np.uint8), background)
    in_the_open = on_surface & ~boxes_mask(grown(boxes, 0.03, 0.03, 0.03), size)
    for left, top, width, height, _ in regions(removed)[1][1:]:
        place = window(
            np.array([left, top, left + width, top + height]) + _MARGIN * np.array([-1, -1, 1, 1]), size
        )
        frame, empty, hole = seen.frame[place], seen.empty[place], removed[place]
        ground = ~dilated(bodies[place], 3) & ~dilated(_things(frame, empty, seen.surplus[place]), 2)
        usable = ground & in_the_open[place]
        # In the frame a sock is a ridge too, but ends inside the hole; and so is a shadow, far from any line.
        light, dark = (
            joined_to(_ridges(empty, each), ~hole) for each in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT)
        )
        lines = light | dark | joined_to(_ridges(frame, cv2.MORPH_TOPHAT) & usable, ~hole)
        lines |= _ridges(frame, cv2.MORPH_BLACKHAT) & dilated(dark, 3)
        if (lines := dilated(lines, 1) & hole & usable).any():
            weights, side = ground.astype(np.float32), (_WIDEST, _WIDEST)
            lost = cv2.blur(cv2.subtract(empty, frame, dtype=cv2.CV_32F) * weights[..., None], side)
            gain = lost[lines] / cv2.blur(weights, side)[lines, None]
            background[place][lines] = np.clip(frame[lines] + gain + 0.5, 0, 255)
    return background


def _things(frame: Image, empty: Image, surplus: Array) -> Mask:
    """What is neither shade nor a line out of place, being too broad or too dark: a stray limb."""
    light, same_hue = shading(frame, empty)
    darkest = cv2.erode(empty, np.ones((_WIDEST, _WIDEST), np.uint8))
    odd = (surplus > STRONG) & ~(same_hue & (light < 1))
    return opened(odd, 2) | (odd & (largest_channel(cv2.subtract(darkest, frame)) > STRONG))


def _ridges(picture: Image, operation: int) -> Mask:
    return cv2.morphologyEx(grey(picture), operation, np.ones((_WIDEST, _WIDEST), np.uint8)) > _CONTRAST
