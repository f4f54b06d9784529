"""Guesses at where a court lies in a picture, many at once, and how well each fits the paint."""

from dataclasses import dataclass

import numpy as np

from counterplay.core.arrays import Array, Size
from counterplay.courts.finding.strokes import Strokes
from counterplay.courts.model import Court


@dataclass(frozen=True)
class GuessConfig:
    focal_range: tuple[float, float] = (0.35, 10)  # in picture widths
    focal_steps: int = 14
    furthest_corner_share: float = 0.6  # of the picture, from its middle
    most_skew: float = 2.04  # it is 2 for axes that are equally long and at right angles
    most_roll_tangent: float = 0.3
    least_upright_cosine: float = 0.3


_CONFIG = GuessConfig()


@dataclass(frozen=True, eq=False)
class Guesses:
    #: (n, 3, 3): from metres to offsets from the picture's middle, in its longer sides.
    homographies: Array
    #: (n,): radial distortion. Even a broadcast lens bows the near baseline by a few pixels.
    bends: Array
    size: Size

    @classmethod
    def straight(cls, to_pixels: Array, size: Size) -> "Guesses":
        centring = np.array([[1, 0, -size[0] / 2], [0, 1, -size[1] / 2], [0, 0, max(size)]])
        return cls(centring @ to_pixels, np.zeros(len(to_pixels)), size)

    def __getitem__(self, rows: Array | list[int]) -> "Guesses":
        return Guesses(self.homographies[rows], self.bends[rows], self.size)

    def offsets(self, places: Array) -> Array:
        """(n, places, 2), before the lens bends them. NaN behind the camera."""
        columns = np.column_stack([places, np.ones(len(places))]).T
        seen = (self.homographies.reshape(-1, 3) @ columns).reshape(-1, 3, len(places)).swapaxes(1, 2)
        return (seen[..., :2] / np.where(seen[..., 2:] > 0, seen[..., 2:], np.nan)).astype(np.float32)

    def bent(self, offsets: Array) -> Array:
        """The pixels of (n, ..., 2) offsets."""
        if self.bends.any():
            bends = self.bends.reshape(-1, *[1] * (offsets.ndim - 1))
            offsets = offsets * (1 + bends * (offsets**2).sum(axis=-1, keepdims=True))
        return offsets * max(self.size) + np.array(self.size, np.float32) / 2

    def pixels(self, places: Array) -> Array:
        return self.bent(self.offsets(places))

    def possible(self, court: Court) -> "Guesses":
        """Those that have the court in the picture, and that an upright camera above it could give."""
        corners = self.pixels(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * [court.length, court.width])
        in_view = self[np.abs(corners / self.size - 0.5).max(axis=(1, 2)) < _CONFIG.furthest_corner_share]
        possible = np.zeros(len(in_view.bends), bool)
        for focal in np.geomspace(*_CONFIG.focal_range, _CONFIG.focal_steps):
            # At the right focal length, the court's axes are equally long and at right angles.
            along, across = np.moveaxis(in_view.homographies[:, :, :2] * [[1], [1], [focal]], -1, 0)
            up = np.cross(along, across)
            area = np.linalg.norm(up, axis=1)
            square = (along**2 + across**2).sum(axis=1) < _CONFIG.most_skew * area
            level = np.abs(up[:, 0]) < -_CONFIG.most_roll_tangent * up[:, 1]
            possible |= square & level & (up[:, 1] < -_CONFIG.least_upright_cosine * area)
        return in_view[possible]


class LineMatch:
    """Straight lines where each guess puts them. Arrays are (guesses, lines, samples, ...)."""

    def __init__(self, guesses: Guesses, lines: Array, samples: int, strokes: Strokes, reach: float) -> None:
        ends = guesses.offsets(lines.reshape(-1, 2)).reshape(-1, len(lines), 2, 2)
        start, span = ends[:, :, :1], np.diff(ends, axis=2)
        self._guesses, self._directions = guesses, span / np.linalg.norm(span, axis=-1, keepdims=True)
        self._offsets = start + span * ((np.arange(samples, dtype=np.float32)[:, None] + 0.5) / samples)
        self.pixels = guesses.bent(self._offsets)
        self.on_paint, self._paint = strokes.under(self.pixels, self._directions, reach)
        self.lengths = np.linalg.norm(span[:, :, 0], axis=-1) * max(guesses.size)
        #: Pixels of line on paint, less those off it.
        self.scores = (self.lengths * (2 * self.on_paint.mean(axis=2) - 1)).sum(axis=1)

    def refitted(self) -> Guesses:
        """The guesses after the small warp and bend that bring each one's lines nearest to the paint."""
        guesses, offsets = self._guesses, self._offsets
        normals = np.broadcast_to(self._directions[..., ::-1] * [1, -1], offsets.shape)
        misses = (normals * (self._paint - self.pixels)).sum(axis=-1)
        across, down = normals[..., :1], normals[..., 1:]
        outward = (normals * offsets).sum(axis=-1, keepdims=True)
        bend = outward * (offsets**2).sum(axis=-1, keepdims=True)
        terms = np.concatenate([across * offsets, across, down * offsets, down, -outward * offsets, bend], -1)
        weighted = terms * (self.on_paint / (1 + misses**2))[..., None]
        # The bend is held back a little, since a small court hardly shows it.
        normal = np.einsum("glsi,glsj->gij", weighted, terms) + np.diag([1e-6] * 8 + [1e-4])
        pull = np.einsum("glsi,gls->gi", weighted, misses / max(guesses.size))
        steps = np.linalg.solve(normal, pull[..., None])[..., 0]
        warps = np.eye(3) + np.pad(steps[:, :8], [(0, 0), (0, 1)]).reshape(-1, 3, 3)
        return Guesses(warps @ guesses.homographies, guesses.bends + steps[:, 8], guesses.size)
