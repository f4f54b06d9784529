"""Choosing, over the whole clip, the one path through the places that might be the ball."""

from collections.abc import Container
from dataclasses import dataclass
from itertools import dropwhile, groupby, pairwise

import numpy as np

from counterplay.core.arrays import Array

#: The longest that it is followed unseen, and between two runs that are trusted, in seconds.
LONGEST_GAP, _LONGEST_DOUBT = 0.7, 1.0
#: Body heights a second.
FASTEST = 22.0
#: Costs, against gains of about 1 for each clear sighting at the nominal rate.
_KICK, _UNSEEN, _FRESH_START = 0.5, 0.06, 2.5
#: The cost of a dribble's turn, and the step in body heights that adds 1 to it.
_DRIBBLE, _DRIBBLE_REACH = 0.15, 0.8
_NOMINAL_FPS = 15
#: How much better than its best rival a sighting must be to earn trust, and the most trust there can be.
_CLEAR_LEAD, _FULL_TRUST = 0.4, 2.0


@dataclass(frozen=True, eq=False)
class Candidates:
    """One frame's, as parallel arrays."""

    centres: Array
    #: In the reference frame's pixels, where a pan does not move them.
    steady: Array
    #: A body's height there, in the same pixels.
    scales: Array
    #: Positive where it is more likely the ball than not.
    gains: Array


def best_chains(candidates: list[Candidates], fps: float) -> list[dict[int, int]]:
    """The stretches in which the ball can be followed, each from frames to the chosen candidates.

    Viterbi's algorithm with skips, where each candidate keeps the velocity of its best way in.
    """
    frames = np.repeat(np.arange(len(candidates)), [len(found.gains) for found in candidates])
    steady = np.concatenate([found.steady for found in candidates])
    scales = np.concatenate([found.scales for found in candidates])
    gains = np.concatenate([found.gains for found in candidates])
    firsts = np.searchsorted(frames, np.arange(len(candidates) + 1))
    totals, velocities = np.zeros(len(frames)), np.full((len(frames), 2), np.nan)
    origins, rate = np.full(len(frames), -1), _NOMINAL_FPS / fps
    best, best_total = -1, 0.0
    for frame in np.unique(frames):
        now = np.arange(firsts[frame], firsts[frame + 1])
        before = np.arange(firsts[max(frame - max(round(LONGEST_GAP * fps), 1), 0)], firsts[frame])
        totals[now], origins[now] = best_total - _FRESH_START, best
        if len(before):
            seconds = (frame - frames[before]) / fps
            ways = steady[now, None] - steady[before]
            arrivals = totals[before] - _costs(ways, velocities[before], scales[now, None], seconds, fps)
            linked = arrivals.max(axis=1) > totals[now]
            chosen = arrivals.argmax(axis=1)[linked]
            totals[now[linked]], origins[now[linked]] = arrivals[linked, chosen], before[chosen]
            velocities[now[linked]] = ways[linked, chosen] / seconds[chosen, None]
        totals[now] += rate * gains[now]
        if totals[now].max() > best_total:
            best, best_total = now[totals[now].argmax()], totals[now].max()

    chains: list[dict[int, int]] = [{}]
    while best >= 0:
        chains[-1][int(frames[best])] = int(best - firsts[frames[best]])
        if np.isnan(velocities[best, 0]):
            chains.append({})
        best = origins[best]
    return [dict(sorted(chain.items())) for chain in reversed(chains) if chain]


def trusted(
    chain: dict[int, int], candidates: list[Candidates], sure: Container[int], fps: float
) -> list[list[int]]:
    """The runs of a chain's frames that lead on from a `sure` one, wherever they stand out.

    A knee can be followed as well as a ball, but then other knees look just as good.
    """
    leads = {frame: _lead(candidates[frame], choice) for frame, choice in chain.items()}
    kept = _vouched_for(leads, sure, fps) | _vouched_for(dict(reversed(leads.items())), sure, fps)
    # A moment of doubt between two trusted runs is the ball among feet.
    for before, after in pairwise(sorted(kept)):
        kept.update(range(before, after) if after - before <= _LONGEST_DOUBT * fps else ())
    return [list(run) for is_kept, run in groupby(chain, kept.__contains__) if is_kept]


def _vouched_for(leads: dict[int, float], sure: Container[int], fps: float) -> set[int]:
    """Going one way from the first sure frame. Trust that is lost must be earned back in full."""
    kept: set[int] = set()
    pending: list[int] = []
    trust, last, is_lost = 0.0, 0, False
    for frame in dropwhile(lambda frame: frame not in sure, leads):
        unseen = abs(frame - last) - 1 if trust else 0
        earned = (leads[frame] - _CLEAR_LEAD - 0.1 * unseen) * _NOMINAL_FPS / fps
        trust, last = _FULL_TRUST if frame in sure else trust + earned, frame
        pending.append(frame)
        if trust < 0:
            trust, pending, is_lost = 0, [], True
        elif trust >= _FULL_TRUST:
            kept.update(pending)
            trust, pending, is_lost = _FULL_TRUST, [], False
    return kept if is_lost else kept.union(pending)


def _lead(found: Candidates, choice: int) -> float:
    rivals = np.linalg.norm(found.steady - found.steady[choice], axis=1) > 0.15 * found.scales[choice]
    return float(found.gains[choice] - found.gains[rivals].max(initial=0))


def _costs(ways: Array, velocities: Array, scales: Array, seconds: Array, fps: float) -> Array:
    """For going `ways` in so many `seconds`, after moving at `velocities`."""
    speeds = np.linalg.norm(ways, axis=-1) / scales / seconds
    swerves = np.linalg.norm(ways - np.nan_to_num(velocities) * seconds[:, None], axis=-1) / scales
    slack = 0.03 + 0.6 * seconds + 1.5 * seconds**2
    # A kick can send it anywhere, but is rare, and the harder the rarer.
    kicks = _KICK + 0.1 * speeds + 0.3 * swerves
    # In someone's hands or at their feet it turns all the time, but does not go far.
    dribbles = _DRIBBLE + (speeds * seconds / _DRIBBLE_REACH) ** 2
    costs = np.minimum.reduce([0.15 * (swerves / slack) ** 2, kicks, dribbles])
    costs += _UNSEEN * _NOMINAL_FPS * (seconds - 1 / fps)
    return np.where(speeds < FASTEST, costs, np.inf)
