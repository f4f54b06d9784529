"""Comparing a frame with the empty scene."""

from functools import lru_cache

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask
from counterplay.core.boxes import grown, heights
from counterplay.core.pictures import (
    boxes_mask,
    dilated,
    grey,
    largest_channel,
    regions,
    shrunk,
    size_of,
    spread,
)
from counterplay.trackers.scenery.registration import unexplained

#: Differences out of 255: the least that shows as a shadow, and the least that is surely a thing.
FAINT = 5
STRONG = 24
#: A painted line's greatest width, as a share of the picture's, and its least contrast.
_WIDEST_LINE, _LINE_LEVEL = 0.014, 14


class PlateComparison:
    def __init__(self, frame: Image, plate: Image, people: Boxes, graphics: Mask) -> None:
        self.frame, size = frame, size_of(frame)
        plate = _realigned(plate, frame, boxes_mask(grown(people, 0.05, 0.05, 0.08), size) | graphics)
        #: The empty scene, in this frame's light.
        self.empty = _relit(plate, frame, boxes_mask(grown(people, 0.4, 0.1, 0.45), size) | graphics)
        cv2.copyTo(frame, graphics.view(np.uint8), self.empty)
        _put_lines_in_place(self.empty, frame, people)
        self.difference = largest_channel(cv2.absdiff(frame, self.empty))
        #: The difference that a shift of one pixel would not explain.
        self.surplus = largest_channel(unexplained(frame, self.empty))


def shading(frame: Image, empty: Image) -> tuple[Array, Mask]:
    """How much of the light is left at each pixel, and whether its hue is kept, as under a shadow."""
    after, before = (np.add(picture, 20, dtype=np.float32) for picture in (frame, empty))
    red, green, blue = cv2.split(np.divide(after, before, out=after))
    most, least = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    return (most + least) / 2, most - least < 0.1 + 0.45 * (1 - least)


def shading_at(seen: PlateComparison, rows: Array, columns: Array) -> tuple[Array, Mask]:
    """`shading` for one or more scattered pixels."""
    places = (rows * seen.frame.shape[1] + columns)[None]
    frame, empty = (each.reshape(-1, 3).take(places, axis=0) for each in (seen.frame, seen.empty))
    light, same_hue = shading(frame, empty)
    return light[0], same_hue[0]


def _put_lines_in_place(empty: Image, frame: Image, people: Boxes) -> None:
    """Where the camera's motion is a little off, a plate has a white line elsewhere, or has lost it."""
    size, shown, plate = size_of(frame), grey(frame), grey(empty)
    kernel = np.ones((2 * round(_WIDEST_LINE * size[0] / 2) + 1,) * 2, np.uint8)
    free, surplus = ~boxes_mask(people, size), cv2.subtract(shown, plate)
    is_ridge = cv2.morphologyEx(shown, cv2.MORPH_TOPHAT, kernel) > _LINE_LEVEL
    labels, stats = regions(is_ridge & (surplus > _LINE_LEVEL) & free)
    # A limb that reaches out of its box is shorter than its owner.
    is_long = stats[:, 2:4].max(axis=1) > max(0.04 * size[0], 0.7 * heights(people).max(initial=0))
    is_long[0] = False
    if is_long.any():
        lines, bare = is_long[labels], cv2.morphologyEx(plate, cv2.MORPH_OPEN, kernel)
        misplaced = (
            (cv2.absdiff(shown, bare) < _LINE_LEVEL) & (plate - bare > FAINT) & dilated(lines, len(kernel))
        )
        cv2.copyTo(
            frame, (((dilated(lines, 2) & (surplus > FAINT)) | misplaced) & free).view(np.uint8), empty
        )


def _realigned(plate: Image, frame: Image, ignored: Mask) -> Image:
    """Take up the pixel or two that lens distortion and a rolling shutter leave between plate and frame.

    One step of Lucas-Kanade over wide windows, so that it bends lines into place and ignores people.
    """
    width, height = size_of(plate)
    small = (shrunk(grey(picture), 480).astype(np.float32) for picture in (plate, frame))
    before, after = (cv2.GaussianBlur(picture, (0, 0), 1.2) for picture in small)
    change = before - after
    change -= cv2.blur(change, (21, 21))
    usable = cv2.dilate(shrunk(ignored.view(np.uint8) * 255, 480), np.ones((5, 5), np.uint8)) == 0
    dx, dy = (cv2.Sobel((before + after) / 2, -1, x, y, scale=1 / 8) for x, y in ((1, 0), (0, 1)))
    # Every edge gets about one vote, so that a busy crowd does not outvote a line.
    weight = usable / (dx * dx + dy * dy + 0.3 * change * change + 4)
    products = dx * dx, dx * dy, dy * dy, dx * change, dy * change
    xx, xy, yy, xt, yt = (cv2.GaussianBlur(shrunk(weight * each, 60), (0, 0), 2.0) for each in products)
    xx, yy = xx + 0.003, yy + 0.003
    flow = np.dstack([xy * yt - yy * xt, xy * xt - xx * yt]) / (xx * yy - xy * xy)[..., None]
    flow = np.clip(flow, -2.5, 2.5) * (width / before.shape[1])
    if np.abs(flow).max() < 0.3:
        return plate
    sources = cv2.resize(flow.astype(np.float32), (width, height))
    sources += _pixel_grid(width, height)
    # OpenCV remaps four channels more than twice as fast as three.
    padded = cv2.cvtColor(plate, cv2.COLOR_RGB2RGBA)
    bent = cv2.remap(padded, sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cv2.cvtColor(bent, cv2.COLOR_RGBA2RGB)


@lru_cache(maxsize=2)
def _pixel_grid(width: int, height: int) -> Array:
    return np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)


def _relit(plate: Image, frame: Image, ignored: Mask) -> Image:
    """Follow changes of exposure, glare and vignetting, as measured on the open ground."""
    residual = shrunk(frame, 160).astype(np.float32) - shrunk(plate, 160)
    usable = (shrunk(ignored.view(np.uint8) * 255, 160) == 0) & (largest_channel(np.abs(residual)) < 30)
    weights = cv2.GaussianBlur(usable.astype(np.float32), (0, 0), 3)
    smooth = cv2.GaussianBlur(residual * usable[..., None], (0, 0), 3) / (weights[..., None] + 1e-6)
    offset = np.rint(spread(smooth, np.minimum(3 * weights, 1)) + 128).clip(0, 255).astype(np.uint8)
    return cv2.addWeighted(plate, 1, cv2.resize(offset, size_of(plate)), 1, -128)
