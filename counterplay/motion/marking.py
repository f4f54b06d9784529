"""Staying between an opponent and the goal. Places are metres, one for each frame."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from counterplay.core.arrays import Array
from counterplay.courts.human_limits import BODY_WIDTH


@dataclass(frozen=True)
class MarkingTuning:
    glance: float = 0.2  # seconds over which the opponent's velocity is judged
    foresight: float = 2.0  # seconds by which the marker drops off ahead of a sprint
    least_lead: float = 0.3  # the share of the marking distance to keep as a lead at all times
    rounds: int = 8  # how often the marker may drop off further
    caution: float = 2.0  # metres dropped for each metre of lead that is missing
    smoothing: float = 0.25  # seconds over which dropping off is eased


TUNING = MarkingTuning()


@dataclass(frozen=True, eq=False)
class GoalSide:
    """A marker's task: to be nearer to the `goal` than the player `opponent` is."""

    opponent: int
    goal: Array

    def lead(self, marker: Array, opponent: Array) -> Array:
        """The marker's lead in metres. NaN where one is absent, or the opponent leaves no room."""
        room = np.linalg.norm(opponent - self.goal, axis=1)
        return np.where(room > BODY_WIDTH, room - np.linalg.norm(marker - self.goal, axis=1), np.nan)

    def run(
        self, chase: Callable[[Array], Array], opponent: Array, expected: Array, distance: float, fps: float
    ) -> Array:
        """The marker keeps `distance` from where the opponent is `expected`, and more before being outrun.

        `chase` gives the run after a moving spot.
        """
        way = self.goal - expected
        room = np.maximum(np.linalg.norm(way, axis=1), 1e-9)
        wanted = TUNING.least_lead * np.minimum(distance, room)
        cushion, runs = np.zeros(len(way)), []
        for _ in range(TUNING.rounds):
            places = chase(expected + way * np.minimum((distance + cushion) / room, 1)[:, None])
            lead = self.lead(places, opponent)
            runs.append(((lead < 0).sum(), places))
            # Dropping off does not help someone who has yet to get there.
            shortfall = np.nan_to_num(wanted - lead).clip(0) * ((lead > 0).cumsum() > 0)
            if not (shortfall > wanted / 2)[np.argmax(lead > wanted / 2) :].any():
                break
            cushion += TUNING.caution * _in_good_time(shortfall, fps)
        return min(runs, key=lambda run: run[0])[1]


def anticipated(opponent_at: Callable[[Array], Array], frames: Array, reaction: float, fps: float) -> Array:
    """Where the opponent would be, had they run on as they did `reaction` seconds ago."""
    seen = frames - reaction * fps
    last, before = opponent_at(seen), opponent_at(seen - TUNING.glance * fps)
    return last + (last - before) * reaction / TUNING.glance


def _in_good_time(needed: Array, fps: float) -> Array:
    """For each frame, smoothly, the most that is needed soon after it."""
    half = round(TUNING.foresight * fps / 2)
    soon = maximum_filter1d(needed, 2 * half + 1, mode="constant", origin=-half)
    return gaussian_filter1d(soon, TUNING.smoothing * fps, mode="nearest")
