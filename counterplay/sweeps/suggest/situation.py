"""What one player can do from some moment on: their side, who has the ball, and where there is room."""

from functools import cached_property

import numpy as np

from counterplay.core.arrays import Array, Mask
from counterplay.core.curves import runs_of
from counterplay.core.errors import CourtError, PlayError
from counterplay.motion.attack import attacking_team, teams_of
from counterplay.motion.ball.holders import NOBODY
from counterplay.motion.forecasting.models import has_model
from counterplay.motion.forecasting.window import NO_TEAM
from counterplay.motion.resolve import passages_of
from counterplay.motion.schedule import Schedule
from counterplay.motion.trajectories import Trajectories
from counterplay.scene.player_lookup import no_such_id

#: Seconds in view that a player needs for a run, and with the ball before they can play it.
_LEAST_STAY, _LEAST_SPELL = 1.0, 0.15
#: Body heights between a runner's feet and the picture's left and right edges.
_EDGE = 0.3


class Situation:
    """The real play, from the frame `first` on, for a player of the attacking `team` or of the other."""

    def __init__(self, filmed: Trajectories, player: int, first: int) -> None:
        self.field, self.lineup, self.player = filmed.field, filmed.lineup, player
        self.real, self.schedule, folder = (
            passages_of(filmed)[0],
            Schedule(filmed.field),
            str(filmed.scene.folder),
        )
        if self.real.court is None:
            raise CourtError(
                f"Plays are weighed in metres, so the scene must be calibrated. Run `calibrate({folder!r})`."
            )
        if self.real.goals is None or not has_model(self.real.court):
            raise CourtError(
                f"Plays are suggested in soccer, basketball and hockey, and not in {self.field.sport}."
            )
        if player not in self.real.columns:
            raise PlayError(f"There is no player {player}. {no_such_id(self.lineup, player)}.")
        self.court, self.column, called = (
            self.real.court,
            self.real.columns[player],
            self.lineup.called(player),
        )
        self.teams, self.team = teams_of(self.real), attacking_team(self.real, first)
        if self.teams[self.column] == NO_TEAM:
            raise PlayError(f"The team of {called} is not known. Give one with `counterplay mend team`.")
        seen = np.flatnonzero(np.isfinite(self.real.places[:, self.column, 0]))
        #: The frames between which they may leave their real path.
        self.first, self.last = max(first, int(seen[0])), int(seen[-1])
        if self.last - self.first < _LEAST_STAY * self.real.fps:
            stay = f"from {seen[0] / self.real.fps:.2f} to {self.last / self.real.fps:.2f} s"
            raise PlayError(
                f"There is no time for a play: {called} is in view {stay}, and needs {_LEAST_STAY:g} s after "
                f"{self.first / self.real.fps:.2f} s. Choose another player, or an earlier `start=`."
            )
        self.is_attacker = bool(self.teams[self.column] == self.team)
        self.in_hands = self.court.sport == "basketball"
        end = "left" if self.real.goals[1 - self.team, 0] < self.court.length / 2 else "right"
        #: The landmark that the attack shoots at, and its (3,) point.
        self.target = f"{end}_{'rim' if self.in_hands else 'goal'}"
        self.aim = np.array(self.court.landmark(self.target), float)

    @cached_property
    def own_spell(self) -> Array:
        """The frames in which the player next has the ball, and it can be seen. Maybe none."""
        spells = runs_of(self._playable & (self.real.holders == self.player))
        return next((each for each in spells if len(each) > _LEAST_SPELL * self.real.fps), np.zeros(0, int))

    @cached_property
    def feeds(self) -> Array:
        """The frames in which a team-mate could pass to the player, before they really get the ball."""
        mates = self.real.ids[(self.teams == self.team) & (self.real.ids != self.player)]
        frames = np.flatnonzero(self._playable & np.isin(self.real.holders, mates))
        return frames[frames < (self.own_spell[0] if len(self.own_spell) else self.last)]

    def without_the_ball(self) -> str:
        """Why an attacker has no pass to try."""
        cure = f"point it out with `find_ball({str(self.field.scene.folder)!r}, points=[(T, X, Y)])`"
        if np.isnan(self.real.ball).all():
            return f"Only runs are tried, since the ball was not found. For passes too, {cure}."
        return (
            f"Only runs are tried, since nobody of {self.lineup.team_name(self.team)} is seen to have the "
            f"ball in time for a pass. Give an earlier `start=`, or {cure}."
        )

    def in_view(self, frame: int, team: int) -> list[int]:
        """That team's players, but for this one."""
        there = np.isfinite(self.real.places[frame, :, 0]) & (self.teams == team)
        return [each for each in self.real.ids[there].tolist() if each != self.player]

    def has_room(self, frames: Array | int, places: Array) -> Mask:
        """Whether these places are on the court, with a whole player there in the picture."""
        feet, (left, top, right, bottom) = self.field.project(frames, places), self.field.picture
        tall, (x, y) = self.field.scene.ground.body_height(frames, feet), np.moveaxis(feet, -1, 0)
        is_shown = (left + _EDGE * tall < x) & (x < right - _EDGE * tall) & (top + tall < y) & (y < bottom)
        return is_shown & (self.field.outside(places) == 0)

    @cached_property
    def _playable(self) -> Mask:
        frames = np.arange(len(self.real.ball))
        return (frames >= self.first) & np.isfinite(self.real.ball[:, 0]) & (self.real.holders != NOBODY)
