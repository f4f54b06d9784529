"""Moving cameras onto the painted lines, in one picture or all through a shot."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.camera import Camera
from counterplay.core.progress import steps
from counterplay.courts.calibration import bundle_adjustment as bundle
from counterplay.courts.calibration.bundle_adjustment import Evidence, adjust
from counterplay.courts.calibration.cameras import Calibration
from counterplay.courts.calibration.painted_lines import Paint
from counterplay.courts.calibration.points import Points


@dataclass(frozen=True)
class RefiningConfig:
    reaches_px: tuple[float, ...] = (10, 6, 4)  # how far from its line paint is looked for, in each pass
    furthest_px: float = 48  # for a line that has just come into view
    on_line_px: float = 1.5
    stages: int = 8
    # One picture shows too little of the lens to overrule the points, so its lines may cost only this much.
    most_added_rms_px: float = 0.25
    most_refocusing_share: float = 0.025
    most_added_rms_in_shot: float = 0.008  # in diagonals of the picture
    steering_frames: int = 12  # about as many are used in each stage
    carrying_rounds: int = 12  # of adjustment to the picture's motion alone
    least_stray_spots: int = 4


_CONFIG = RefiningConfig()


def refine_picture(camera: Calibration, points: Points, paint: Paint) -> Calibration:
    """The camera nearest to the paint that fits the points almost as well; `camera` if none is nearer."""
    for error in 0.5 ** np.arange(6):
        refined = _settled(camera, [bundle.marked(points, 0, error)], {0: paint}, _CONFIG.reaches_px)
        fits_points = points.rms(refined) <= points.rms(camera) + _CONFIG.most_added_rms_px
        if fits_points and abs(refined.focals[0] / camera.focals[0] - 1) <= _CONFIG.most_refocusing_share:
            return refined if _is_nearer(refined, camera, {0: paint}) else camera
    return camera


def follow_shot(
    camera: Calibration, points: Points, frame: int, motion: Camera, paints: Mapping[int, Paint]
) -> tuple[Calibration, bool]:
    """A camera for each frame from that of `frame`, and whether the lines in `paints` improved on it.

    The picture's motion alone drifts, and a focal length that suits one view can be far off for the next. So
    the lines are taken in by stages, outwards from `frame`, each stage correcting the guess for the next.
    """
    count, flow = len(motion.to_reference), bundle.moved(motion)
    carried = adjust(camera.of_frames(np.zeros(count, int)), [flow], _CONFIG.carrying_rounds, hold=frame)
    # Even a broadcast lens bends lines by a few pixels. That shows as they cross the picture.
    cameras = replace(carried, distortion=camera.distortion or (0.0,))
    known = [bundle.marked(points, frame, 1.0), flow, bundle.lens_like(cameras)]
    outwards = sorted(paints, key=lambda index: abs(index - frame))
    last = _CONFIG.stages
    for stage in steps(range(last + 2), "Following the lines"):
        near = outwards[: 1 + stage * len(outwards) // last]
        reaches = _CONFIG.reaches_px if stage in (0, last + 1) else _CONFIG.reaches_px[:1]
        # Every few frames are enough to steer by, until the last passes.
        chosen = near if stage > last else near[:: -max(1, len(near) // _CONFIG.steering_frames)]
        in_use = {index: paints[index] for index in chosen}
        if stage <= last:
            cameras = _with_stray_lines(cameras, known, in_use)
        cameras = _settled(cameras, known, in_use, reaches)
    sound = points.rms(cameras, frame) < points.rms(camera) + _CONFIG.most_added_rms_in_shot * points.diagonal
    return (cameras, True) if sound and _is_nearer(cameras, carried, paints) else (carried, False)


def line_errors(cameras: Calibration, paints: Mapping[int, Paint]) -> tuple[Array, Array]:
    """For each picture, the median pixels from a line to its paint, and the share of the lines on paint."""
    medians, shares = [], []
    for frame, paint in paints.items():
        seen = paint.sightings(cameras, frame, _CONFIG.reaches_px[0])
        distances = seen.distances(cameras, frame)
        medians.append(np.median(distances) if len(distances) else np.nan)
        shares.append((distances < 2 * _CONFIG.on_line_px * paint.scale).sum() / max(seen.sought, 1))
    return np.array(medians), np.array(shares)


def _settled(
    cameras: Calibration, known: list[Evidence], paints: Mapping[int, Paint], reaches: Iterable[float]
) -> Calibration:
    scale = next(iter(paints.values())).scale
    for reach in reaches:
        seen = {frame: paint.sightings(cameras, frame, reach) for frame, paint in paints.items()}
        cameras = adjust(cameras, [*known, bundle.sighted(seen, doubt=scale * reach / 4)], 3)
    return cameras


def _with_stray_lines(
    cameras: Calibration, known: list[Evidence], paints: Mapping[int, Paint]
) -> Calibration:
    """Cameras that also reach the lines too far off to be seen, if that puts more lines on paint."""
    scale, reach, furthest = next(iter(paints.values())).scale, _CONFIG.reaches_px[0], _CONFIG.furthest_px
    seen = {frame: paint.sightings(cameras, frame, reach, furthest) for frame, paint in paints.items()}
    strays = ((each.distances(cameras, frame) > scale * reach).sum() for frame, each in seen.items())
    if all(count < _CONFIG.least_stray_spots for count in strays):
        return cameras
    pulled = adjust(cameras, [*known, bundle.sighted(seen, doubt=scale * furthest / 2)], 4)
    pulled, stayed = (_settled(start, known, paints, [reach]) for start in (pulled, cameras))
    return pulled if _is_nearer(pulled, stayed, paints, within=reach / 2) else stayed


def _is_nearer(
    new: Calibration, old: Calibration, paints: Mapping[int, Paint], within: float = _CONFIG.on_line_px
) -> bool:
    def support(cameras: Calibration, frame: int) -> float:
        """Roughly, how many spots of the lines lie on paint."""
        distances = paints[frame].sightings(cameras, frame, 2.5 * within).distances(cameras, frame)
        return float(np.exp(-((distances / paints[frame].scale / within) ** 2)).sum())

    return bool(np.mean([support(new, frame) - support(old, frame) for frame in paints]) > 1)
