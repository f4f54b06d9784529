"""A candidate play as a `Passage`, without the boxes and the checks that resolving it makes."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.constants import g

from counterplay.core.arrays import Array
from counterplay.motion import splines
from counterplay.motion.ball.holders import NOBODY
from counterplay.motion.ball.trajectory import TUNING as BALL
from counterplay.motion.ball.trajectory import Kick
from counterplay.motion.moves import TUNING as MOVES
from counterplay.motion.passage import Passage
from counterplay.motion.sequences import Sequence
from counterplay.plays.edits import Edit
from counterplay.plays.play import Play
from counterplay.sweeps.suggest.situation import Situation


class Sketcher:
    """The player's run, and the ball's way without its touches and bounces."""

    def __init__(self, situation: Situation) -> None:
        self._situation, self._real = situation, situation.real
        # Several candidates share each run.
        self.path = cache(self._path)

    def passage(self, play: Play) -> Passage | None:
        """None if the run has no room, or a ball does not arrive in the picture before the end."""
        situation, real = self._situation, self._real
        if (path := self.path(play.players.get(situation.player))) is None:
            return None
        places, ball, holders = real.places.copy(), real.ball.copy(), real.holders.copy()
        places[:, situation.column] = path
        carried = holders == situation.player
        ball[carried, :2] += np.nan_to_num(path - real.places[:, situation.column])[carried]
        kicks = []
        for event in play.ball:
            start = round(event.t * real.fps)
            if event.receiver is None:
                ends, speed = np.tile(situation.aim, (len(ball), 1)), BALL.shot_speed
            else:
                ends = np.column_stack(
                    [places[:, real.columns[event.receiver]], np.full(len(ball), self._lift)]
                )
                speed = BALL.pass_speed
            if holders[start] == NOBODY:
                return None
            ball[start, 2] = BALL.release[event.receiver is None] * situation.in_hands
            if (arrival := _arrival(ball[start], ends[start:], speed, real.fps)) is None:
                return None
            kicker, is_shot, (x, y, _) = int(holders[start]), event.receiver is None, ends[start + arrival]
            kicks.append(Kick(kicker, arrival / real.fps, start, is_shot, event.receiver, (x, y)))
            ball[start : start + arrival] = _flight(ball[start], ends[start + arrival], arrival, real.fps)
            ball[start + arrival :] = ends[start + arrival :]
            holders[start + 1 :] = NOBODY
            if event.receiver is not None:
                holders[start + arrival :] = event.receiver
                holders[np.isnan(ball[:, 0]) & (np.arange(len(ball)) > start)] = NOBODY
        return replace(real, places=places, ball=ball, holders=holders, kicks=kicks)

    @property
    def _lift(self) -> float:
        return BALL.hands * self._situation.in_hands

    def _path(self, edit: Edit | None) -> Array | None:
        """(frames, 2) metres, or None for a run that leaves the court or the picture."""
        situation = self._situation
        path = self._real.places[:, situation.column].copy()
        if edit is None:
            return path
        frames = situation.schedule.people[situation.player].frames_from(edit.start)
        path[frames] = self._through(edit, frames) if edit.path else self._marking(edit)
        has_room = situation.has_room(frames, path[frames])
        # It may start at the edge, but must not go there.
        return path if has_room[has_room.argmax() :].all() else None

    def _through(self, edit: Edit, frames: Array) -> Array:
        """Not eased into human limits as a play's run is, which is slow and changes a candidate's little."""
        course, fps = self._situation.schedule.people[self._situation.player].course, self._real.fps
        times = np.array([frames[0] / fps, *(point.t for point in edit.path)])
        knots = np.array([course.place(frames[0]), *(point.to for point in edit.path)])
        last = MOVES.last_pace * (knots[-1] - knots[-2]) / (times[-1] - times[-2])
        return splines.through(times, knots, course.velocity(frames[0]), last)(frames / fps)

    def _marking(self, edit: Edit) -> Array:
        player, schedule = self._situation.player, self._situation.schedule
        motion = Sequence(Play(units="metres", players={player: edit}), player, schedule.people).advance(
            schedule.paths
        )
        assert motion is not None
        return motion.places


def _arrival(origin: Array, ends: Array, speed: float, fps: float) -> int | None:
    """The frames that the ball takes to meet whoever is at `ends`."""
    climbing = BALL.climb * np.maximum(ends[:, 2] - BALL.hands, 0)
    needed = BALL.least_flight + np.linalg.norm(ends[:, :2] - origin[:2], axis=1) / speed + climbing
    reached = np.flatnonzero(needed <= np.arange(len(ends)) / fps)
    return int(reached[0]) if len(reached) else None


def _flight(origin: Array, end: Array, frames: int, fps: float) -> Array:
    """Along the ground, or through the air if it ends above it."""
    shares = np.arange(frames) / frames
    rise = (end[2] > 0) * g * (frames / fps) ** 2 / 8
    return origin + np.outer(shares, end - origin) + np.outer(4 * rise * shares * (1 - shares), [0, 0, 1])
