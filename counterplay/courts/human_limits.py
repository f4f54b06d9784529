"""Limits on a runner's speed and acceleration. Places are metres, and paths have one for each frame."""

import numpy as np

from counterplay.core.arrays import Array

#: From rest, in m/s². It falls in a straight line to nothing at top speed (Morin et al. 2021).
ACCELERATION = 7.0
#: Two people whose centres are nearer than this have collided.
BODY_WIDTH = 0.5


def strain(places: Array, fps: float, top_speed: float) -> tuple[Array, Array]:
    """Speed and acceleration in each frame of an (..., frames, 2) path, as shares of what is possible.

    Only gaining speed gets harder with speed; braking and turning have the full acceleration.
    """
    if places.shape[-2] < 3:
        return np.zeros(places.shape[:-1]), np.zeros(places.shape[:-1])
    velocity = np.gradient(places, axis=-2) * fps
    change = np.diff(places, 2, axis=-2)[..., np.r_[0, : places.shape[-2] - 2, -1], :] * fps**2
    speed = np.linalg.norm(velocity, axis=-1)
    gain = (change * velocity).sum(axis=-1) / np.maximum(speed, 1e-9)
    effort = np.linalg.norm(change, axis=-1) / ACCELERATION
    return speed / top_speed, np.maximum(gain / greatest_gain(speed, top_speed), effort)


def greatest_gain(speed: Array | float, top_speed: float) -> Array:
    """In m/s². Never quite nothing, so that there is something to divide by."""
    return ACCELERATION * np.maximum(1 - speed / top_speed, 0.05)
