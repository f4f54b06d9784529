"""What every movement model is asked and answers: a few seconds of play, with some places unknown."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from counterplay.core.arrays import Array, Mask
from counterplay.courts.model import Court

#: Seconds from one step to the next.
STEP = 0.12
#: A window's steps up to and including the present, and after it.
PAST, FUTURE = 8, 40
#: Beside the teams 0 and 1.
BALL, NO_TEAM = 2, 3
#: The steps by which a response follows its cause, at least.
LAG = 2


@dataclass(frozen=True, eq=False)
class Window:
    """Several versions of one stretch of play, which a model fills in at once."""

    #: (versions, PAST + FUTURE, N, 2) metres, with NaN where unknown. Everyone is known in some step, and
    #: whoever is to be predicted is known at the present.
    places: Array
    #: (N,) of 0, 1, `BALL` or `NO_TEAM`. There is at most one ball.
    teams: Array
    #: (versions, PAST + FUTURE, N): False while someone takes no part, as when a play removes them.
    present: Mask
    #: None if the metres are rough ones, in which no goal is known.
    court: Court | None


class MovementModel(Protocol):
    """Both methods return all places, with those that were given unchanged."""

    def forecast(self, window: Window) -> tuple[Array, Array]:
        """The likeliest places, and the (versions, steps, N) metres by which each is expected to miss."""

    def respond(self, window: Window) -> Array:
        """The likeliest places, each from no more than what was given up to `LAG` steps earlier."""


def sampled(places: Array, frames: Array) -> Array:
    """(frames, ...) places at these frames, which may fall between two. NaN outside them."""
    # A rate such as 8.33 is meant to fall on the frames.
    frames = np.where(np.abs(frames - np.rint(frames)) < 0.03, np.rint(frames), frames)
    before, after = (np.clip(each(frames), 0, len(places) - 1).astype(int) for each in (np.floor, np.ceil))
    shares = np.where((frames < 0) | (frames > len(places) - 1), np.nan, frames - before)
    return places[before] + shares.reshape(-1, *[1] * (places.ndim - 1)) * (places[after] - places[before])


def team_numbers(teams: list[int | None]) -> Array:
    return np.array([team if team in (0, 1) else NO_TEAM for team in teams])
