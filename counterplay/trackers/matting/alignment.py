"""Laying one view of the ground exactly on another."""

import cv2
import numpy as np

from counterplay.core.arrays import Array, Image, Mask, Size
from counterplay.core.pictures import (
    grey,
    projected,
    reprojected,
    rescaling,
    resized,
    scaled_size,
    size_of,
)

#: Pictures are compared after halving them to at most this many pixels a side.
_WORKING_SIDE = 520
#: Pixels between the points at which a bend is worked out.
_CELL = 16
#: The furthest that a picture is bent, in working pixels.
_FURTHEST = 2.5


def working_size(size: Size) -> Size:
    return size if max(size) <= _WORKING_SIDE else working_size((size[0] // 2, max(size[1] // 2, 1)))


def aligned(picture: Image, homography: Array, size: Size, target: Image, ignored: Mask) -> Image:
    """The picture through a homography, and bent by the pixel or two that lens and shutter leave over.

    `target` is what it should match, and `ignored` where it need not. Both have the `working_size`.
    """
    to_small = rescaling(size, size_of(target))
    own = resized(grey(picture), scaled_size(size_of(picture), to_small[0, 0]))
    rough = to_small @ homography @ rescaling(size_of(own), size_of(picture))
    cells = (-(-size[0] // _CELL), -(-size[1] // _CELL))
    flow = _flow(reprojected(own, rough, size_of(target)), grey(target), ignored)
    flow = cv2.copyMakeBorder(cv2.resize(flow, cells), 1, 1, 1, 1, cv2.BORDER_REPLICATE) / to_small[0, 0]
    # One cell more on each side, since enlarging holds the outermost values.
    centres = np.dstack(np.meshgrid(*((np.arange(count + 2) - 0.5) * _CELL - 0.5 for count in cells)))
    sources = projected(np.linalg.inv(homography), centres + flow).astype(np.float32)
    sources = cv2.resize(sources, None, fx=_CELL, fy=_CELL)[_CELL : _CELL + size[1], _CELL : _CELL + size[0]]
    # OpenCV remaps four channels more than twice as fast as three.
    padded = cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA)
    bent = cv2.remap(padded, sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cv2.cvtColor(bent, cv2.COLOR_RGBA2RGB)


def _flow(picture: Array, target: Array, ignored: Mask) -> Array:
    """One step of Lucas-Kanade over wide windows, so that it bends lines into place and ignores people."""
    before, after = (cv2.GaussianBlur(each.astype(np.float32), (5, 5), 1.1) for each in (picture, target))
    change = before - after
    change -= cv2.blur(change, (15, 15))
    dx, dy = (cv2.Sobel(before + after, -1, x, y, scale=1 / 16) for x, y in ((1, 0), (0, 1)))
    # Every edge gets about one vote, so that a busy crowd does not outvote a line.
    weight = ~ignored / (dx * dx + dy * dy + 0.3 * change * change + 4)
    wx, wy, coarse = weight * dx, weight * dy, scaled_size(size_of(target), 1 / 8)
    products = wx * dx, wx * dy, wy * dy, wx * change, wy * change
    xx, xy, yy, xt, yt = (cv2.GaussianBlur(resized(each, coarse), (0, 0), 1.5) for each in products)
    xx, yy = xx + 0.003, yy + 0.003
    flow = np.dstack([xy * yt - yy * xt, xy * xt - xx * yt]) / (xx * yy - xy * xy)[..., None]
    return np.clip(flow, -_FURTHEST, _FURTHEST)
