"""Taking moved players out of a frame, and restoring the parts of others that they used to hide."""

from dataclasses import dataclass

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Mask
from counterplay.core.boxes import enclosing, grown, heights, intersections, window
from counterplay.core.pictures import dilated, opened, size_of
from counterplay.scene.mattes import Window
from counterplay.simulate.composite.painting import Figure, paint_body, paint_shadow
from counterplay.simulate.composite.source_clip import FrameLayers, bodies_in, box_of, corner_of
from counterplay.simulate.composite.sprite_cache import SpriteCache
from counterplay.simulate.composite.sprite_quality import fit_sprites


@dataclass(frozen=True)
class DisocclusionConfig:
    """Lengths are in body heights, and areas in their squares."""

    least_hidden: float = 0.015  # of a body, for it to be painted in
    least_shadow_lost: float = 0.04
    candidates: int = 8  # sprites to choose from
    slack: float = 0.12  # how far one may be shifted to match


_HOLES = DisocclusionConfig()
#: Pixels round a trace that its removal can touch or must look at.
_MARGIN = 6


class ClearedFrame:
    """One frame without those who are `gone`. Only their surroundings are looked at."""

    def __init__(self, cache: SpriteCache, frame: int, layers: FrameLayers, gone: list[int]) -> None:
        self._cache, self._frame, self._layers, self._gone = cache, frame, layers, gone
        self._scene = cache.scene
        present = self._scene.tracks.at(frame)
        self.staying = present[~np.isin(present.id, gone)]
        self.picture = layers.picture.copy()
        #: What has been painted in of each person.
        self.mended: dict[int, Mask] = {}
        if not gone:
            return
        self._erased = layers.matte.traces_of(gone)
        self._hole, self._slivers = np.zeros((2, *self._erased.shape), bool)
        traces = _surroundings(self._erased)
        for box in traces:
            self._erase(window(box, self._scene.size))
        boxes = self.staying.pixels(self._scene.size)
        near = intersections(grown(boxes, 0.5, 0, 0.08)[:, None], traces).any(axis=1)
        for row in sorted(np.flatnonzero(near), key=lambda row: boxes[row, 3]):
            self._restore(int(self.staying.id[row]), boxes[row])

    def _taken(self, place: Window) -> Mask:
        staying = bodies_in(self._layers.matte, self.staying.ids, self._scene.graphics, place)
        return staying & ~self._slivers[place]

    def _erase(self, place: Window) -> None:
        cut, taken = dilated(self._layers.matte.within(place).bodies_of(self._gone), 3), self._taken(place)
        # Slivers along the cut are more often of those who have gone.
        slivers = taken & cut & ~opened(taken, 1) & ~self._scene.graphics[place]
        bare = self._erased[place] | slivers
        cv2.copyTo(self._layers.background[place], bare.view(np.uint8), self.picture[place])
        self._slivers[place] |= slivers
        self._hole[place] |= cut & (slivers | ~taken)

    def _restore(self, person: int, box: Boxes) -> None:
        """Paint a person's missing parts in from their own best-matching sprite."""
        size, area = self._scene.size, heights(box) ** 2
        lifted = self._layers.matte.within(window(box, size)).bodies_of(self._gone)
        was_hidden = lifted.sum() > _HOLES.least_hidden * area
        shadow_lost = self._erased[window(grown(box, 0.5, -0.8, 0.08), size)].sum()
        if not was_hidden and shadow_lost <= _HOLES.least_shadow_lost * area:
            return
        foot, height = self._cache.stance(person, self._frame)
        sprites = self._cache.clearest(person, self._frame, _HOLES.candidates if was_hidden else 1)
        figures = [Figure(sprite, foot, max(height, 1)) for sprite in fit_sprites(sprites)]
        if not figures:
            return
        figure = _best_match(figures, self._layers, person) if was_hidden else figures[0]
        paint_shadow(self.picture, figure, lambda at: self._taken(at) | ~self._erased[at], grounded=False)
        if was_hidden:
            place, opacity = paint_body(self.picture, figure, lambda at: ~self._hole[at])
            self.mended[person] = np.zeros(self._hole.shape, bool)
            self.mended[person][place] = self._hole[place] & (opacity > 0.5)


def _surroundings(mask: Mask) -> Boxes:
    """Boxes with a margin that between them hold the mask, none overlapping another."""
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes: list[tuple[int, ...]] = []
    for x, y, width, height in map(cv2.boundingRect, outlines):
        left, top, right, bottom = x - _MARGIN, y - _MARGIN, x + width + _MARGIN, y + height + _MARGIN
        while met := [b for b in boxes if b[0] < right and left < b[2] and b[1] < bottom and top < b[3]]:
            boxes = [box for box in boxes if box not in met]
            lefts, tops, rights, bottoms = zip((left, top, right, bottom), *met, strict=True)
            left, top, right, bottom = min(lefts), min(tops), max(rights), max(bottoms)
        boxes.append((left, top, right, bottom))
    return np.array(boxes, float).reshape(-1, 4)


def _best_match(figures: list[Figure], layers: FrameLayers, person: int) -> Figure:
    """The figure, shifted, that looks most like what shows of the person, and covers least bare ground."""
    size, slack = size_of(layers.picture), max(1, round(_HOLES.slack * figures[0].height))
    bodies = [(figure, *figure.body(size, sharp=False)) for figure in figures]
    reaches = np.array([box_of(place) for _, place, _ in bodies]) + slack * np.array([-1, -1, 1, 1])
    reach = enclosing(reaches)
    place = window(reach, size)
    if not any(body.size for _, _, body in bodies):
        return figures[0]
    own, matte = layers.matte.body(person, place), layers.matte.within(place)
    seen = layers.picture[place] * (own[..., None] / np.float32(255))
    # A figure's cost is the sum of these terms times its own, which is a sum of squared differences over
    # the pixels that both show.
    terms = np.dstack([-4 * seen, 2 * (seen**2).sum(axis=2) + 1 - own - matte.bodies(), 2 * own])
    (left, top), (right, bottom) = np.abs(box_of(place) - reach).reshape(2, 2)
    terms = np.pad(terms.astype(np.float32), ((top, bottom), (left, right), (0, 0)), mode="edge")
    matches = []
    for figure, place, body in (entry for entry in bodies if entry[2].size):
        left, top = corner_of(place) - slack - reach[:2]
        around = terms[top : top + body.shape[0] + 2 * slack, left : left + body.shape[1] + 2 * slack]
        colours = body[..., :3] / 255
        costs = _overlap(around[..., :4], np.dstack([colours, body[..., 3]]))
        cost, _, shift, _ = cv2.minMaxLoc(costs + _overlap(around[..., 4], (colours**2).sum(axis=2)))
        matches.append((cost, Figure(figure.sprite, figure.foot + np.array(shift) - slack, figure.height)))
    return min(matches, key=lambda match: match[0])[1]


def _overlap(picture: Array, template: Array) -> Array:
    return cv2.matchTemplate(np.ascontiguousarray(picture), template, cv2.TM_CCORR)
