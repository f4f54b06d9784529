"""Which goal each team defends, told from where its players stand."""

import numpy as np

from counterplay.core.arrays import Array, Mask
from counterplay.courts.model import Court

#: Metres from a goal within which someone who is dressed as a keeper is that goal's.
KEEPERS_RANGE = 25.0


def goals_of(court: Court | None) -> Array | None:
    """(2, 2): the ground at the middle of the left and the right goal or basket, if the sport has them."""
    for kind in ("goal", "rim") if court else ():
        if court and f"left_{kind}" in court.landmarks:
            return np.array([court.landmarks[f"{end}_{kind}"][:2] for end in ("left", "right")], float)
    return None


def own_goals(court: Court | None, places: Array, teams: Array, keepers: Mask) -> Array | None:
    """(2, 2): the goals of teams 0 and 1, from (frames, N, 2) places.

    Defenders keep between their opponents and their goal, so the team that is nearer to the goal in play
    defends it. A keeper's team is told by the same rule, and so adds nothing, unless a team is not in view.
    """
    if (goals := goals_of(court)) is None:
        return None
    to_goals = np.linalg.norm(places[:, :, None] - goals, axis=-1)
    known = np.isfinite(to_goals[..., 0])
    to_goals = np.nan_to_num(to_goals)
    counted = [known & (teams == team) & ~keepers for team in (0, 1)]
    both = counted[0].any(axis=1) & counted[1].any(axis=1)
    if both.any():
        means = [
            (to_goals * each[..., None]).sum(axis=1)[both] / each.sum(axis=1)[both, None] for each in counted
        ]
        in_play = (means[0] + means[1]).argmin(axis=1)
        nearer = np.take_along_axis(means[1] - means[0], in_play[:, None], axis=1)[:, 0]
        is_left = (nearer * np.where(in_play == 0, 1, -1)).sum() >= 0
    else:
        at_home = (known & keepers)[..., None] & (to_goals < KEEPERS_RANGE)
        is_left = at_home.sum(axis=0) @ [1, -1] @ np.select([teams == 0, teams == 1], [1, -1]) >= 0
    return goals if is_left else goals[::-1]


def defenders(court: Court | None, places: Array, teams: Array) -> Mask:
    """(frames, N): whose own goal is the one that the players are nearer to. Nobody's, if there are none."""
    if (goals := own_goals(court, places, teams, np.zeros(len(teams), bool))) is None:
        return np.zeros(places.shape[:2], bool)
    in_play = np.nansum(np.linalg.norm(places[:, :, None] - goals, axis=-1), axis=1).argmin(axis=1)
    return teams == in_play[:, None]
