"""Passages made from a few straight runs, for the tactical models."""

import numpy as np

from counterplay.courts import court_named
from counterplay.motion.ball.holders import NOBODY
from counterplay.motion.passage import Passage
from counterplay.motion.sides import goals_of

FPS, FRAMES = 10, 41


def passage(attack, defence, touches=((1, 0, 40),), *, court="soccer", keeper=None, loose=None):
    """Team 0, with ids from 1, attacks the right goal. Team 1's ids start at 21, and its keeper's is 30.

    A player is a place, or the two ends of a run of 4 s. `touches` are (id, first frame, last frame). The
    ball goes straight from each to the next, and after the last to the place `loose` in half a second.
    """
    players = dict(enumerate(attack, 1)) | dict(enumerate(defence, 21)) | ({30: keeper} if keeper else {})
    ids = np.array(list(players))
    places = np.stack(
        [np.linspace(*np.broadcast_to(run, (2, 2)), FRAMES) for run in players.values()], axis=1
    )
    ball, holders = np.full((FRAMES, 2), np.nan), np.full(FRAMES, NOBODY)
    for player, first, last in touches:
        holders[first : last + 1] = player
        ball[first : last + 1] = places[first : last + 1, list(players).index(player)]
    if loose:
        ball[min(touches[-1][2] + 5, FRAMES - 1)] = loose
    if len(known := np.flatnonzero(np.isfinite(ball[:, 0]))):
        ball = np.column_stack([np.interp(np.arange(FRAMES), known, axis) for axis in ball[known].T])
    court = court and court_named(court)
    return Passage(
        fps=FPS,
        court=court,
        ids=ids,
        teams=(ids > 20).astype(int),
        keepers=ids == 30,
        places=places,
        ball=np.column_stack([ball, 0 * ball[:, 0] + 0.1]),
        holders=holders,
        goals=goals_of(court),
    )
