"""Putting a view of the ground in the light of another."""

import cv2
import numpy as np

from counterplay.core.arrays import Array, Image, Mask
from counterplay.core.pictures import largest_channel, resized, scaled_size, size_of, spread

#: Levels out of 255. A larger difference is a thing that only one picture shows, unless it is widespread.
_GLARE = 30
#: A flash changes at least this share of the picture by so many levels, and all in one direction.
_FLASHED_SHARE, _FLASH = 0.1, 20
#: Added to both pictures before they are divided, since the darkest levels are mostly noise.
_FLOOR = 20
#: A gain is the median over this share of the picture's width, which leaves out people and lettering.
_WINDOW = 1 / 16
#: Steps of a byte to one doubling of the light. OpenCV takes wide medians of bytes only.
_STEPS = 64


def relit(picture: Image, target: Image, ignored: Mask) -> Image:
    """The picture in the target's exposure, glare and vignetting, as measured where it is not `ignored`."""
    size = scaled_size(size_of(target), 1 / 2)
    wanted, shown = resized(target, size).astype(np.float32), resized(ignored.view(np.uint8) * 255, size) == 0
    residual = wanted - resized(picture, size)
    if _is_flash(residual[shown]):
        gains = cv2.resize(_gains(wanted - residual, wanted, shown), size_of(picture))
        picture = np.rint((picture + np.float32(_FLOOR)) * gains - _FLOOR).clip(0, 255).astype(np.uint8)
        residual = wanted - resized(picture, size)
    smooth = _smoothed(residual, shown & (largest_channel(np.abs(residual)) < _GLARE), 3)
    offset = np.rint(smooth + 128).clip(0, 255).astype(np.uint8)
    return cv2.addWeighted(picture, 1, cv2.resize(offset, size_of(picture)), 1, -128)


def _is_flash(residuals: Array) -> bool:
    """Or a sudden dimming. What merely moves makes as many pixels darker as brighter."""
    brighter = np.sign(change := residuals.mean(axis=-1)) * (np.abs(change) > _FLASH)
    return bool(abs(brighter.sum()) > _FLASHED_SHARE * len(brighter))


def _gains(own: Array, wanted: Array, shown: Mask) -> Array:
    """For each pixel and channel, since a flash fades with distance and may light only some of the rows."""
    doublings = np.log2((wanted + _FLOOR) / (own + _FLOOR))
    filled = np.where(shown[..., None], doublings, _smoothed(doublings, shown, 1))
    steps = np.rint(128 + _STEPS * filled).clip(0, 255).astype(np.uint8)
    median = cv2.medianBlur(steps, max(round(_WINDOW * shown.shape[1]) | 1, 3))
    return np.exp2((median - np.float32(128)) / _STEPS)


def _smoothed(values: Array, usable: Mask, sigma: float) -> Array:
    """From the usable pixels alone, and carried on over the others."""
    weights = cv2.GaussianBlur(usable.astype(np.float32), (0, 0), sigma)
    smooth = cv2.GaussianBlur(values * usable[..., None], (0, 0), sigma) / (weights[..., None] + 1e-6)
    return spread(smooth, np.minimum(3 * weights, 1))
