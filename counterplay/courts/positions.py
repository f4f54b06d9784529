"""Where people are on the court, from their boxes."""

from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array, Boxes
from counterplay.core.boxes import at_border, feet, heights, widths
from counterplay.core.camera import Frames
from counterplay.core.curves import directions, smoothed
from counterplay.core.tracks import Role, Tracks
from counterplay.courts.calibration.cameras import Calibration


@dataclass(frozen=True)
class BodyConfig:
    half_shoe_m: float = 0.13  # a box ends at the nearest edge of a shoe, not at the spot under the body
    height_m: float = 1.8  # of the box of someone who is never seen whole
    width_m: float = 0.7
    smoothing_s: float = 0.14  # long enough to average a stride away
    weight_without_feet: float = 0.3  # of a place that is inferred from the head, which bobs
    height_range_m: tuple[float, float] = (0.8, 2.4)


_BODY = BodyConfig()


def ground_paths(tracks: Tracks, calibration: Calibration, fps: float) -> dict[int, Array]:
    """Each person's smoothed (frames, 2) places in metres; NaN where they are not tracked."""
    people, paths = tracks[tracks.role != Role.BALL], {}
    for number in people.ids:
        track = people.of(number)
        boxes = track.pixels(calibration.size)
        places = standing_places(calibration, track.frame, boxes)
        known = np.isfinite(places).all(axis=1)
        paths[number] = np.full((len(calibration), 2), np.nan)
        if known.any():
            frames = track.frame[known]
            weights = np.where(_cut_sides(boxes[known], calibration)[3], _BODY.weight_without_feet, 1)
            path = smoothed(frames - frames[0], places[known], weights, _BODY.smoothing_s * fps)
            paths[number][frames] = path[frames - frames[0]]
    return paths


def speeds(path: Array, fps: float) -> Array:
    """Metres a second in each frame of a (frames, 2) path; NaN where no frame beside it has a place."""
    steps = np.pad(np.diff(path, axis=0), [(1, 1), (0, 0)], constant_values=np.nan)
    before, after = steps[:-1], steps[1:]
    velocity = np.where(np.isnan(before), after, np.where(np.isnan(after), before, (before + after) / 2))
    return np.linalg.norm(velocity, axis=1) * fps


def standing_places(calibration: Calibration, frames: Array, boxes: Boxes) -> Array:
    """The spots under one person, from their (n, 4) pixel boxes, also where the picture's edge cuts them."""
    places = calibration.locate(frames, feet(boxes))
    whole = ~at_border(boxes, calibration.size) & np.isfinite(places).all(axis=1)
    tall, wide = _BODY.height_m, _BODY.width_m
    if whole.any():
        tall = _stature(calibration, frames[whole], boxes[whole])
        wide = tall * float(np.median((widths(boxes) / np.maximum(heights(boxes), 1))[whole]))
    left, _, right, below = _cut_sides(boxes, calibration)
    x, y = feet(boxes).T
    for _ in range(8):  # the box depends on the place, and the other way round
        spot, head = calibration.project(frames, places), _above(calibration, frames, places, tall)
        expected = box_feet(calibration, frames, places, tall)
        height = expected[:, 1] - head[:, 1]
        y = np.where(below, np.maximum(boxes[:, 1] + height, boxes[:, 3]), y)
        x = np.where(left, np.minimum(feet(boxes)[:, 0], boxes[:, 2] - height * wide / tall / 2), x)
        x = np.where(right, np.maximum(feet(boxes)[:, 0], boxes[:, 0] + height * wide / tall / 2), x)
        better = calibration.locate(frames, spot + np.column_stack([x, y]) - expected)
        places = np.where(np.isfinite(better), better, places)
    return places


def box_feet(calibration: Calibration, frames: Frames, places: Array, tall: float = _BODY.height_m) -> Array:
    """The middle of the bottom edge of the box of someone at these places: `standing_places` backwards.

    Towards the picture's sides an upright body leans, so the box is centred on the waist and not the feet.
    """
    toes = calibration.project(frames, places - _BODY.half_shoe_m * _away(calibration, frames, places))
    return np.stack([_above(calibration, frames, places, tall / 2)[..., 0], toes[..., 1]], axis=-1)


def _stature(calibration: Calibration, frames: Array, boxes: Boxes) -> float:
    """How high above a person's spot the top of their box usually is."""
    toes = calibration.locate(frames, feet(boxes))
    places = toes + _BODY.half_shoe_m * _away(calibration, frames, toes)
    rays = calibration.rays(frames, np.column_stack([feet(boxes)[:, 0], boxes[:, 1]]))
    centres = calibration.centres[frames]
    reach = np.linalg.norm(places - centres[:, :2], axis=1) / np.linalg.norm(rays[:, :2], axis=1)
    height = np.median(centres[:, 2] + reach * rays[:, 2]) - calibration.court.floor
    return float(np.clip(height, *_BODY.height_range_m))


def _away(calibration: Calibration, frames: Frames, places: Array) -> Array:
    return directions(places - calibration.centres[frames][..., :2])


def _above(calibration: Calibration, frames: Frames, places: Array, height: float) -> Array:
    return calibration.project(frames, np.insert(places, 2, calibration.court.floor + height, axis=-1))


def _cut_sides(boxes: Boxes, calibration: Calibration) -> Array:
    """(4, n). A box that reaches past the picture's edge is whole."""
    return (np.abs(boxes - [0, 0, *calibration.size]) < 1).T
