"""A lens's radial distortion, both ways."""

import numpy as np
from numpy.polynomial.polynomial import polyroots, polyval

from counterplay.core.arrays import Array

_LEAST_SLOPE = 0.05
#: In focal lengths from the axis: 87 degrees, wider than any lens that the polynomial can describe.
_WIDEST = 20.0


class Distortion:
    """OpenCV's polynomial in k1, k2, ..., on points one focal length ahead.

    Far enough out the polynomial turns back, which would fold distant points into the picture. Here it goes
    straight on from just before that, so every point has one pixel and every pixel one ray.
    """

    def __init__(self, terms: tuple[float, ...]) -> None:
        self._stretch = np.array([1, *terms], float)
        self._slope = self._stretch * np.arange(1, 2 * len(terms) + 2, 2)
        self._reach = _WIDEST
        if any(terms):
            roots = polyroots([1 - _LEAST_SLOPE, *self._slope[1:]])
            self._reach = np.sqrt(roots[np.isreal(roots) & (roots.real > 0)].real.min(initial=_WIDEST**2))

    def bent(self, plane: Array) -> Array:
        if not self._stretch[1:].any():
            return plane
        radius = _radius(plane)
        return plane * self._bend(radius) / radius

    def straightened(self, plane: Array) -> Array:
        if not self._stretch[1:].any():
            return plane
        bent, table = _radius(plane), np.linspace(0, self._reach, 2000)
        radius = np.interp(bent, self._bend(table), table)
        for _ in range(5):  # Newton's method, from a start too near to go astray
            radius -= (self._bend(radius) - bent) / polyval(np.minimum(radius, self._reach) ** 2, self._slope)
        return plane * radius / bent

    def _bend(self, radius: Array) -> Array:
        held = np.minimum(radius, self._reach)
        return held * polyval(held**2, self._stretch) + (radius - held) * polyval(self._reach**2, self._slope)


def _radius(plane: Array) -> Array:
    return np.maximum(np.linalg.norm(plane, axis=-1, keepdims=True), 1e-12)
