"""What a path means for the body that runs it: speed, facing and place in the run cycle."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import make_interp_spline

from counterplay.core.arrays import Array

# Below this speed in m/s a direction is mostly noise, so a person keeps facing the same way.
_TURNING_SPEED = 0.2


@dataclass(frozen=True, eq=False)
class BodyMotion:
    """One row for each moment. Angles are radians and never wrap, so they can be interpolated."""

    position: Array
    speed: Array
    heading: Array
    phase: Array

    @classmethod
    def along(cls, position: Array, rate: float, *, phase: float, heading: float = 0.0) -> "BodyMotion":
        """Start at `phase`, and face `heading` until the path gives a direction."""
        velocity = np.gradient(position, axis=0) * rate if len(position) > 1 else np.zeros((1, 2))
        speed = np.linalg.norm(velocity, axis=1)
        headings = np.append(heading, np.arctan2(velocity[:, 1], velocity[:, 0]))
        last_moving = np.maximum.accumulate((speed > _TURNING_SPEED) * np.arange(1, len(speed) + 1))
        covered = np.linalg.norm(np.diff(position, axis=0), axis=1)
        cycle_length = 1.2 + 0.42 * covered * rate
        cycles = np.append(0, np.cumsum(covered / cycle_length))
        return cls(position, speed, np.unwrap(headings[last_moving]), phase + 2 * np.pi * cycles)

    def resampled(self, times: Array, new_times: Array) -> "BodyMotion":
        return BodyMotion(*(resample(column, times, new_times) for column in vars(self).values()))

    def redirected(self, position: Array, rate: float) -> "BodyMotion":
        """The same motion up to the moment that `position` departs from it, and a new one from there."""
        departs = ~np.isclose(position, self.position, rtol=0, atol=1e-6).all(axis=1)
        if not departs.any():
            return self
        kept = max(int(departs.argmax()) - 1, 0)
        rest = BodyMotion.along(position[kept:], rate, phase=self.phase[kept], heading=self.heading[kept])
        columns = zip(vars(self).values(), vars(rest).values(), strict=True)
        return BodyMotion(*(np.concatenate([old[:kept], new]) for old, new in columns))


def resample(values: Array, times: Array, new_times: Array) -> Array:
    return make_interp_spline(times, values, k=1)(new_times)
