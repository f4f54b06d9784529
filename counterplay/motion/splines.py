"""Smooth runs over the ground. Places are in metres and times in seconds."""

from collections.abc import Callable

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from counterplay.core.arrays import Array

#: The most speed at a waypoint, as a multiple of the slower leg's.
_WAYPOINT_PACE = 1.5
#: How long a late player takes to ease off, and to pick up again.
_EASING_SECONDS = 0.4
#: In m/s².
_BRAKING = 4.5
#: How long a player takes to turn from the real course onto the new one.
_TURN_SECONDS = 0.9


def through(
    times: Array, places: Array, first_velocity: Array, last_velocity: Array
) -> Callable[[Array], Array]:
    """A run that is at `places[i]` at `times[i]`, and afterwards brakes to a stop."""
    legs = np.diff(places, axis=0) / np.diff(times)[:, None]
    turns = (legs[:-1] + legs[1:]) / 2
    # No faster at a waypoint than the slower leg allows, so that a repeated waypoint means standing still.
    speeds = np.linalg.norm(legs, axis=1)
    allowed = _WAYPOINT_PACE * np.minimum(speeds[:-1], speeds[1:])
    turns *= np.minimum(1, allowed / np.maximum(np.linalg.norm(turns, axis=1), 1e-9))[:, None]
    spline = CubicHermiteSpline(times, places, np.vstack([legs[0], turns, last_velocity]))
    turning = min(_TURN_SECONDS, times[1] - times[0])

    def run(at: Array) -> Array:
        early = np.clip(at - times[0], 0, turning)[:, None]
        momentum = (first_velocity - legs[0]) * early * (1 - early / turning) ** 2
        return spline(np.clip(at, times[0], times[-1])) + momentum + braking(last_velocity, at - times[-1])

    return run


def braking(velocity: Array, elapsed: Array, rate: float = _BRAKING) -> Array:
    """How far a player has gone while slowing to a stop."""
    seconds = max(float(np.linalg.norm(velocity)) / rate, 1e-6)
    late = np.clip(elapsed, 0, seconds)[:, None]
    return velocity * late * (1 - late / seconds / 2)


def continued(places: Array, count: int, fps: float) -> Array:
    """A place for each of `count` frames. Where the given ones run out, the player slows to a stop."""
    velocity = (places[-1] - places[-2:][0]) * fps
    return np.vstack([places, places[-1] + braking(velocity, np.arange(1, count - len(places) + 1) / fps)])


def ramp(elapsed: Array, seconds: float) -> Array:
    """The time on a clock that takes `seconds` to get up to speed."""
    return np.clip(elapsed, 0, seconds) ** 2 / (2 * seconds) + np.maximum(elapsed - seconds, 0)


def delayed_clock(elapsed: Array, delay: float, *, standing_start: bool) -> Array:
    """The real time that a late player has reached, who eases off, waits, and picks up again."""
    ease = min(_EASING_SECONDS, 2 * delay if standing_start else delay)
    if standing_start:
        return ramp(elapsed - delay + ease / 2, ease)
    return elapsed - ramp(elapsed, ease) + ramp(elapsed - delay, ease)


def fading(elapsed: Array, seconds: float) -> Array:
    """From 1 at the start smoothly down to 0."""
    share = np.clip(elapsed / seconds, 0, 1)
    return 1 - share**2 * (3 - 2 * share)
