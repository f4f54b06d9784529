"""Looking for an untracked player in one frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask
from counterplay.core.boxes import grown, heights, intersections, share_inside, window
from counterplay.core.pictures import (
    boxes_mask,
    closed,
    dilated,
    grey,
    joined_to,
    large_regions,
    largest_channel,
    opened,
    size_of,
)
from counterplay.motion.lost_tracks.colours import PLAIN, Colours
from counterplay.motion.lost_tracks.ownership import Neighbour, divide
from counterplay.motion.lost_tracks.plates import LocalBackground
from counterplay.scene.folder import Scene
from counterplay.scene.mattes import Matte, Window

#: Margins of a box, in its height (sides, above, below), that hold the trunk, the limbs and the shadow.
_TRUNK, _LIMBS, _SHADOW = (0.1, 0.05, 0.05), (0.6, 0.3, 0.25), (1.5, 0.3, 0.5)
#: The least difference from the empty ground that shows as a shadow.
_FAINT = 5
#: How far down a box a shadow can begin, and the least share of the light that it leaves.
_HIPS, _DEEPEST = 0.6, 0.4
#: Two kits that are more alike than this cannot be told apart.
_SAME_KIT = 0.6
#: In square body heights: more than a ball covers with its blur, and less than any part of a body.
_BALL, _SCRAP = 0.07, 0.006


@dataclass(frozen=True, eq=False)
class Sighting:
    """What shows of the player in one window of a frame."""

    place: Window
    body: Mask
    #: The body with its rim and its shadow.
    trace: Mask
    #: The window's background, without the player.
    background: Image
    #: How much of the body shows. Well over 1, someone in the same kit is untracked there too.
    share: float
    #: How much is in the box that is neither painted out nor a tracked person's, in the same measure.
    left: float
    #: The share of the expected box that other people or the graphics cover.
    cover: float
    #: The tracked person who overlaps that box most, and whether that one wears the same kit.
    neighbour: int | None
    is_with_mate: bool


class PlayerFinder:
    """Tells a player from the ground by change, and from others by colour. In doubt a pixel is another's."""

    def __init__(self, scene: Scene, player: int) -> None:
        self._scene, self.player, self.track = scene, player, scene.tracks.of(player)
        self.colours = Colours.learn(scene, self.track)
        self._others: dict[int, Colours] = {}

    def strangers(self, frame: int) -> list[int]:
        """The onlookers who are somewhere else in a frame of the track, and so cannot be the player."""
        own = window(self.track.at(frame).pixels(self._scene.size)[0], self._scene.size)
        return _onlookers_outside(self._scene.mattes[frame], own)

    def is_dressed_like(self, person: int) -> bool:
        teams = self._scene.teams
        is_mate = teams.get(person) is not None and teams[person] == teams[self.player]
        return is_mate or self.colours.likeness(self._colours_of(person)) > _SAME_KIT

    def look(self, frame: int, expected: Boxes, plates: LocalBackground, strangers: list[int]) -> Sighting:
        scene, height = self._scene, float(heights(expected))
        place = window(grown(expected, *_SHADOW), scene.size)
        picture, graphics = scene.frames[frame][place], scene.graphics[place]
        ground = plates.view(frame, place)
        matte, present = scene.mattes[frame].within(place), scene.tracks.at(frame)
        corner, size = np.array([place[1].start, place[0].start] * 2), size_of(picture)
        box, boxes = expected - corner, present.pixels(scene.size) - corner

        difference, reach = _difference(picture, ground), boxes_mask(grown(box, *_LIMBS)[None], size)
        strange = matte.bodies_of([*strangers, *_onlookers_outside(matte, window(grown(box, *_TRUNK), size))])
        shade = _is_shade(picture, ground) & (np.arange(size[1]) > box[1] + _HIPS * height)[:, None]
        # A deep shadow would pass for a stranger.
        shadow = shade & (grey(picture) > _DEEPEST * grey(ground))
        things = (difference > PLAIN) & ~(graphics | strange | shadow)
        free = ~reach & ~boxes_mask(grown(boxes, *_TRUNK), size)
        scenery = np.vstack([ground.reshape(-1, 3), picture[free]])
        near = intersections(grown(boxes, *_LIMBS), grown(box, *_LIMBS)) > 0
        neighbours = [self._neighbour(present.id[row], boxes[row], matte) for row in np.flatnonzero(near)]
        own, theirs = divide(picture, scenery, things, box, self.colours, neighbours)
        # A small thing by itself is the ball, whatever its colour.
        large = large_regions(dilated(opened(things, 0.02 * height), 2), _BALL * height**2)
        body = _body(own & reach & large, box)

        shade &= (difference > _FAINT) & ~matte.traces_of(present.ids)
        onlookers = [each for each in matte.ids if each < 0]
        same = [each for each in onlookers if 2 * matte.body(each)[body].sum() > matte.body(each).sum()]
        trace = (_trace(body, things, shade, box) | matte.traces_of(same)) & ~(theirs | strange | graphics)
        overlaps, hiding = share_inside(box, boxes), (boxes_mask(boxes, size) | graphics)[window(box, size)]
        neighbour = int(present.id[overlaps.argmax()]) if overlaps.any() else None
        left = things & boxes_mask(box[None], size) & ~trace & ~matte.traces_of(present.ids)
        bulk = max(self.colours.bulk * height**2, 1)
        return Sighting(
            place,
            body,
            trace,
            _without(trace, scene.background[frame][place], picture, ground),
            share=float(body.sum() / bulk),
            left=float(left.sum() / bulk),
            cover=float(hiding.mean()) if hiding.size else 0.0,
            neighbour=neighbour,
            is_with_mate=neighbour is not None and self.is_dressed_like(neighbour),
        )

    def _neighbour(self, person: int, box: Boxes, matte: Matte) -> Neighbour:
        colours = None if self.is_dressed_like(person) else self._colours_of(person)
        return Neighbour(box, matte.traces_of([person]), colours)

    def _colours_of(self, person: int) -> Colours:
        if person not in self._others:
            track = self._scene.tracks.of(person)
            # While the lost player is untracked they may be part of this one's matte.
            pure = track[np.isin(track.frame, self.track.frame)]
            is_enough = len(pure) > 0.3 * self._scene.fps
            self._others[person] = Colours.learn(self._scene, pure if is_enough else track)
        return self._others[person]


def _onlookers_outside(matte: Matte, place: Window) -> list[int]:
    onlookers = [each for each in matte.ids if each < 0]
    return [each for each in onlookers if matte.body(each).sum() > 2 * matte.body(each, place).sum()]


def _difference(first: Image, second: Image) -> Array:
    return largest_channel(cv2.absdiff(first, second))


def _body(own: Mask, box: Boxes) -> Mask:
    """What is solid and reaches into the box, and what hangs on that. Other thin things are painted lines."""
    height = float(heights(box))
    solid = large_regions(opened(own, 0.02 * height), _SCRAP * height**2)
    inside = boxes_mask(grown(box, *_TRUNK)[None], size_of(own))
    return own & dilated(solid & joined_to(closed(solid, 0.06 * height), solid & inside), 0.1 * height)


def _trace(body: Mask, things: Mask, shade: Mask, box: Boxes) -> Mask:
    """The body, the blur round it, and the shade that joins it."""
    height = float(heights(box))
    blurred = body | (joined_to(closed(things, 1), body) & dilated(body, 0.12 * height))
    return dilated(blurred | joined_to(closed(shade | blurred, 2), body), max(3, 0.045 * height))


def _without(trace: Mask, stored: Image, picture: Image, ground: Image) -> Image:
    """The stored background is the sharper, wherever it does not still have the player."""
    stale = _difference(stored, ground) > np.maximum(_difference(stored, picture), _FAINT)
    return np.where((trace & dilated(stale, 1))[..., None], ground, stored)


def _is_shade(picture: Image, ground: Image) -> Mask:
    """Darker than the ground, and of its hue."""
    light = (picture + 20.0) / (ground + 20.0)
    return (grey(picture) < grey(ground)) & (np.ptp(light, axis=2) < 0.1 + 0.45 * (1 - light.min(axis=2)))
