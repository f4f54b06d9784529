"""From marked points to a camera, or to the reason why they give none."""

import logging
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.errors import CourtError
from counterplay.core.wording import counted
from counterplay.courts.calibration.cameras import Calibration
from counterplay.courts.calibration.points import Points
from counterplay.courts.calibration.solving import LENS_UNKNOWNS, PINHOLE_UNKNOWNS, polish, solve

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MarkingConfig:
    """Errors are in diagonals of the picture."""

    fine: float = 0.002  # the error that careful marking leaves
    wrong: float = 0.008  # one that no marking excuses
    many_points: int = 8  # from here on, the others outvote a wrong one; a free lens needs as many
    least_kept_share: float = 0.7  # to leave out more means that the court or the lens is another
    outlier_medians: float = 5  # a point that is off by more is left out
    clear_ratio: float = 3  # one explanation wins if its errors are this many times smaller
    loose_ratio: float = 1.5  # to `fine`, beyond which there is a warning
    least_spread_share: float = 0.01  # across the points' line, of that along it
    overhead_cosine: float = 0.98


_CONFIG = MarkingConfig()


@dataclass(frozen=True)
class PointFit:
    camera: Calibration
    #: Those that were used, in the court's axes.
    points: Points
    left_out: list[str]


def fit_points(points: Points, *, free_lens: bool = False) -> PointFit:
    _check_spread(points, free_lens)
    points, camera = _unmirrored(points, free_lens)
    kept = np.ones(len(points), bool)
    if _are_many(points, free_lens):
        errors = points.errors(camera)
        kept = errors <= max(_CONFIG.outlier_medians * np.median(errors), 2 * _CONFIG.fine * points.diagonal)
        kept |= kept.mean() < _CONFIG.least_kept_share
        camera = polish(points[kept], camera, free_lens=free_lens)
    elif _scatter(points, camera) > _CONFIG.fine and not free_lens:
        _blame_one(points, camera)
    _check_agreement(points[kept], camera)
    if not kept.all():
        log.warning("Left out what disagrees with the other points: %s.", _misses(points[~kept], camera))
    _warn_of_odd_views(points, camera)
    return PointFit(camera, points[kept], points.names[~kept].tolist())


def _check_spread(points: Points, free_lens: bool) -> None:
    least = _CONFIG.many_points if free_lens else 4
    for first, second in combinations(range(len(points)), 2):
        if np.allclose(points.world[first], points.world[second], atol=1e-3):
            raise CourtError(
                f"{points.origin}: {points.names[first]} and {points.names[second]} are the same spot of the "
                "court. Keep one of them."
            )
    if len(points) < least:
        needing = "`distortion=True`" if free_lens else "a camera"
        raise CourtError(
            f"{points.origin} has {counted(len(points), 'point')}, and {needing} "
            f"needs at least {least}. Mark more landmarks, spread over the picture."
        )
    for where, places in (("of the court", points.world), ("in the picture", points.pixels)):
        if _on_one_line(places):
            raise CourtError(
                f"{points.origin}: the points lie on one line {where}, which leaves the camera free to turn "
                "about it. Mark landmarks well away from that line."
            )


def _on_one_line(places: Array) -> bool:
    along, across = np.linalg.svd(places - places.mean(axis=0), compute_uv=False)[:2]
    return bool(across <= _CONFIG.least_spread_share * along)


def _unmirrored(points: Points, free_lens: bool) -> tuple[Points, Calibration]:
    """A flat court's mirror image fits as well as the court, but only from under the floor."""
    robust = _are_many(points, free_lens)
    camera = solve(points, free_lens=free_lens, robust=robust)
    errors = _errors_from_above(points, camera)
    if camera and np.median(errors) < _CONFIG.fine * points.diagonal:
        return points, camera
    flipped = points.mirrored(1)
    other = solve(flipped, free_lens=free_lens, robust=robust)
    rival = _errors_from_above(flipped, other)
    is_better = _CONFIG.clear_ratio * rival.mean() < errors.mean()
    if other and np.median(rival) < _CONFIG.wrong * points.diagonal and is_better:
        if not points.either_handed:
            raise CourtError(
                f"{points.origin}: the labelling is mirrored, so that only a camera under the floor would "
                "see it. Exchange left and right, or near and far: both are as the camera sees them."
            )
        # Of the two ways to mend it, take the one that leaves the camera on the near side.
        x, y, _ = other.centres[0] - points.court.landmarks["centre"]
        axis = int(x > 0 if points.court.seen_from_the_end else y < 0)
        log.info("The axes of %s are left-handed, so its %s is reversed.", points.origin, "XY"[axis])
        return _unmirrored(replace(points.mirrored(axis), either_handed=False), free_lens)
    if camera is None:
        raise CourtError(f"{points.origin}: no camera sees these points. Check their names and pixels.")
    return points, camera


def _are_many(points: Points, free_lens: bool) -> bool:
    return len(points) >= _CONFIG.many_points + LENS_UNKNOWNS * free_lens


def _errors_from_above(points: Points, camera: Calibration | None) -> Array:
    return points.errors(camera) if camera and _is_above(camera) else np.full(len(points), np.inf)


def _is_above(camera: Calibration) -> bool:
    return bool(camera.centres[0, 2] > 0)


def _scatter(points: Points, camera: Calibration) -> float:
    """How far a mark is typically off, as a share of the diagonal, allowing for what the fit absorbs."""
    spare = 2 * len(points) - PINHOLE_UNKNOWNS - LENS_UNKNOWNS * bool(camera.distortion)
    return points.rms(camera) * float(np.sqrt(len(points) / max(spare, 1))) / points.diagonal


def _blame_one(points: Points, camera: Calibration) -> None:
    """Raise if all but one of a few points agree, and that one is far off."""
    suspects = []
    for row in range(len(points) if len(points) > 4 else 0):
        others = points[np.arange(len(points)) != row]
        if not _on_one_line(others.world) and (fit := solve(others)) and _is_above(fit):
            scatter, miss = _scatter(others, fit), points.errors(fit)[row]
            others_agree = scatter < min(_CONFIG.fine, _scatter(points, camera) / _CONFIG.clear_ratio)
            if others_agree and miss > _CONFIG.wrong * points.diagonal:
                suspects.append((scatter, row, fit))
    if not suspects:
        return
    suspects.sort(key=lambda suspect: suspect[0])
    scatter, row, fit = suspects[0]
    as_likely = max(2 * scatter, _CONFIG.fine / 2)
    named = [points.names[other] for rival, other, _ in suspects if rival <= as_likely]
    if len(named) > 1:
        raise CourtError(
            f"{points.origin}: one point is badly placed, either {' or '.join(named)}. "
            "Check those, or mark more landmarks to tell which."
        )
    x, y = points.pixels[row] + points.offsets(fit)[row]
    raise CourtError(
        f"{points.origin}: {points.names[row]} is badly placed. The other points agree, and put it "
        f"{points.errors(fit)[row]:.0f} px away, at ({x:.0f}, {y:.0f}). Move it, rename it or leave it out."
    )


def _check_agreement(points: Points, camera: Calibration) -> None:
    scatter = _scatter(points, camera)
    cure = f"Check their names and pixels, and that the court is {points.court.name}"
    if len(points) == 4:
        cure += "; with more than four points, a badly placed one can be named"
    elif len(points) >= _CONFIG.many_points and not camera.distortion:
        cure += "; if straight lines look bent, add `distortion=True`"
    worst = _misses(points[np.argsort(-points.errors(camera))[:3]], camera)
    if scatter > _CONFIG.wrong or not _is_above(camera):
        raise CourtError(f"{points.origin}: no camera above the floor fits. Furthest off: {worst}. {cure}.")
    if scatter > _CONFIG.loose_ratio * _CONFIG.fine:
        log.warning("The points agree only loosely. Furthest off: %s. %s.", worst, cure)


def _warn_of_odd_views(points: Points, camera: Calibration) -> None:
    court, (x, y, _) = points.court, camera.centres[0]
    if np.ptp(points.world[:, 2]) < 0.1 and camera.rotations[0, 2, 2] < -_CONFIG.overhead_cosine:
        log.warning("From straight above, a flat court leaves the focal length open. Add a raised point.")
    if x < 0 < y < court.width if court.seen_from_the_end else y > court.width:
        log.warning(
            "By these points the camera is on the far side, so left, right, near and far are the opposite of "
            "what it sees. If that is not meant, exchange both pairs."
        )


def _misses(points: Points, camera: Calibration) -> str:
    errors = points.errors(camera)
    return ", ".join(f"{name} by {error:.0f} px" for name, error in zip(points.names, errors, strict=True))
