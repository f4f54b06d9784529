"""Showing a general detector a frame: only the playing surface, at a scale that suits its people."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image
from counterplay.core.boxes import areas, feet, heights, iou, share_inside, window
from counterplay.core.pictures import polygon_mask, resized, scaled_size, size_of
from counterplay.trackers.detectors import Detections, Detector
from counterplay.trackers.detectors.base import detect_each
from counterplay.trackers.scenery.surface import Surface


@dataclass(frozen=True)
class TilingConfig:
    """Sizes are pixels of the detector's input."""

    most_pixels: int = 580_000  # in one crop of the whole surface
    ample_height: int = 95  # of a person; more gains nothing
    poor_height: int = 34  # under which people are lost
    tile_width: int = 1200
    sure_score: float = 0.8
    least_depth: float = -0.45  # in body heights, inside the surface
    duplicate_iou: float = 0.65
    part_overlap: float = 0.9  # of a box that shows only a part of someone
    part_score: float = 0.6


CONFIG = TilingConfig()
#: A box of the picture to show the detector, and the scale.
Crop = tuple[Boxes, float]


@dataclass(frozen=True)
class _Plan:
    #: The height to keep above the surface for people's bodies, at its top and at the picture's bottom.
    headroom: tuple[float, float]
    largest_scale: float
    #: Where far players are too small for one crop: the row above which to use tiles, and the scale.
    closer: tuple[float, float] | None = None


class Tiler:
    """Runs a detector on crops of a frame. A *full pass* covers its whole playing surface."""

    def __init__(self, frames: Array, surface: Surface, detector: Detector, probes: list[int]) -> None:
        """The `probes` are looked at in full, to learn how large the people are."""
        self._frames, self._surface, self._detector = frames, surface, detector
        self._plan = _Plan(headroom=(surface.size[1], surface.size[1]), largest_scale=2.0)
        everyone = Detections.concatenate(self.detect_whole(probes)).people
        self._fit_plan(everyone.boxes[everyone.scores > CONFIG.sure_score], probes[0])

    def cost(self, frame: int) -> float:
        """The pixels that the detector is shown in a full pass."""
        return float(sum(areas(box) * scale**2 for box, scale in self._crops(frame)[1]))

    def detect_whole(self, frames: list[int]) -> Iterator[Detections]:
        """The detector works a little ahead of the caller."""
        crops = {frame: self._crops(frame)[1] for frame in frames}
        pictures = (picture for frame in frames for picture in self._pictures(frame, crops[frame]))
        results = detect_each(self._detector, pictures)
        for frame in frames:
            parts = self._placed(crops[frame], results)
            yield self._on_surface(frame, self._merged(parts, crops[frame]))

    def _fit_plan(self, people: Boxes, frame: int) -> None:
        if len(people) == 0:
            return
        small, typical, large = np.percentile(heights(people), [10, 50, 100])
        largest_scale = min(2.0, max(CONFIG.ample_height / typical, CONFIG.poor_height / small))
        self._plan = _Plan((1.6 * typical, 1.3 * large), largest_scale)
        scale = self._crops(frame)[1][0][1]
        too_small = heights(people) * scale < CONFIG.poor_height
        if scale < 0.7 and too_small.mean() > 0.25:
            closer_scale = min(1.6 * CONFIG.poor_height / small, 2.0)
            self._plan = replace(self._plan, closer=(people[too_small, 3].max() + small, closer_scale))

    def _crops(self, frame: int) -> tuple[Array, list[Crop]]:
        """The polygon that players can appear in, and the crops of a full pass."""
        size, outline, plan = self._surface.size, self._surface.outlines[frame], self._plan
        top = outline[:, 1].min()
        raised = outline.copy()
        raised[:, 1] -= np.interp(outline[:, 1], [top, size[1]], plan.headroom)
        sideways = np.array([0.5 * plan.headroom[0], 0], np.float32)
        lowered = outline + sideways[::-1] / 2
        spread = [part + sign * sideways for part in (lowered, raised) for sign in (-1, 1)]
        polygon = cv2.convexHull(np.concatenate(spread))[:, 0]
        whole = np.clip(np.hstack([polygon.min(axis=0), polygon.max(axis=0)]), 0, np.tile(size, 2)).round()
        crops = [(whole, min(plan.largest_scale, math.sqrt(CONFIG.most_pixels / areas(whole))))]
        if plan.closer:
            bottom, scale = plan.closer
            overlap = 2 * CONFIG.poor_height / scale
            count = math.ceil((whole[2] - whole[0]) * scale / CONFIG.tile_width)
            edges = np.linspace(whole[0], whole[2], count + 1)
            for left, right in zip(edges[:-1] - overlap, edges[1:] + overlap, strict=True):
                tile = np.array([max(left, whole[0]), whole[1], min(right, whole[2]), min(bottom, whole[3])])
                if heights(tile) * scale > CONFIG.poor_height:
                    crops.append((tile.round(), scale))
        return polygon, crops

    def _pictures(self, frame: int, crops: list[Crop]) -> Iterator[Image]:
        size = self._surface.size
        inside = polygon_mask(self._crops(frame)[0], size).view(np.uint8)
        for box, scale in crops:
            place = window(box, size)
            source = self._frames[frame][place]
            # DETR reports 100 things at most and grows unsure among many, so the crowd is painted over.
            row = np.full((1, source.shape[1], 3), self._surface.colours[0].astype(np.uint8))
            masked = cv2.copyTo(source, inside[place], row.repeat(len(source), axis=0))
            yield resized(masked, scaled_size(size_of(masked), scale))

    def _placed(self, crops: list[Crop], results: Iterator[Detections]) -> list[Detections]:
        """The next results, one for each crop, in the frame's pixels."""
        placed = []
        for (box, scale), found in zip(crops, itertools.islice(results, len(crops)), strict=True):
            rows, columns = window(box, self._surface.size)
            size = columns.stop - columns.start, rows.stop - rows.start
            boxes = found.boxes * np.tile(np.divide(size, scaled_size(size, scale)), 2) + np.tile(box[:2], 2)
            placed.append(replace(found, boxes=boxes))
        return placed

    def _merged(self, parts: list[Detections], crops: list[Crop]) -> Detections:
        """Near people from the whole crop, and far ones from the tiles that hold them uncut."""
        whole, *tiles = parts
        if not self._plan.closer or not tiles:
            return whole
        handover = self._plan.closer[0] - CONFIG.poor_height / self._plan.closer[1] / 2
        kept = [whole[whole.boxes[:, 3] > handover - 4]]
        for tile, (box, _) in zip(tiles, crops[1:], strict=True):
            inner_edges = np.where(box[[0, 2]] == crops[0][0][[0, 2]], np.inf, box[[0, 2]])
            uncut = (np.abs(tile.boxes[:, [0, 2]] - inner_edges) > 3).all(axis=1)
            kept.append(tile[uncut & (tile.boxes[:, 3] < handover + 4)])
        return Detections.concatenate(kept)

    def _on_surface(self, frame: int, found: Detections) -> Detections:
        inside = self._surface.depth(frame, feet(found.boxes)) > CONFIG.least_depth * heights(found.boxes)
        return _without_groups(_without_duplicates(found[found.is_ball | inside]))


def _without_duplicates(found: Detections) -> Detections:
    """Drop second boxes on one person, and doubtful boxes on a part of someone."""
    found = found[np.argsort(-found.scores)]
    boxes = found.boxes
    inside, is_doubtful = share_inside(boxes[:, None], boxes), found.scores[:, None] < CONFIG.part_score
    repeats = iou(boxes[:, None], boxes) > CONFIG.duplicate_iou
    repeats |= (inside > CONFIG.part_overlap) & is_doubtful
    repeats &= found.is_ball[:, None] == found.is_ball
    kept = np.zeros(len(found), bool)
    for index in range(len(found)):
        kept[index] = not (repeats[index] & kept).any()
    return found[kept]


def _without_groups(found: Detections) -> Detections:
    """Drop a box drawn round two people who each have their own."""
    boxes = found.boxes
    holds = (share_inside(boxes, boxes[:, None]) > 0.8) & (areas(boxes) < 0.75 * areas(boxes)[:, None])
    holds &= ~found.is_ball & (found.scores > np.minimum(found.scores[:, None] - 0.15, 0.6))
    apart = share_inside(boxes, boxes[:, None]) < 0.6
    apart &= apart.T
    apart_from_a_held = holds.astype(np.float32) @ apart > 0  # Floats multiply far faster than truth values.
    return found[~np.any(apart_from_a_held & holds, axis=1)]
