"""Pairing predicted boxes with the reference's, in many clips at once."""

from typing import Literal

import numpy as np
from scipy.optimize import linear_sum_assignment

from counterplay.core.arrays import Array

#: `official` follows the published code, quirks included. `strict` closes its loopholes.
Protocol = Literal["official", "strict"]
#: The least IoU at which the benchmark takes two boxes for the same player.
PAIRING_IOU = 0.5


def joined(first: Array, second: Array) -> tuple[Array, Array]:
    """Every pair of positions at which two arrays of small group numbers agree, in rising order."""
    sizes = np.bincount(second, minlength=first.max(initial=0) + 1)
    counts = sizes[first]
    shift = np.cumsum(sizes)[first] - np.cumsum(counts)
    in_second = np.arange(counts.sum()) + np.repeat(shift, counts)
    return np.repeat(np.arange(len(first)), counts), np.argsort(second, kind="stable")[in_second]


def greedy(first: Array, second: Array) -> Array:
    """Go through the offered pairs in order, and take those whose members are both free."""
    taken, used_first, used_second = [], set(), set()
    for offer, (one, other) in enumerate(zip(first.tolist(), second.tolist(), strict=True)):
        if one not in used_first and other not in used_second:
            taken.append(offer)
            used_first.add(one)
            used_second.add(other)
    return np.array(taken, np.intp)


def optimal(first_clip: Array, second_clip: Array, first: Array, second: Array, gain: Array) -> Array:
    """For each member of the first side its partner, or -1, so that each clip's total gain is greatest.

    `first_clip` and `second_clip` give each member's clip, and rise. The gains offered for one pair add up,
    and a pair that gains nothing is not made. The members' order alone decides ties.
    """
    clips = np.arange(max(first_clip.max(initial=0), second_clip.max(initial=0)) + 2)
    first_starts, second_starts = np.searchsorted(first_clip, clips), np.searchsorted(second_clip, clips)
    # The clips' matrices lie end to end, each row as wide as its clip's second side.
    widths = np.diff(second_starts)[first_clip]
    row_starts = np.concatenate([[0], np.cumsum(widths)])
    origins = row_starts[:-1] - second_starts[first_clip]
    gains = np.bincount(origins[first] + second, gain, minlength=row_starts[-1])

    partner = np.full(len(first_clip), -1)
    for top, bottom, left in zip(first_starts[:-1], first_starts[1:], second_starts, strict=False):
        if bottom > top:
            matrix = gains[row_starts[top] : row_starts[bottom]].reshape(bottom - top, -1)
            rows, columns = linear_sum_assignment(matrix, maximize=True)
            partner[top + rows] = np.where(matrix[rows, columns] > 0, left + columns, -1)
    return partner
