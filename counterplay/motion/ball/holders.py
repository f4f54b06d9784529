"""Who has the ball in each frame, told from where it is beside each player in the picture."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import binary_opening

from counterplay.core.arrays import Array, Mask

NOBODY = -1


@dataclass(frozen=True)
class HolderTuning:
    reach: float = 1.0  # body heights within which a player has the ball
    slip: float = 2.5  # body heights a second at which it may move against its carrier
    loose: float = 1.6  # the cost of each frame in which nobody has it
    change: float = 1.5  # the cost of each change of hands
    turnover: float = 4  # what a change of teams adds, in the hands
    defending: float = 0.2  # the cost of each frame in which a defender has it, in the hands
    overhead: float = 0.4  # the same for each frame in which it is over its holder's head
    nominal_fps: int = 15  # the rate at which those costs hold
    depth: float = 2.2  # about how much a main camera foreshortens the ground
    slip_seconds: float = 0.13  # over which its slip is measured
    kick_seconds: float = 0.07  # the same for a kick
    hand_height: float = 1.2  # body heights up to which it is at a player's hands
    foot_height: float = 0.15  # the same for the feet
    bounce: float = 0.5  # how much its slip up and down counts, in the hands
    hands_closer: float = 3  # how much more the distance counts, in the hands
    least_kick: float = 2.5  # the change of velocity, in body heights a second, from which it was kicked
    kicked: float = 2  # the cost of staying loose, for each further unit of that
    most_kick: float = 2.5  # the most such units that count
    flying: float = 2  # the cost of each frame in which a ball in free fall is held
    fall_seconds: float = 0.4  # over which its fall is measured, and for which that must hold
    dribble: float = 0.8  # body heights below which a falling ball may still be a dribbler's
    gravity: tuple[float, float] = (3.5, 7.5)  # in body heights a second squared, from far to near


TUNING = HolderTuning()


def likeliest_holders(
    offsets: Array, ball: Array, teams: Array, defends: Mask | bool, fps: float, *, in_hands: bool
) -> Array:
    """Each frame's row of `offsets`, or NOBODY: the cheapest sequence over the whole clip.

    Args:
        offsets: (players, frames, 2): the ball's pixel from each player's feet, in that player's height.
        ball: (frames, 2): its pixel in a steadied picture, in body heights.
        teams: Each player's: 0, 1, or anything else if it is unknown.
        defends: (players, frames): whether the play is at their own end.
    """
    up = -offsets[..., 1]
    # Depth is foreshortened, and in the hands it bounces.
    top = TUNING.hand_height if in_hands else TUNING.foot_height
    distances = np.hypot(offsets[..., 0], TUNING.depth * (up - np.clip(up, 0, top)))
    slips = _slips(offsets * [1, TUNING.bounce if in_hands else TUNING.depth], fps)
    held = (distances / TUNING.reach) ** 2 * (TUNING.hands_closer if in_hands else 1) + (
        slips / TUNING.slip
    ) ** 2
    if in_hands:
        # Seen from the side, a ball in someone's hands is often before their marker, or above a nearer head.
        held += TUNING.defending * defends + TUNING.overhead * (up > 1)
    # At the top of its flight a ball is slow, and seems to lie at the feet of someone further away.
    held += TUNING.flying * (_falls_freely(ball[:, 1], fps) & (up > TUNING.dribble if in_hands else True))
    # A loose ball does not change course, so a first-time pass shows by its kick.
    before, after = _steps(ball, fps, TUNING.kick_seconds)
    kicks = np.nan_to_num(np.linalg.norm(after - before, axis=-1))
    loose = TUNING.loose + TUNING.kicked * np.clip(kicks - TUNING.least_kick, 0, TUNING.most_kick)
    costs = np.vstack([np.nan_to_num(held, nan=50), loose, loose])
    costs[:, np.isnan(distances).all(axis=0)] = 0
    rows = _cheapest(costs * TUNING.nominal_fps / fps, _changes(teams, TUNING.turnover * in_hands))
    return np.where(rows < len(offsets), rows, NOBODY)


def moves_along(offsets: Array, fps: float) -> Mask:
    """For each player and frame, whether the ball keeps pace with them."""
    return _slips(offsets, fps) < TUNING.slip


def _falls_freely(rows: Array, fps: float) -> Mask:
    """For each frame. A kick towards the camera speeds it down the picture too, but only for a moment."""
    reach = max(1, round(TUNING.fall_seconds * fps / 2))
    times = np.arange(-reach, reach + 1) / fps
    arcs = sliding_window_view(np.pad(rows, reach, constant_values=np.nan), len(times))
    pulls = arcs @ np.linalg.pinv(np.column_stack([times**2 / 2, times, np.ones_like(times)]))[0]
    return binary_opening((TUNING.gravity[0] < pulls) & (pulls < TUNING.gravity[1]), np.ones(2 * reach))


def _changes(teams: Array, turnover: float) -> Array:
    """The cost of going from each state to each other. The last two are a loose ball of each team's."""
    is_player, teams = np.arange(len(teams) + 2) < len(teams), np.append(teams, [0, 1])
    hands = is_player[:, None].astype(int) + is_player
    opposed = np.outer(teams == 0, teams == 1)
    return TUNING.change * hands * (1 - np.eye(len(teams))) + turnover * (opposed | opposed.T)


def _cheapest(costs: Array, changes: Array) -> Array:
    """Viterbi's path through (states, frames) costs."""
    totals, origins = np.zeros(len(costs)), []
    for cost in costs.T:
        origins.append((totals + changes).argmin(axis=1))
        totals = (totals + changes).min(axis=1) + cost
    rows = [int(totals.argmin())]
    for origin in reversed(origins[1:]):
        rows.append(int(origin[rows[-1]]))
    return np.array(rows[::-1])


def _steps(values: Array, fps: float, seconds: float) -> tuple[Array, Array]:
    """The rate of change of (..., frames, 2) values just before each frame, and just after."""
    count, span = values.shape[-2], max(1, round(seconds * fps))
    margin = np.full((*values.shape[:-2], span, 2), np.nan)
    padded = np.concatenate([margin, values, margin], axis=-2)
    return (values - padded[..., :count, :]) * fps / span, (padded[..., -count:, :] - values) * fps / span


def _slips(offsets: Array, fps: float) -> Array:
    """The slower side counts, so that it is still the kicker's in the frame of the kick."""
    return np.nan_to_num(np.fmin(*np.linalg.norm(_steps(offsets, fps, TUNING.slip_seconds), axis=-1)))
