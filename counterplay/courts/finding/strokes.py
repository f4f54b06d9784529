"""The thin, bright strokes in a picture, and the four-sided figures that straight ones enclose."""

from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt, map_coordinates

from counterplay.core.arrays import Array, Image, Mask
from counterplay.core.pictures import grey


@dataclass(frozen=True)
class StrokeConfig:
    blurs_px: tuple[float, ...] = (1.0, 2.4)  # they suit strokes from one to about ten pixels wide
    least_contrast_grey: float = 3.0  # over the brighter of its two sides
    slant_sine: float = 0.3  # between a stroke and a line that it belongs to
    shortest_run_px: int = 24
    least_painted_share: float = 0.45  # of a figure's side
    most_lines: int = 36
    most_figures: int = 600
    hough_votes: int = 20
    hough_gap_px: int = 4
    on_line_px: float = 2
    run_gap_px: float = 5
    crest_px: float = 0.6  # from a pixel to the crest that it stands for


_CONFIG = StrokeConfig()


class Strokes:
    """Pixel centres are whole numbers here, as in OpenCV."""

    def __init__(self, image: Image) -> None:
        light = grey(image).astype(np.float32)
        fine, *coarse = (_ridges(light, scale) for scale in _CONFIG.blurs_px)
        taken = np.zeros(light.shape, np.uint8)
        # The coarse scale only fills in where the fine one sees nothing, as amid a wide line.
        taken[tuple(np.rint(fine[:, 1::-1]).astype(int).T)] = 1
        taken = cv2.dilate(taken, np.ones((3, 3)))
        rest = np.vstack(coarse)
        rest = rest[taken[tuple(np.rint(rest[:, 1::-1]).astype(int).T)] == 0]
        found = np.vstack([fine, rest, [-9, -9, 1, 0]])
        rows = np.full(light.shape, -1, np.int32)
        rows[tuple(np.rint(found[:, 1::-1]).astype(int).clip(0).T)] = np.arange(len(found))
        nearest = distance_transform_edt(rows < 0, return_distances=False, return_indices=True)
        #: (n, 2) points along their middles, and the unit normal at each.
        self.points, self.normals = found[:, :2].astype(np.float32), found[:, 2:].astype(np.float32)
        #: For each pixel, the row of the nearest point.
        self.nearest = rows[tuple(nearest)]

    def under(self, pixels: Array, directions: Array, reach: float) -> tuple[Mask, Array]:
        """Whether a stroke runs each unit direction within `reach` of each pixel; and its nearest point."""
        x, y = np.moveaxis((pixels + 0.5).astype(np.int32), -1, 0)
        rows = self.nearest[y.clip(0, self.nearest.shape[0] - 1), x.clip(0, self.nearest.shape[1] - 1)]
        points = self.points.take(rows, axis=0)
        aligned = np.abs(_dot(self.normals.take(rows, axis=0), directions)) < _CONFIG.slant_sine
        return aligned & (_dot(points - pixels, points - pixels) < reach**2), points

    def figures(self) -> Array:
        """(n, 4, 2): the largest convex figures whose sides are painted. Corners run anticlockwise."""
        lines = self._lines()
        with np.errstate(all="ignore"):
            meetings = np.cross(lines[:, None], lines)
            crossings = np.nan_to_num(meetings[..., :2] / meetings[..., 2:], nan=1e6).clip(-1e6, 1e6)
        # side[i, j, k]: whether line i is painted from where j crosses it to where k does.
        side = np.zeros((len(lines),) * 3, bool)
        for index, line in enumerate(lines):
            direction = np.array([line[1], -line[0]])
            stops = crossings[index] @ direction
            painted = np.searchsorted(np.sort(self.points[self._on(line)] @ direction), stops)
            lengths = np.abs(stops[:, None] - stops)
            steps = lengths * np.abs(direction).max()  # a stroke has one point to a row or column
            is_painted = np.abs(painted[:, None] - painted) > _CONFIG.least_painted_share * steps
            side[index] = (lengths > _CONFIG.shortest_run_px) & is_painted
        fours = np.array(list(combinations(range(len(lines)), 4)), int).reshape(-1, 4)
        rings = fours[:, [[0, 1, 2, 3], [0, 1, 3, 2], [0, 2, 1, 3]]].reshape(-1, 4)
        rings = rings[side[rings, np.roll(rings, 1, axis=1), np.roll(rings, -1, axis=1)].all(axis=1)]
        corners = crossings[rings, np.roll(rings, 1, axis=1)]
        edges = np.roll(corners, -1, axis=1) - corners
        turns = _dot(edges[..., ::-1] * [1, -1], np.roll(edges, -1, axis=1))
        corners = np.where(turns[:, :1, None] > 0, corners, corners[:, ::-1])
        convex = np.abs(np.sign(turns).sum(axis=1)) == 4
        return corners[convex][np.argsort(-np.abs(turns[convex].sum(axis=1)))[: _CONFIG.most_figures]]

    def _lines(self) -> Array:
        """(n, 3): the straight lines with the most paint on them, as a·x + b·y + c = 0 with a unit normal."""
        shortest, most = _CONFIG.shortest_run_px, _CONFIG.most_lines
        mask = np.zeros(self.nearest.shape, np.uint8)
        mask[tuple(np.rint(self.points[:, ::-1]).astype(int).clip(0).T)] = 1
        # Crowds and lettering fall apart into short pieces.
        _, pieces, stats, _ = cv2.connectedComponentsWithStats(mask)
        mask &= (stats[:, 2:4].max(axis=1) >= shortest / 2)[pieces]
        votes, gap = _CONFIG.hough_votes, _CONFIG.hough_gap_px
        seeds = cv2.HoughLinesP(mask, 1, np.pi / 360, votes, minLineLength=shortest, maxLineGap=gap)
        ends = np.reshape([] if seeds is None else seeds, (-1, 2, 2)).astype(np.float32)
        free, found = np.ones(len(self.points), bool), []
        for seed in ends[np.argsort(-np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1))[: 6 * most]]:
            x, y = np.linspace(seed[0], seed[1], 9).round().astype(int).T
            if free[self.nearest[y, x]].mean() < 0.5:
                continue
            line = _fitted(seed)
            for _ in range(3):
                rows = self._in_runs(line)
                line = _fitted(self.points[rows]) if len(rows) else line
            if (paint := free[rows].sum()) > max(shortest, len(rows) / 3):
                found.append((paint, line))
                free[rows] = False
        return np.reshape([line for _, line in sorted(found, key=lambda one: -one[0])[:most]], (-1, 3))

    def _on(self, line: Array) -> Array:
        near = np.flatnonzero(np.abs(self.points @ line[:2] + line[2]) < _CONFIG.on_line_px)
        return near[np.abs(self.normals[near] @ [line[1], -line[0]]) < _CONFIG.slant_sine]

    def _in_runs(self, line: Array) -> Array:
        """The rows of the points on a line, less the stray ones."""
        rows = self._on(line)
        stops = self.points[rows] @ [line[1], -line[0]]
        order = np.argsort(stops)
        runs = np.cumsum(np.diff(stops[order], prepend=-np.inf) > _CONFIG.run_gap_px)
        return rows[order][np.bincount(runs)[runs] >= _CONFIG.shortest_run_px * 0.7]


def _ridges(light: Array, scale: float) -> Array:
    """(n, 4): the place and normal of each crest of brightness, after Steger (1998)."""
    blurred = cv2.GaussianBlur(light, (0, 0), scale)
    xx, xy, yy = (cv2.Sobel(blurred, -1, *order, scale=0.25) for order in ((2, 0), (1, 1), (0, 2)))
    bend = cv2.magnitude((xx - yy) / 2, xy) - (xx + yy) / 2
    at = np.nonzero(bend * scale**2 > _CONFIG.least_contrast_grey / 3)
    angle = np.arctan2(-2 * xy[at], yy[at] - xx[at]) / 2
    normals = np.column_stack([np.cos(angle), np.sin(angle)])
    slopes = np.column_stack([cv2.Sobel(blurred, -1, *order, scale=0.125)[at] for order in ((1, 0), (0, 1))])
    offsets = (_dot(slopes, normals) / bend[at])[:, None] * normals
    crest = np.abs(offsets).max(axis=1) <= _CONFIG.crest_px
    points, normals = np.column_stack(at[::-1])[crest] + offsets[crest], normals[crest]
    across = (points + step * scale * normals for step in (0, -2.5, 2.5))
    top, *sides = (map_coordinates(blurred, places.T[::-1], order=1) for places in across)
    inside = ((points > 1) & (points < np.subtract(light.shape[::-1], 2))).all(axis=1)
    return np.hstack([points, normals])[inside & (top - np.maximum(*sides) > _CONFIG.least_contrast_grey)]


def _fitted(points: Array) -> Array:
    dx, dy, x, y = cv2.fitLine(points, cv2.DIST_L2, 0, 0.01, 0.01)[:, 0]
    return np.array([-dy, dx, dy * x - dx * y])


def _dot(first: Array, second: Array) -> Array:
    return first[..., 0] * second[..., 0] + first[..., 1] * second[..., 1]
