"""What one clip's ball looks like, and the places in a frame that look like it."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist

from counterplay.core.arrays import Array, Image, Mask
from counterplay.trackers.identity.histograms import LEVELS, colour_bins

#: A patch reaches two radii each way. These are its samples' offsets, in radii.
_GRID = np.stack(np.meshgrid(*[np.linspace(-2, 2, 13)] * 2), axis=-1).reshape(-1, 2)
_DISC = np.linalg.norm(_GRID, axis=1) < 0.8
_NUDGES = np.stack(np.meshgrid(*[np.linspace(-0.5, 0.5, 5)] * 2), axis=-1).reshape(-1, 2)
#: A finer and wider patch, which holds the other for every nudge.
_WIDE_GRID = np.stack(np.meshgrid(*[np.linspace(-2.5, 2.5, 21)] * 2), axis=-1).reshape(-1, 2)


def _parts(offsets: Array) -> Array:
    """Weights that average a patch over the ball's disc, and over each of eight sectors round it."""
    distance, bearing = np.linalg.norm(offsets, axis=1), np.arctan2(offsets[:, 1], offsets[:, 0])
    ring = (distance > 1.35) & (distance < 2.1)
    parts = np.array([distance < 0.8, *(ring & (np.cos(bearing - k * np.pi / 4) > 0.88) for k in range(8))])
    return (parts / parts.sum(axis=1, keepdims=True)).astype(np.float32)


_SECTORS = _parts(_GRID)[1:]
_NUDGED_PARTS = np.vstack([_parts(_WIDE_GRID - nudge) for nudge in _NUDGES])


@dataclass(frozen=True, eq=False)
class Lookalikes:
    """The places in one frame that have the ball's colours and size."""

    centres: Array
    #: How well a disc of those colours fits there: 1 at best.
    fits: Array
    #: One row each: its pattern, and what moves round it.
    descriptors: Array


class BallColours:
    def __init__(self, balls: Array, others: Iterable[Array]) -> None:
        """From (n, 3) colours of the ball, and of all else that moves."""
        ball, rest = _density(balls), _density(np.vstack(list(others)))
        #: For each coarse colour, the chance that a moving pixel of it is the ball's, at even odds.
        self.chances = (ball / (ball + rest + 0.2 / LEVELS**3)).astype(np.float32).ravel()

    def likeness(self, frame: Image, moving: Mask) -> Array:
        likeness = np.zeros(moving.shape, np.float32)
        np.put(likeness, np.flatnonzero(moving), self.chances[colour_bins(pixels_of(frame, moving))])
        return likeness


def pixels_of(frame: Image, mask: Mask) -> Array:
    """As `frame[mask]`, several times as fast."""
    return frame.reshape(-1, 3).take(np.flatnonzero(mask), axis=0)


def colours_of(frame: Image, centre: Array, radius: float) -> Array:
    return _sampled(frame, centre + radius * _GRID[None, _DISC])[0]


def peaks(likeness: Array, radius: float, count: int) -> Array:
    """The (n, 2) pixels round which most is ball-coloured, and where that stops soonest."""
    inner, outer = (cv2.blur(likeness, (2 * round(reach * radius) + 1,) * 2) for reach in (0.6, 1.8))
    rows, columns = np.divmod(np.flatnonzero(inner > 0.3), inner.shape[1])
    score = cv2.scaleAdd(outer, -0.8, inner)
    highest = cv2.dilate(score, np.ones((2 * round(0.8 * radius) + 1,) * 2, np.uint8))
    best = np.flatnonzero(score[rows, columns] == highest[rows, columns])
    best = best[np.argsort(-score[rows[best], columns[best]], kind="stable")[:count]]
    return np.column_stack([columns[best], rows[best]]).astype(float)


def lookalikes(frame: Image, moving: Mask, colours: BallColours, centres: Array, radii: Array) -> Lookalikes:
    """`moving` may be of a smaller copy of the frame."""
    if len(centres) == 0:
        return Lookalikes(centres, np.zeros(0), np.zeros((0, 3 * _DISC.sum() + len(_SECTORS))))
    share, shrinking = moving.view(np.uint8) * np.uint8(255), moving.shape[1] / frame.shape[1]

    def moving_at(points: Array) -> Array:
        return _sampled(share, (points + 0.5) * shrinking - 0.5) / np.float32(255)

    wide = (centres[:, None] + radii[:, None, None] * _WIDE_GRID).astype(np.float32)
    likeness = colours.chances[colour_bins(_sampled(frame, wide))] * np.minimum(2 * moving_at(wide), 1)
    centres, fits = _fitted(likeness, centres, radii)
    points = centres[:, None] + radii[:, None, None] * _GRID
    # Sorted, so that it does not matter how the ball has turned.
    pattern = np.sort(_sampled(frame, points[:, _DISC]), axis=1).reshape(len(centres), -1) / 255
    around = moving_at(points) @ _SECTORS.T
    return Lookalikes(centres, fits, np.hstack([pattern, 0.5 * around]))


def resemblance(descriptors: Array, balls: Array, others: Array) -> Array:
    """From -1 for the very image of something known to be no ball, to 1 for that of the ball."""
    if len(others) == 0 or len(balls) == 0:
        return np.full(len(descriptors), 0.1)
    # The ball is known from where it is alone, so company counts for less against it.
    weights = np.append(np.ones(3 * _DISC.sum()), np.full(len(_SECTORS), 0.5))
    to_ball = cdist(descriptors * weights, balls * weights).min(axis=1) + 0.1
    to_other = cdist(descriptors, others).min(axis=1) + 0.1
    return (to_other - to_ball) / (to_other + to_ball)


def _fitted(likeness: Array, centres: Array, radii: Array) -> tuple[Array, Array]:
    """Each centre moved to where a ball fits best, and how well it fits there: 1 at best."""
    tried = centres[:, None] + radii[:, None, None] * _NUDGES
    # With `@`, BLAS would start threads that spin between one frame and the next.
    means = np.einsum("np,mp->nm", likeness, _NUDGED_PARTS).reshape(len(centres), len(_NUDGES), -1)
    # A sock or a sleeve is as round at one end, but carries on in some direction.
    scores = means[..., 0] - 0.8 * means[..., 1:].mean(axis=-1) - 0.2 * means[..., 1:].max(axis=-1)
    weights = np.exp(30 * (scores - scores.max(axis=1, keepdims=True)))[..., None]
    return (tried * weights).sum(axis=1) / weights.sum(axis=1), scores.max(axis=1)


def _sampled(picture: Array, points: Array) -> Array:
    """The picture's values at (rows, columns, 2) points."""
    return cv2.remap(picture, points.astype(np.float32), None, cv2.INTER_LINEAR)


def _density(colours: Array) -> Array:
    counts = np.bincount(colour_bins(colours), minlength=LEVELS**3).reshape((LEVELS,) * 3)
    return gaussian_filter(counts / max(counts.sum(), 1), 0.7)
