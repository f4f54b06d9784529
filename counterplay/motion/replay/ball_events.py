"""A recorded ball as a play's passes and shots."""

from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from counterplay.core.arrays import Array

#: Metres within which a player has the ball, and how fast, in m/s, it may then move against them.
_REACH, _SLIP = 1.5, 4.0
_SHORTEST_HOLD = 0.25
#: Metres that a loose ball may be from a steady, straight flight before that is split in two.
_TOLERANCE = 1.0


def ball_events(ball: Array, players: Mapping[int, Array], fps: float) -> list[dict[str, Any]]:
    """From the ball's (frames, 3) and the players' (frames, 2) places, with NaN where they are unknown.

    The first event takes one frame. It brings the scene's ball to where the recorded one starts.
    """
    known = np.flatnonzero(np.isfinite(ball[:, 0]))
    if len(known) < 2:
        return []
    frames = np.arange(known[-1] + 1)
    ball = np.column_stack([np.interp(frames, known, axis) for axis in ball[known].T])
    holders = _holders(ball[:, :2], {number: path[frames] for number, path in players.items()}, fps)

    def event(start: int, end: int) -> dict[str, Any]:
        holder, flown = holders[end], ball[start : end + 1, 2]
        rise = (flown - np.linspace(flown[0], flown[-1], len(flown))).max()
        target = {"shoot": ball[end, :2].round(2).tolist()} if holder is None else {"pass": holder}
        times = {"t": round(start / fps, 3), "flight": round((end - start) / fps, 3)}
        return times | target | {"height": round(float(rise), 2)}

    events = [event(0, 1)]
    held = [1, *(frame for frame in frames[2:-1].tolist() if holders[frame] is not None), len(ball) - 1]
    for start, end in pairwise(held):
        if holders[start] == holders[end] and holders[end] is not None:
            carrier = players[holders[end] or 0][start : end + 1]
            if not (np.linalg.norm(ball[start : end + 1, :2] - carrier, axis=1) > 2 * _REACH).any():
                continue  # a dribble
        for first, last in _legs(ball[:, :2], start, end):
            if holders[first] != holders[last] or np.linalg.norm(ball[last] - ball[first]) > _TOLERANCE / 2:
                events.append(event(first, last))
    return events


def _holders(ball: Array, players: Mapping[int, Array], fps: float) -> list[int | None]:
    """Who has it in each frame. A ball that rolls past a player is not theirs."""
    numbers = list(players)
    offsets = np.stack([ball - path for path in players.values()])
    steps = np.pad(np.linalg.norm(np.diff(offsets, axis=1), axis=-1) * fps, ((0, 0), (1, 1)), mode="edge")
    slips = np.fmin(steps[:, :-1], steps[:, 1:])  # it is held in the frames in which it arrives and leaves
    distances = np.linalg.norm(offsets, axis=-1)
    distances = np.where((distances < _REACH) & (slips < _SLIP), distances, np.inf)
    nearest: list[int | None] = []
    row = 0
    for column in distances.T:
        row = row if np.isfinite(column[row]) and nearest else int(column.argmin())  # it is kept in a duel
        nearest.append(numbers[row] if np.isfinite(column[row]) else None)
    spells = [list(spell) for _, spell in groupby(nearest)]
    return [holder if len(spell) >= _SHORTEST_HOLD * fps else None for spell in spells for holder in spell]


def _legs(ball: Array, start: int, end: int) -> Iterator[tuple[int, int]]:
    straight = np.linspace(ball[start], ball[end], end - start + 1)
    errors = np.linalg.norm(ball[start : end + 1] - straight, axis=1)
    if errors.max() > _TOLERANCE:
        yield from _legs(ball, start, start + int(errors.argmax()))
        yield from _legs(ball, start + int(errors.argmax()), end)
    elif end > start:
        yield start, end
