"""Where tracklets begin and end, and how well one's motion leads into another's."""

from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.boxes import at_border, clipped, heights, middles
from counterplay.core.camera import Camera
from counterplay.trackers.detectors import ObjectClass
from counterplay.trackers.tracklet import Tracklet


@dataclass(frozen=True)
class MotionConfig:
    """Spreads are in body heights, or in the logarithm of height. Drifts add to them each second unseen."""

    velocity_seconds: float = 0.45
    kit_seconds: float = 2
    spread: float = 0.14
    drift_across: float = 0.55
    drift_up: float = 0.3  # less, since the ground is foreshortened
    drift_in_size: float = 0.06
    size_spread_at_border: float = 0.25


CONFIG = MotionConfig()


@dataclass(frozen=True)
class Endpoints:
    """One end of every tracklet, in the reference frame's pixels."""

    time: Array
    centre: Array
    velocity: Array
    height: Array
    kit: Array
    appearance: Array
    #: The share of the detections that the detector took for an official.
    official: Array
    at_border: Array


def end_of(tracklet: Tracklet, tip: int, camera: Camera, fps: float, stride: float) -> tuple:
    """One row of `Endpoints`. `tip` is 0 for the start and -1 for the end."""
    times = (tracklet.frames - tracklet.frames[tip]) / fps
    near = np.abs(times) <= max(CONFIG.velocity_seconds, 1.1 * stride / fps)
    reference = len(camera.to_reference) // 2
    boxes = camera.carry(tracklet.boxes[near], tracklet.frames[near], reference)
    # A straight line through the last half second, its slope pulled towards rest where that is short.
    terms = np.vstack([np.column_stack([np.ones(near.sum()), times[near]]), [0, 0.08]])
    centre, velocity = np.linalg.lstsq(terms, np.vstack([middles(boxes), [0, 0]]))[0]
    reach = tracklet.boxes[tip] + 0.2 * heights(tracklet.boxes[tip]) * np.array([-1, 0, 1, 0])
    leaving = at_border(clipped(reach, camera.size), camera.size)
    recent = tracklet[np.abs(times) <= CONFIG.kit_seconds]
    looks = recent.kit, recent.mean(recent.appearances), recent.mean(recent.classes == ObjectClass.OFFICIAL)
    return tracklet.frames[tip] / fps, centre, velocity, np.median(heights(boxes)), *looks, bool(leaving)


def motion_costs(
    ends: Endpoints, starts: Endpoints, rows: Array, columns: Array, key_seconds: float
) -> Array:
    """The cost of each of the `rows` of `ends` leading to that one of the `columns` of `starts`."""
    gap = starts.time[columns] - ends.time[rows]
    unseen = np.maximum(gap, 0)
    height = (ends.height[rows] + starts.height[columns]) / 2

    # People keep their course for about a second.
    coasting = np.sign(gap) * (1 - np.exp(-np.abs(gap)))
    drift = (ends.velocity[rows] + starts.velocity[columns]) / 2 * coasting[:, None]
    miss = (starts.centre[columns] - ends.centre[rows] - drift) / height[:, None]
    spread = CONFIG.spread + CONFIG.drift_across * unseen
    place = (miss[:, 0] / spread) ** 2 + (miss[:, 1] / (CONFIG.spread + CONFIG.drift_up * unseen)) ** 2
    out_of_view = ends.at_border[rows] | starts.at_border[columns]
    size_spread = CONFIG.spread + CONFIG.drift_in_size * unseen + CONFIG.size_spread_at_border * out_of_view
    size = (np.log(starts.height[columns] / ends.height[rows]) / size_spread) ** 2
    costs = 3 * np.log1p(place / 4) + place / 12 + size / 2 + 1.3 * np.log(spread / CONFIG.spread)
    return costs + np.where(out_of_view, 0.2, 1.0) * np.maximum(unseen - key_seconds, 0)
