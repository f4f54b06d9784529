"""The ball's place in three dimensions, at the moments when one camera can tell it."""

from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array, Boxes
from counterplay.core.boxes import grown
from counterplay.core.errors import CourtError
from counterplay.courts.calibration.cameras import Calibration
from counterplay.courts.flight import Flight

#: The height of its centre on the ground, in sports where it is not carried: a carried ball looks the same.
_ROLLS_AT = {"soccer": 0.11, "hockey": 0.01}
#: Drag hides the depth of a lighter ball's flight.
_HEAVY_BALLS = ("basketball", "soccer", "volleyball")


@dataclass(frozen=True)
class BallCertaintyConfig:
    #: Drag hides the depth of a faster flight.
    fastest_flight_m_s: float = 16.0
    #: It must be seen, untouched, for so long before and after.
    around_s: float = 0.33
    #: More is not friction, but a touch, or a fall seen from less than 50° above.
    friction_m_s2: float = 8.0
    worst_fit_widths: float = 0.002
    lowest_flight_m: float = 0.4
    widest_spread_m: float = 0.5
    fewest_sightings: int = 5
    sightings_per_reach: float = 1.6  # of the 2 that it would have if it were always seen
    beyond_court_m: float = 3.0
    hands: tuple[float, float, float] = (0.1, 0.2, -0.3)  # a box is grown so: sides, above, below


CONFIG = BallCertaintyConfig()


def ball_point(
    calibration: Calibration, frame: int, fps: float, frames: Array, pixels: Array, people: Boxes
) -> tuple[Array, float, bool] | None:
    """Its centre, how many metres a fit adds to the doubt, and whether it is in flight. None if unknown.

    It was seen at `pixels` in `frames`. `people` are the pixel boxes of this frame.
    """
    reach = max(2, round(CONFIG.around_s * fps))
    near = np.abs(frames - frame) <= reach
    frames, pixels = frames[near], pixels[near]
    if frame not in frames or len(frames) < max(CONFIG.fewest_sightings, CONFIG.sightings_per_reach * reach):
        return None

    def fits(flight: Flight) -> bool:
        misses = np.linalg.norm(calibration.project(frames, flight.at(frames / fps)) - pixels, axis=1)
        on_court = calibration.court.contains(flight.at(frame / fps), CONFIG.beyond_court_m)
        return bool(on_court and misses.max() < CONFIG.worst_fit_widths * calibration.size[0])

    sport, pixel, hands = calibration.court.sport, pixels[frames == frame][0], grown(people, *CONFIG.hands)
    try:
        if sport in _ROLLS_AT and not ((hands[:, :2] < pixel) & (pixel < hands[:, 2:])).all(axis=1).any():
            places = calibration.locate(frames, pixels, _ROLLS_AT[sport])
            roll = Flight.through(frames / fps, np.insert(places, 2, _ROLLS_AT[sport], axis=1))
            if fits(roll) and np.linalg.norm(roll.acceleration) < CONFIG.friction_m_s2:
                return roll.at(frame / fps), 0.0, False
        if sport in _HEAVY_BALLS and fits(flight := Flight.seen(calibration, frames, pixels, fps)):
            point, spread = flight.at(frame / fps), _spread(calibration, frame, fps, frames, pixels)
            is_slow = np.linalg.norm(flight.velocity) < CONFIG.fastest_flight_m_s
            if is_slow and point[2] > CONFIG.lowest_flight_m and spread < CONFIG.widest_spread_m:
                return point, spread, True
    except CourtError:  # above the horizon, or not falling
        pass
    return None


def _spread(calibration: Calibration, frame: int, fps: float, frames: Array, pixels: Array) -> float:
    """The jackknife's standard error of a flight's point."""
    points = [
        Flight.seen(calibration, frames[kept], pixels[kept], fps).at(frame / fps)
        for kept in ~np.eye(len(frames), dtype=bool)
    ]
    return float(np.sqrt((len(frames) - 1) * np.var(points, axis=0).sum()))
