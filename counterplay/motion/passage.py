"""`Passage`: some seconds of play as plain arrays in metres, for the models of movement and of tactics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from counterplay.core.arrays import Array, Mask
from counterplay.courts.model import Court
from counterplay.motion.ball.holders import NOBODY
from counterplay.motion.ball.trajectory import BallScript, Kick
from counterplay.motion.field import Field
from counterplay.motion.forecasting.window import team_numbers
from counterplay.motion.sides import own_goals


@dataclass(frozen=True, eq=False, kw_only=True)
class Passage:
    """The players and the ball in every frame, with NaN where they are absent or out of view."""

    fps: float
    #: None if the metres are rough ones.
    court: Court | None
    #: (N,) each. A team is 0, 1 or `NO_TEAM`.
    ids: Array
    teams: Array
    keepers: Mask
    #: (frames, N, 2).
    places: Array
    #: (frames, 3): the ball's centre.
    ball: Array
    #: (frames,): the id of whoever has it, or `NOBODY`.
    holders: Array
    #: (2, 2): the goal that each team defends. None if there is no court, or it has no goals.
    goals: Array | None
    #: The play's own passes and shots.
    kicks: Sequence[Kick] = ()
    #: (frames, 2): the ground under the ball as it was filmed, if that may differ from `ball`.
    filmed_ball: Array | None = None
    #: (frames, 3): the camera. A ball in the air is only known to be somewhere on its line of sight.
    camera: Array | None = None

    @classmethod
    def of(
        cls, field: Field, paths: Mapping[int, Array], ball: BallScript | None, copies: Mapping[int, int]
    ) -> Self:
        """From each id's (frames, 2) metres. Referees are left out, and a copy has its original's team."""
        scene = field.scene
        ids = [each for each in (*scene.players, *copies) if each in paths]
        people = [scene.manifest.people[copies.get(each, each)] for each in ids]
        return cls(
            fps=scene.fps,
            court=field.court,
            ids=np.array(ids),
            teams=team_numbers([person.team for person in people]),
            keepers=np.array([person.goalkeeper for person in people]),
            places=np.stack([paths[each] for each in ids], axis=1),
            ball=ball.points if ball else np.full((scene.frame_count, 3), np.nan),
            holders=ball.holders if ball else np.full(scene.frame_count, NOBODY),
            kicks=ball.kicks if ball else (),
            filmed_ball=ball.real_places if ball else None,
            camera=field.calibration.centres if field.calibration else None,
            # From the real play, so that no what-if turns the teams round.
            goals=own_goals(
                field.court,
                field.seen_places(),
                team_numbers([scene.teams[each] for each in scene.players]),
                np.array([scene.manifest.people[each].goalkeeper for each in scene.players]),
            ),
        )

    def without(self, absent: Mapping[int, Mask]) -> Self:
        """With these players out of view in these frames, unless they have the ball."""
        places = self.places.copy()
        for player in absent.keys() & self.columns.keys():
            places[absent[player] & (self.holders != player), self.columns[player]] = np.nan
        return replace(self, places=places)

    @cached_property
    def columns(self) -> dict[int, int]:
        """Each id's place along the players' axis."""
        return {player: column for column, player in enumerate(self.ids.tolist())}
