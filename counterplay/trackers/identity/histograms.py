"""Colour histograms on a fixed grid. A palette learnt from the clip would differ from run to run."""

from itertools import product

import cv2
import numpy as np

from counterplay.core.arrays import Array, Image

#: Levels a channel, for coarse RGB colours.
LEVELS = 16


def colour_bins(colours: Array) -> Array:
    """The bin of each RGB colour, out of `LEVELS**3`."""
    levels = colours.astype(np.uint16) * LEVELS >> 8
    return (levels[..., 0] * LEVELS + levels[..., 1]) * LEVELS + levels[..., 2]


def lab(picture: Image) -> Array:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2Lab).astype(np.float32)


def soft_histograms(colours: Array, weights: Array | float, cell: tuple[int, int, int]) -> Array:
    """(count, bins) from Lab colours (count, pixels, 3). A pixel is shared among its 8 nearest bins."""
    lowest, highest = np.array([0, 68, 68]), np.array([255, 200, 200])
    shape = (highest - lowest) // cell + 2
    places = (np.clip(colours, lowest, highest) - lowest) / cell
    corners = places.astype(int)
    strides = np.array([shape[1] * shape[2], shape[2], 1])
    bins = corners @ strides + shape.prod() * np.arange(len(colours))[:, None]
    sides = [(1 - beyond, beyond) for beyond in np.moveaxis(places - corners, -1, 0)]
    steps = list(product((0, 1), repeat=3))
    shares = [sides[0][i] * sides[1][j] * sides[2][k] * weights for i, j, k in steps]
    nearest = np.add.outer(steps @ strides, bins)
    counts = np.bincount(nearest.ravel(), np.ravel(shares), len(colours) * shape.prod())
    return counts.reshape(len(colours), shape.prod())
