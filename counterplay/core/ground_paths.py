"""A person's course over the ground, recovered from their boxes."""

from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array, Boxes
from counterplay.core.boxes import at_border, feet, heights, widths
from counterplay.core.camera import Ground
from counterplay.core.curves import smoothed
from counterplay.core.tracks import Tracks

#: Long enough to average a stride away.
_SMOOTHING_SECONDS = 0.14
#: A box's width over its height, for someone who is never seen whole.
_USUAL_ASPECT = 0.45


@dataclass(frozen=True, eq=False)
class Course:
    """Parallel arrays for every frame from the first to the last, gaps included."""

    frames: Array
    #: On the ground, in body heights.
    places: Array
    #: Body heights a second.
    velocities: Array
    #: The box's height, as a share of a typical person's.
    stature: float

    @classmethod
    def of(cls, track: Tracks, ground: Ground, fps: float) -> "Course":
        boxes = track.pixels(ground.camera.size)
        whole = ~at_border(boxes, ground.camera.size)
        typical = np.maximum(ground.body_height(track.frame, feet(boxes)), 1)
        stature = float(np.median((heights(boxes) / typical)[whole])) if whole.any() else 1.0
        aspect = float(np.median((widths(boxes) / heights(boxes))[whole])) if whole.any() else _USUAL_ASPECT
        located = ground.locate(track.frame, _true_feet(track.frame, boxes, ground, stature, aspect))
        places = smoothed(track.frame - track.frame[0], located, 1.0, _SMOOTHING_SECONDS * fps)
        velocities = np.gradient(places, axis=0) * fps if len(places) > 1 else np.zeros_like(places)
        return cls(np.arange(track.frame[0], track.frame[-1] + 1), places, velocities, stature)

    def place(self, frames: Array | float) -> Array:
        """Also between frames. Before the first and after the last, the person stands still."""
        return np.stack([np.interp(frames, self.frames, axis) for axis in self.places.T], axis=-1)

    def velocity(self, frames: Array | float) -> Array:
        return np.stack([np.interp(frames, self.frames, axis) for axis in self.velocities.T], axis=-1)


def _true_feet(frames: Array, boxes: Boxes, ground: Ground, stature: float, aspect: float) -> Array:
    """Where the feet are, also where the picture's edge has cut the box."""
    width, height = ground.camera.size
    x, y = feet(boxes).T
    below = np.abs(boxes[:, 3] - height) < 1
    for _ in range(8):  # the height depends on where the feet are, and the other way round
        tall = stature * ground.body_height(frames, np.column_stack([x, y]))
        y = np.where(below, np.maximum(boxes[:, 1] + tall, height), y)
    x = np.where(np.abs(boxes[:, 0]) < 1, np.minimum(x, boxes[:, 2] - aspect * tall / 2), x)
    x = np.where(np.abs(boxes[:, 2] - width) < 1, np.maximum(x, boxes[:, 0] + aspect * tall / 2), x)
    return np.column_stack([x, y])
