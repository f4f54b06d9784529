"""Motion matching: a sprite for each frame of a new run, so that stride and facing fit and nothing jumps.

It is the cheapest path (Viterbi) through the player's own footage, where playing on is free and a cut costs
as much as the two poses differ.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from counterplay.core.arrays import Array
from counterplay.simulate.composite.sprite_quality import flaw_limit
from counterplay.simulate.composite.sprites import Sprite


@dataclass(frozen=True)
class FrameCosts:
    """The cost of showing a sprite for one frame. A flaw of 1 costs 1. Speeds are body heights a second."""

    fps: float = 15  # the rate at which these costs hold
    mirrored: float = 0.4
    team_mate: float = 1.2
    axis_weights: tuple[float, float] = (1.0, 0.7)  # depth is the less certain axis, and the less visible
    speed: float = 4  # for the squared difference between the roots of the speeds
    speed_offset: float = 0.2  # added under the roots, where they are too steep
    turn: float = 3.0  # for the cosine distance between the directions, times the speed
    turn_top_speed: float = 1.2
    facing: float = 2.6  # for each `facing_lean` too little
    facing_lean: float = 0.1  # body heights by which a runner leans
    facing_wanted: float = 0.3  # leans; a sprite with less pays for the shortfall, up to `facing_most`
    facing_most: float = 1.5
    facing_full_speed: float = 0.6  # sideways; below it, facing counts for less
    facing_frames: int = 4  # facing is averaged over so many frames each way
    held: float = 0.35  # for showing a sprite again
    held_wanted_speed: float = 3
    held_filmed_speed: float = 0.8  # a frozen stride is worse than a frozen stance
    skipped: float = 0.9  # for playing at double speed
    free_enlargement: float = 0.2  # as a log of the scale
    gliding_top_speed: float = 1.5  # still legs cost the wanted speed, up to this
    gliding_seconds: float = 0.15  # over which the legs' change is measured
    gliding_percentile: float = 75  # of that change, which counts as full effort
    settling_seconds: float = 0.6  # at first, looking like the real frame before matters most
    settling_weight: float = 0.15  # of all these costs, in the first frame
    lead_in_seconds: float = 0.8  # after this, sprites that were forgiven their flaws cost `overstaying`
    overstaying: float = 20.0


@dataclass(frozen=True)
class CutCosts:
    """The cost of going on with any sprite but the next one."""

    base: float = 1.0
    pose: float = 28.0  # for two poses with nothing in common
    join: float = 4  # times `pose`, where the run meets the real clip
    mirroring: float = 6.0
    other_player: float = 8.0
    short_loop: float = 10  # which makes the player tremble on the spot
    ample_loop_seconds: float = 1.4


_FRAME, _CUT = FrameCosts(), CutCosts()
#: If team-mates lend theirs.
_MOST_SPRITES = 400


@dataclass(frozen=True)
class Candidate:
    sprite: Sprite
    mirrored: bool
    flaw: float


@dataclass(frozen=True)
class MotionQuery:
    """What is asked of a player, frame by frame; and their real poses just before and after, if any."""

    player: int
    velocities: Array
    heights: Array
    before: Sprite | None
    after: Sprite | None


def match_motion(query: MotionQuery, flaws: dict[Sprite, float], fps: float) -> list[Candidate]:
    sprites = list(flaws)[: _MOST_SPRITES if len({sprite.player for sprite in flaws}) > 1 else None]
    choices = [Candidate(sprite, mirrored, flaws[sprite]) for mirrored in (False, True) for sprite in sprites]
    return [choices[state] for state in _MotionGraph(choices, fps).cheapest_path(query)]


class _MotionGraph:
    """The candidates as states, in arrays with one row for each."""

    def __init__(self, candidates: list[Candidate], fps: float) -> None:
        sprites, self.fps = [it.sprite for it in candidates], fps
        keys = [(it.sprite.player, it.sprite.frame, it.mirrored) for it in candidates]
        self.players, self.frames, self.mirrored = np.array(keys).T
        self.flaws = np.array([it.flaw for it in candidates])
        self.poses = np.array([it.sprite.pose[:, :: -1 if it.mirrored else 1] for it in candidates])
        self.heights = np.array([sprite.height for sprite in sprites])
        self.same_source = (self.players[:, None] == self.players) & (self.mirrored[:, None] == self.mirrored)
        states = {key: state for state, key in enumerate(keys)}
        #: The state that shows the next frame; -1 if that was not fit to use.
        self.following = np.array([states.get((who, frame + 1, side), -1) for who, frame, side in keys])
        signs = 1 - 2 * self.mirrored
        self.velocities = np.array([sprite.velocity for sprite in sprites])
        self.velocities[:, 0] *= signs
        # One outline can mislead, so each facing is averaged with its neighbours in the footage.
        near = self.same_source & (np.abs(self.frames[:, None] - self.frames) <= _FRAME.facing_frames)
        self.facings = near @ (signs * [sprite.facing for sprite in sprites]) / near.sum(axis=1)

    def cheapest_path(self, query: MotionQuery) -> list[int]:
        cuts_into = np.ascontiguousarray(self._cut_costs().T, np.float32)
        extra = self._gliding(query) + self._overstaying(query)
        progress = np.arange(len(query.heights)) / (_FRAME.settling_seconds * self.fps)
        settled = np.clip(progress, _FRAME.settling_weight, 1)[:, None] if query.before else 1
        weight = settled * _FRAME.fps / self.fps
        holding, playing, skipping = ((self._misfit(query, pace) + extra) * weight for pace in (0, 1, 2))

        states = np.arange(len(self.poses))
        two_on = np.where(self.following >= 0, self.following[self.following], -1)
        total, origins = playing[0] + self._join_costs(query.before), []
        for step in range(1, len(query.heights)):
            origin = (cuts_into + (total - total.min()).astype(np.float32)).argmin(axis=1)
            best = total[origin] + cuts_into[states, origin] + playing[step]
            for targets, costs in ((states, holding[step]), (two_on, skipping[step])):
                better = states[(targets >= 0) & (total + costs[targets] < best[targets])]
                best[targets[better]] = total[better] + costs[targets[better]]
                origin[targets[better]] = better
            total = best
            origins.append(origin)

        path = [int((total + self._join_costs(query.after)).argmin())]
        for origin in reversed(origins):
            path.append(int(origin[path[-1]]))
        return path[::-1]

    def _misfit(self, query: MotionQuery, pace: int) -> Array:
        """(frames, states): how badly each state suits each frame, when the footage runs at `pace`."""
        cost = _FRAME
        filmed, wanted = self.velocities * cost.axis_weights, query.velocities * cost.axis_weights
        filmed_speed, wanted_speed = np.linalg.norm(filmed, axis=1), np.linalg.norm(wanted, axis=1)[:, None]
        # Walking differs from jogging more than running does from sprinting.
        gap = np.sqrt(pace * filmed_speed + cost.speed_offset) - np.sqrt(wanted_speed + cost.speed_offset)
        costs = cost.speed * gap**2
        turn = cdist(wanted + 1e-9, filmed + 1e-9, "cosine")
        costs += cost.turn * turn * np.minimum(np.minimum(filmed_speed, wanted_speed), cost.turn_top_speed)
        # Players also backpedal and side-step, which must not pass for running.
        shortfall = cost.facing_wanted - self.facings / cost.facing_lean * np.sign(wanted[:, :1])
        sideways = np.minimum(np.abs(wanted[:, :1]) / cost.facing_full_speed, 1)
        costs += cost.facing * np.clip(shortfall, 0, cost.facing_most) * sideways
        if pace == 0:
            costs += cost.held + cost.held_wanted_speed * wanted_speed + cost.held_filmed_speed * filmed_speed
        elif pace == 2:
            costs += cost.skipped
        costs += np.maximum(np.log(query.heights[:, None] / self.heights) - cost.free_enlargement, 0)
        is_lent = self.players != query.player
        return costs + (self.flaws + cost.mirrored * self.mirrored + cost.team_mate * is_lent)

    def _gliding(self, query: MotionQuery) -> Array:
        """(frames, states): for legs that work less hard than they can, while the player is to move."""
        later = np.arange(len(self.poses))
        for _ in range(max(1, round(_FRAME.gliding_seconds * self.fps))):
            later = np.where(self.following[later] >= 0, self.following[later], later)
        legs = self.poses[:, self.poses.shape[1] // 2 :, :, 3]
        change = np.abs(legs - legs[later]).sum(axis=(1, 2)) / (legs.sum(axis=(1, 2)) + 1e-6)
        stillness = np.clip(1 - change / (np.percentile(change, _FRAME.gliding_percentile) + 1e-6), 0, 1)
        speeds = np.linalg.norm(query.velocities, axis=1, keepdims=True)
        return np.minimum(speeds, _FRAME.gliding_top_speed) * stillness

    def _overstaying(self, query: MotionQuery) -> Array:
        """(frames, states): what was forgiven as it leads on from the real clip must not come round again."""
        own = np.where(self.players == query.player, self.flaws, np.inf)
        is_late = np.arange(len(query.heights)) > _FRAME.lead_in_seconds * self.fps
        return _FRAME.overstaying * np.outer(is_late, np.isfinite(own) & (own >= flaw_limit(own)))

    def _join_costs(self, real: Sprite | None) -> Array | float:
        return 0.0 if real is None else _CUT.join * _pose_distances(real.pose[None], self.poses)[0]

    def _cut_costs(self) -> Array:
        """The cost of going from each row's state to each column's."""
        distances, following = _pose_distances(self.poses, self.poses), self.following
        has_next = following >= 0
        preceding = np.full(len(following), -1)
        preceding[following[has_next]] = np.flatnonzero(has_next)
        # A cut is unseen if it lands on a pose like the one due next, reached from one like the present.
        unknown = distances + np.median(distances[has_next, following[has_next]] if has_next.any() else 0)
        due = np.where(has_next[:, None], distances[following], unknown)
        reached = np.where(preceding >= 0, distances[:, preceding], unknown)
        costs = _CUT.base + (due + reached) / 2
        flips, swaps = self.mirrored[:, None] != self.mirrored, self.players[:, None] != self.players
        costs += _CUT.mirroring * flips + _CUT.other_player * swaps
        back = (self.frames[:, None] - self.frames) / self.fps
        shortness = np.clip(1 - back / _CUT.ample_loop_seconds, 0, 1)
        costs += self.same_source * (back >= 0) * _CUT.short_loop * shortness**2
        costs[has_next, following[has_next]] = 0
        return costs


def _pose_distances(first: Array, second: Array) -> Array:
    first, second = first.reshape(len(first), -1), second.reshape(len(second), -1)
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1)
    return _CUT.pose * (squares - 2 * first @ second.T) / np.maximum(squares, 1e-6)
