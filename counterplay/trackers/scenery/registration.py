"""Rough registration of small grey frames: enough to tell whether two of them show the same view."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from counterplay.core.arrays import Array, Mask
from counterplay.core.pictures import size_of
from counterplay.trackers.scenery.camera_motion import follow_points

#: The longer side of the frames for which the sizes in pixels are meant.
WORKING_SIDE = 256
#: Fewer corners than this prove nothing.
FEWEST_CORNERS = 10
#: One corner is taken from each square of this side, so that a graphic counts for no more than its area.
_CELL = 16
_PATCH = 11
_OFFSETS = np.indices((_PATCH, _PATCH), np.float32).reshape(2, 1, -1) - _PATCH // 2
#: The smaller eigenvalue of the gradients, below which a corner is noise in plain ground.
_FAINT = 2e-4
#: Pixels. A corner that moves less is at rest, and one that a motion misses by more does not follow it.
_AT_REST, _MISS = 0.3, 0.7


@dataclass(frozen=True)
class Matches:
    """How the corners of one frame show in another."""

    #: Whether the camera keeps the corner in the picture.
    in_view: Mask
    #: The correlation of the two patches, and 0 for a corner that is out of view or was lost.
    likeness: Array
    #: How strongly the other frame's detail shows in this one: 1 in one shot, 0.5 half way into a dissolve.
    gain: Array


class Thumbnails:
    """Consecutive small grey frames, with the camera's motion from each to the next."""

    def __init__(self, pictures: Array, fps: float) -> None:
        self.pictures, self.fps = pictures, fps
        steps = [register(before, after) for before, after in pairwise(pictures)]
        self._motions = [motion for motion, _ in steps]
        #: For each frame but the last, the share of its corners that the next one shows.
        self.continuity = np.array([share for _, share in steps])

    def frames_in(self, seconds: float) -> int:
        return max(round(seconds * self.fps), 1)

    def motion(self, source: int, target: int) -> Array:
        """The 3x3 matrix from the pixels of one frame to those of another."""
        matrix = np.eye(3)
        for step in self._motions[min(source, target) : max(source, target)]:
            matrix = step @ matrix
        return matrix if source <= target else np.linalg.inv(matrix)

    def aligned(self, frame: int, onto: int) -> tuple[Array, Mask]:
        return warped(self.pictures[frame], self.motion(frame, onto))

    def matches(self, frame: int, corners: Array, other: int) -> Matches:
        here, (there, covered) = self.pictures[frame], self.aligned(other, frame)
        in_view = covered[corners[:, 1].astype(int), corners[:, 0].astype(int)]
        moved, found = follow_points(here, there, corners, _PATCH, levels=2)
        # Blurred, so that the blur of a pan does not pass for a loss of contrast.
        ours = _patches(cv2.GaussianBlur(here, (0, 0), 1), corners)
        theirs = _patches(cv2.GaussianBlur(there, (0, 0), 1), moved)
        gain = (ours * theirs).sum(axis=1) / np.maximum((theirs**2).sum(axis=1), 1)
        return Matches(in_view, likeness(here, corners, there, moved) * (in_view & found), gain)


def spread_corners(picture: Array) -> Array:
    """(n, 2) pixels: the strongest corner of each cell that has one."""
    rows, columns = (side // _CELL for side in picture.shape)
    strength = cv2.cornerMinEigenVal(picture, 5)[: rows * _CELL, : columns * _CELL]
    cells = strength.reshape(rows, _CELL, columns, _CELL).swapaxes(1, 2).reshape(rows, columns, _CELL**2)
    row, column = np.nonzero(cells.max(axis=2) > _FAINT)
    down, across = np.divmod(cells.argmax(axis=2)[row, column], _CELL)
    return np.column_stack([column * _CELL + across, row * _CELL + down]).astype(np.float32)


def register(before: Array, after: Array) -> tuple[Array, float]:
    """The camera's motion as a 3x3 matrix, and the share of corners found again (NaN in a plain picture)."""
    corners = spread_corners(before)
    if len(corners) < FEWEST_CORNERS:
        return np.eye(3), np.nan
    moved, found = follow_points(before, after, corners, _PATCH, levels=3)
    share = float((found & (likeness(before, corners, after, moved) > 0.8)).mean())
    # What moves is tried first, since graphics would pull the estimate towards rest.
    for chosen in (found & (np.linalg.norm(moved - corners, axis=1) > _AT_REST), found):
        if chosen.sum() >= FEWEST_CORNERS:
            matrix, agree = cv2.estimateAffine2D(corners[chosen], moved[chosen], ransacReprojThreshold=_MISS)
            is_plausible = matrix is not None and 0.5 < np.linalg.det(matrix[:, :2]) < 2
            if is_plausible and 2 * agree.sum() >= (found & ~chosen).sum():
                return np.vstack([matrix, [0, 0, 1]]), share
    return np.eye(3), share


def warped(picture: Array, matrix: Array) -> tuple[Array, Mask]:
    """The picture, and the pixels that lie well inside what it covers."""
    size, edge = size_of(picture), _PATCH // 2
    inner = np.zeros_like(picture)
    inner[edge:-edge, edge:-edge] = 1
    covered = cv2.warpAffine(inner, matrix[:2], size, flags=cv2.INTER_NEAREST) > 0
    return cv2.warpAffine(picture, matrix[:2], size, borderMode=cv2.BORDER_REPLICATE), covered


def likeness(first: Array, in_first: Array, second: Array, in_second: Array) -> Array:
    """The correlation of the patches about each pair of points."""
    ours, theirs = _patches(first, in_first), _patches(second, in_second)
    norms = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    return (ours * theirs).sum(axis=1) / np.maximum(norms, 1)


def unexplained(picture: Array, other: Array) -> Array:
    """At each pixel, the difference that no shift by a pixel explains."""
    kernel = np.ones((3, 3), np.uint8)
    darkest, lightest = cv2.erode(other, kernel), cv2.dilate(other, kernel)
    return cv2.max(cv2.subtract(picture, lightest), cv2.subtract(darkest, picture))


def _patches(picture: Array, centres: Array) -> Array:
    """(n, pixels), each less its mean."""
    across, down = centres.T[..., None].astype(np.float32) + _OFFSETS
    patches = cv2.remap(picture, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return patches - patches.mean(axis=1, keepdims=True, dtype=np.float32)
