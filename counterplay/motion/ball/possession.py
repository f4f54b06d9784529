"""The real ball in the real play: who has it, and over which spot of ground it is."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from counterplay.core.arrays import Array, Mask
from counterplay.core.boxes import feet, heights, middles, widths
from counterplay.core.pictures import projected
from counterplay.core.tracks import Tracks
from counterplay.courts.perspective import BODY_HEIGHT
from counterplay.motion.ball.holders import NOBODY, likeliest_holders, moves_along
from counterplay.motion.field import Field
from counterplay.motion.forecasting.window import team_numbers
from counterplay.motion.sides import defenders
from counterplay.scene.folder import Scene
from counterplay.trackers.scenery.surface import ground_colour, is_grass, is_ice

_HAND_SPORTS = ("basketball", "volleyball", "handball", "netball")


@dataclass(frozen=True)
class PossessionTuning:
    in_a_hall: float = 0.4  # frames at a trunk for each at the feet, from which it is played by hand
    most_in_a_hall: int = 11  # players at once
    arch: float = 0.25  # body heights above the straight line from which it is in the air


TUNING = PossessionTuning()


@dataclass(frozen=True, eq=False)
class Possession:
    """Arrays for every frame. Places and lifts are NaN where the ball was not found."""

    holders: Array
    #: In the field's metres: the ground under it, and the air between.
    places: Array
    lifts: Array
    #: Its radius in body heights.
    size: float
    in_hands: bool

    @classmethod
    def of(cls, field: Field, ball: Tracks, sport: str | None) -> Self:
        scene, frames = field.scene, np.arange(field.scene.frame_count)
        boxes = _boxes(scene, ball)
        centres, radii = middles(boxes), widths(boxes) / 2
        players = np.stack([_boxes(scene, scene.tracks.of(player)) for player in scene.players])
        # From each player's feet, in that player's height.
        offsets = (centres - feet(players)) / np.maximum(heights(players), 1)[..., None]
        sport = field.court.sport if field.court else sport
        in_hands = sport.lower() in _HAND_SPORTS if sport else _seems_handled(scene, offsets)
        steadied = projected(scene.ground.camera.to_reference, centres) / np.nanmedian(heights(players))
        teams = team_numbers([scene.teams[each] for each in scene.players])
        defends = defenders(field.court, field.seen_places(), teams).T if in_hands else False
        rows = likeliest_holders(offsets, steadied, teams, defends, scene.fps, in_hands=in_hands)
        holders = np.append(scene.players, NOBODY)[rows]

        undersides = centres + np.outer(radii, [0, 1])
        below = undersides.copy()
        # Above the furthest player, it is more likely in the air than far away.
        below[:, 1] = np.fmax(below[:, 1], np.fmin.reduce(players[..., 3] - heights(players) / 2, axis=0))
        if in_hands:
            held = rows != NOBODY
            below[held, 1] = np.fmax(below[held, 1], players[rows[held], held, 3])
        known = np.isfinite(radii)
        below[~known] = np.nan
        _lower_flights(field, below, np.flatnonzero(known & (holders != NOBODY)), holders)
        tall = np.maximum(scene.ground.body_height(frames, below), 1)
        lifts = (below - undersides)[:, 1] / tall * BODY_HEIGHT
        return cls(holders, field.locate(frames, below), lifts, float(np.nanmedian(radii / tall)), in_hands)

    @property
    def known(self) -> Mask:
        return np.isfinite(self.places[:, 0])


def _boxes(scene: Scene, track: Tracks) -> Array:
    boxes = np.full((scene.frame_count, 4), np.nan)
    boxes[track.frame] = track.pixels(scene.size)
    return boxes


def _seems_handled(scene: Scene, offsets: Array) -> bool:
    """Whether it more often goes along with someone at their trunk than at their feet.

    A dribble is often at the feet, so on the floor of a hall far less will do.
    """
    along, up = (np.abs(offsets[..., 0]) < 0.5) & moves_along(offsets, scene.fps), -offsets[..., 1]
    floor = ground_colour(scene.frames[0])
    are_many = np.isfinite(up).sum(axis=0).max() > TUNING.most_in_a_hall  # for grass that is not green
    needed = 2 if is_grass(floor) or is_ice(floor) or are_many else TUNING.in_a_hall
    return bool((along & (up > 0.35) & (up < 1.2)).sum() > needed * (along & (np.abs(up) < 0.3)).sum())


def _lower_flights(field: Field, below: Array, held: Array, holders: Array) -> None:
    """Between two players, a ball that arches above the straight line on the ground is in the air."""
    shares = np.linspace(0, 1, 41)
    for start, end in pairwise(held):
        if end - start < 3 or holders[start] == holders[end]:
            continue
        frames, ends = np.arange(start + 1, end), np.array([start, end])
        first, last = field.locate(ends, below[ends])
        line = field.project(frames[:, None], first + np.outer(shares, last - first))
        tall = field.scene.ground.body_height(start, below[start])
        elapsed = (frames - start) / (end - start)
        misses = np.abs(line[..., 0] - below[frames, :1]) + 0.5 * tall * np.abs(shares - elapsed[:, None])
        rows = line[np.arange(len(frames)), np.nan_to_num(misses).argmin(axis=1), 1]
        if (rows - below[frames, 1] > TUNING.arch * tall).any():
            below[frames, 1] = np.maximum(below[frames, 1], rows)
