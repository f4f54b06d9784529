"""Solving for the camera that best explains some marked points."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares

from counterplay.core.arrays import Array
from counterplay.courts.calibration.cameras import Calibration
from counterplay.courts.calibration.points import Points

#: The unknowns of a pinhole, and those that a free lens adds: the principal point and three radial terms.
PINHOLE_UNKNOWNS, LENS_UNKNOWNS = 7, 5


@dataclass(frozen=True)
class SolvingConfig:
    """Focal lengths are in picture widths, and errors in its diagonals."""

    tried_focals: tuple[float, ...] = (0.4, 0.9, 1.8, 4.0, 10.0)
    usual_focal: float = 1.5
    focal_pull: float = 0.02
    principal_point_pull: float = 10
    ranking_error: float = 0.003  # beyond it, a point counts less in choosing among cameras
    fitting_error: float = 0.002  # the same in fitting one
    polished_starts: int = 3
    random_subsets: int = 12  # of the points, in the hope that one has no wrong point


_CONFIG = SolvingConfig()


def solve(points: Points, *, free_lens: bool = False, robust: bool = False) -> Calibration | None:
    """Least squares in pixels, from several starts. The camera may lie under the floor. None if none fits.

    `robust` lets a few wrong points miss by any amount.
    """

    def cost(camera: Calibration) -> float:
        errors = points.errors(camera) / (_CONFIG.ranking_error * points.diagonal)
        return float(np.sum(np.log1p(errors**2) if robust else errors**2))

    starts = sorted(_starts(points, robust), key=cost)[: _CONFIG.polished_starts]
    fits = (polish(points, start, free_lens=free_lens, robust=robust) for start in starts)
    return min(fits, key=cost, default=None)


def polish(
    points: Points, start: Calibration, *, free_lens: bool = False, robust: bool = False
) -> Calibration:
    """The best camera near `start`."""
    # The camera is placed by where it sees the points' middle, which is nearly independent of the rest.
    middle = points.world.mean(axis=0)
    x, y, depth = start.rotations[0] @ (middle - start.centres[0])
    focal, side = start.focals[0], max(points.size)
    scale = focal / max(depth, 1e-6)

    def camera(values: Array) -> Calibration:
        rotation = cv2.Rodrigues(values[:3])[0] @ start.rotations[0]
        new_scale, new_focal = np.exp(np.clip(values[5:7], -8, 8)) * [scale, focal]
        seen = np.append(np.array([x, y]) * scale + values[3:5] * side, new_focal) / new_scale
        centre = middle - seen @ rotation
        moved = replace(start, centres=centre[None], rotations=rotation[None], focals=np.array([new_focal]))
        if not free_lens:
            return moved
        shifted = start.principal_point + values[7:9] * side
        return replace(moved, principal_point=shifted, distortion=tuple((terms + values[9:]).tolist()))

    def residuals(values: Array) -> Array:
        guess = camera(values)
        # Faint pulls towards an ordinary lens decide only what the points leave open.
        pulls: list[ArrayLike] = [
            [_CONFIG.focal_pull * np.log(guess.focals[0] / (_CONFIG.usual_focal * side))]
        ]
        if free_lens:
            off_centre = guess.principal_point - np.divide(points.size, 2)
            pulls += [_CONFIG.principal_point_pull * off_centre / side, guess.distortion]
        return np.concatenate([points.offsets(guess).ravel(), *pulls])

    terms = np.array(start.distortion or (0, 0, 0))
    unknowns = np.zeros(PINHOLE_UNKNOWNS + LENS_UNKNOWNS * free_lens)
    loss, doubt = "cauchy" if robust else "linear", _CONFIG.fitting_error * points.diagonal
    return camera(least_squares(residuals, unknowns, loss=loss, f_scale=doubt, max_nfev=80, ftol=1e-6).x)


def _starts(points: Points, robust: bool) -> Iterator[Calibration]:
    middle, everything = np.divide(points.size, 2), np.arange(len(points))
    subsets = [everything]
    if robust:
        rng = np.random.default_rng(0)
        subsets += [rng.choice(everything, 5, replace=False) for _ in range(_CONFIG.random_subsets)]
    for focal, rows in product(np.multiply(_CONFIG.tried_focals, max(points.size)), subsets):
        world, plane = points.world[rows], (points.pixels[rows] - middle) / focal
        try:
            found, turn, shift = cv2.solvePnP(world, plane, np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_SQPNP)
        except cv2.error:  # The points lie on a line, or nearly on one spot.
            continue
        if found:
            rotation = cv2.Rodrigues(turn)[0]
            yield Calibration(
                court=points.court,
                size=points.size,
                centres=-shift.T @ rotation,
                rotations=rotation[None],
                focals=np.array([focal]),
                principal_point=middle,
            )
