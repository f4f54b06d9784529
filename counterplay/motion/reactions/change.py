"""What a play changes of the real one: from when, and whom that frees from the old play."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from counterplay.core.arrays import Array, Mask
from counterplay.motion.ball.holders import NOBODY
from counterplay.motion.passage import Passage


@dataclass(frozen=True)
class ChangeTuning:
    same: float = 0.005  # metres within which a player or the ball is where they really were
    elsewhere: float = 1.5  # metres from the real ball at which the play has become another
    release: float = 0.5  # the most seconds by which that may follow the pass that caused it
    playing: float = 1.8  # metres from the real ball within which someone was playing it or contesting it
    playing_seconds: float = 0.3  # for which they were, since a ball also flies past people
    overhead: float = 3.2  # metres above which nobody plays it
    tussle: float = 2.5  # metres within which one player can hide another
    keeping: float = 18.0  # metres from the real ball within which a keeper was set for it


TUNING = ChangeTuning()


@dataclass(frozen=True, eq=False)
class Change:
    """Times are frames, and the arrays have an entry for each of the play's players."""

    #: The last frame that is as it really was.
    cause: int
    #: When the ball sets off for somewhere else, if it does.
    turn: int | None
    #: Until when each must keep to their path, because the play says so or has them touch the ball.
    bound: Array
    #: Those whose real movements after the `turn` were about the real ball.
    involved: Mask

    @classmethod
    def of(cls, real: Passage, play: Passage, free: Mask, attack: Mask) -> Self | None:
        """None if the play changes nothing. `real` has the play's players, in its order."""
        moved = _differs(real.places, play.places)
        differs = moved.any(axis=1) | _differs(real.ball, play.ball)
        if not differs.any():
            return None
        cause, frames = max(int(differs.argmax()) - 1, 0), np.arange(len(differs))
        is_elsewhere = np.linalg.norm(play.ball - real.ball, axis=1) > TUNING.elsewhere
        turn = max(_turn(play, is_elsewhere), cause) if is_elsewhere.any() else None
        # A defender who really won the ball may be drawn away, and the ball then goes along.
        touches = (play.holders[:, None] == play.ids) & (attack | (play.holders != real.holders)[:, None])
        bound = np.where(free & ~moved.any(axis=0), (touches * frames[:, None]).max(axis=0), len(frames))
        return cls(cause, turn, bound, free & _involved(real, is_elsewhere))

    def dropping(self, frames: Array) -> Mask:
        """(frames, N): who has dropped the old play by then."""
        return self.involved & (frames > (self.turn or 0))[:, None]


def _differs(real: Array, scripted: Array) -> Mask:
    return ~np.isclose(real, scripted, rtol=0, atol=TUNING.same, equal_nan=True).min(axis=-1)


def _turn(play: Passage, is_elsewhere: Mask) -> int:
    first = int(is_elsewhere.argmax())
    held = np.flatnonzero(play.holders[: first + 1] != NOBODY)
    return int(held[-1]) if len(held) and first - held[-1] <= TUNING.release * play.fps else first


def _involved(real: Passage, is_elsewhere: Mask) -> Mask:
    ball, holders = real.ball[is_elsewhere], real.holders[is_elsewhere]
    gaps = np.linalg.norm(real.places[is_elsewhere] - ball[:, None, :2], axis=-1)
    playing = (gaps < TUNING.playing) & (ball[:, 2:] < TUNING.overhead)
    is_near = playing | (real.keepers & (gaps < TUNING.keeping))
    involved = (is_near.sum(axis=0) >= TUNING.playing_seconds * real.fps) | np.isin(real.ids, holders)
    # Someone whom the tracker loses behind one of those is in the same tussle, and is painted out with them.
    lasts = len(real.places) - 1 - np.isfinite(real.places[::-1, :, 0]).argmax(axis=0)
    ends = real.places[lasts, np.arange(len(lasts))]
    is_beside = (
        np.linalg.norm(real.places[lasts][:, involved] - ends[:, None], axis=-1) < TUNING.tussle
    ).any(axis=1)
    return involved | (is_beside & is_elsewhere[lasts] & (lasts < len(real.places) - 1))
