"""A person as they were filmed, and the motion that a play gives them instead."""

from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.ground_paths import Course
from counterplay.core.tracks import Tracks
from counterplay.motion.field import Field
from counterplay.motion.marking import GoalSide
from counterplay.motion.problems import Problem


@dataclass(frozen=True, eq=False)
class TrackedPerson:
    field: Field
    id: int
    #: Their own real boxes; or, for a copy, the original's.
    filmed: Tracks
    #: Where they go if they are left alone, in metres.
    course: Course
    is_copy: bool = False

    @property
    def real(self) -> Tracks:
        return self.filmed[:0] if self.is_copy else self.filmed

    @property
    def path(self) -> Array:
        return self.field.path(self.course)

    def frames_from(self, seconds: float) -> Array:
        """The frames from that time, or from the nearest one on the course, to the scene's end."""
        scene = self.field.scene
        first = np.clip(seconds * scene.fps + 1e-6, *self.course.frames[[0, -1]])
        return np.arange(int(first), scene.frame_count)


@dataclass(frozen=True, eq=False)
class Movement:
    """A player's places from frame `first` on. After those the player is gone, or rejoins the real course."""

    first: int
    places: Array
    rejoins: bool = False
    #: The frames in which the feet must be exactly at their place.
    stops: tuple[int, ...] = ()
    #: If it is made from the real course, the frame of it that each place stands for.
    clock: Array | None = None
    #: The player whose real run it takes up.
    replaces: int | None = None
    goal: Array | None = None
    goal_side: GoalSide | None = None
    #: What was asked and could not be done.
    failure: Problem | None = None

    @property
    def frames(self) -> Array:
        return self.first + np.arange(len(self.places))
