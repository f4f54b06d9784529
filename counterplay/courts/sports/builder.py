"""Building a `Court` from one quarter of it, by mirroring."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from counterplay.core.arrays import Array
from counterplay.courts.model import WHITE, Colour, Court, CourtColours


class CourtBuilder:
    """Coordinates count from the court's centre, with x towards an end and y towards a side.

    A name with `{end}` is repeated at the other end, and one with `{side}` on the other side.
    """

    def __init__(self, length: float, width: float, line_width: float, *, from_the_end: bool = False) -> None:
        self.length, self.width, self.line_width, self.from_the_end = length, width, line_width, from_the_end
        #: Where the end and the side are.
        self.x, self.y = length / 2, width / 2
        #: From the edge of a line to its middle.
        self.inset = line_width / 2
        self._landmarks: dict[str, Array] = {"centre": np.array([self.x, self.y, 0])}
        self._lines: dict[str, Array] = {}
        self._zones: dict[str, Array] = {}
        self._fixtures: dict[str, Array] = {}
        self._aliases: dict[str, str] = {}
        self._look = CourtColours(WHITE, WHITE)

    def landmark(self, name: str, x: float, y: float = 0, z: float = 0, *, alias: str = "") -> None:
        self._landmarks.update(self._mirrored(name, [x, y, z]))
        if alias:
            self._aliases.update(zip(self._names(alias), self._names(name), strict=True))

    def line(self, name: str, points: ArrayLike, colour: Colour = WHITE, width: float = 0) -> None:
        self._lines.update(self._mirrored(name, points))
        if colour != WHITE or width:
            self._look.paints.update(dict.fromkeys(self._names(name), (colour, width or self.line_width)))

    def zone(self, name: str, polygon: ArrayLike, fill: Colour | None = None) -> None:
        self._zones.update(self._mirrored(name, polygon))
        self._look.fills.update(dict.fromkeys(self._names(name), fill) if fill else {})

    def fixture(self, name: str, points: ArrayLike, colour: Colour | None = None) -> None:
        self._fixtures.update(self._mirrored(name, points))
        self._look.fixtures.update(dict.fromkeys(self._names(name), colour) if colour else {})

    def boundary(self, end_line: str, side_line: str, inset: float) -> None:
        """The four corners and the lines between them, whose middles lie `inset` inside."""
        corner = "{end}_{side}" if self.from_the_end else "{side}_{end}"
        self.landmark(corner + "_corner", self.x, self.y, alias=corner)
        self.line("{end}_" + end_line, across(self.x - inset, self.y - inset))
        self.line("{side}_" + side_line, along(inset - self.x, self.x - inset, self.y - inset))

    def goal(self, x: float, width: float, height: float, depth: float, colour: Colour) -> None:
        y = width / 2
        self.landmark("{end}_goal", x)
        self.landmark("{end}_goal_{side}_post", x, y)
        self.landmark("{end}_goal_{side}_post_top", x, y, height)
        mouth = [(x, -y, 0), (x, -y, height), (x, y, height), (x, y, 0)]
        self.fixture("{end}_goal", [*mouth, (x + depth, y, 0), (x + depth, -y, 0), mouth[0]], colour)

    def court(self, name: str, sport: str, colours: tuple[Colour, Colour], **fields: Any) -> Court:
        """`colours` are those of the surface and of what lies around it. `fields` are `Court`'s others."""
        return Court(
            name=name,
            sport=sport,
            length=self.length,
            width=self.width,
            seen_from_the_end=self.from_the_end,
            landmarks=self._landmarks,
            aliases=self._aliases,
            lines=self._lines,
            line_width=self.line_width,
            zones=self._zones,
            fixtures=self._fixtures,
            look=replace(self._look, surface=colours[0], surround=colours[1]),
            **fields,
        )

    def _names(self, template: str) -> dict[str, tuple[int, int]]:
        """Each name that the template stands for, with the signs of its x and y."""
        ends, sides = ({"far": -1, "near": 1}, {"left": -1, "right": 1})
        if not self.from_the_end:
            ends, sides = {"left": -1, "right": 1}, {"near": -1, "far": 1}
        # Where the template lacks a word, the last of its two signs, the positive one, is kept.
        pairs = product(ends, sides)
        return {template.format(end=end, side=side): (ends[end], sides[side]) for end, side in pairs}

    def _mirrored(self, template: str, points: ArrayLike) -> Iterator[tuple[str, Array]]:
        for name, signs in self._names(template).items():
            placed = np.array(points, float)
            placed[..., :2] = placed[..., :2] * signs + [self.x, self.y]
            yield name, placed.round(9)


def across(x: float, y: float) -> Array:
    return np.array([(x, -y), (x, y)])


def along(start: float, stop: float, y: float) -> Array:
    return np.array([(start, y), (stop, y)])


def band(start: float, stop: float, y: float, inner: float | None = None) -> Array:
    """A rectangle from x = `start` to `stop`, out to `y` on both sides or from `inner` on one."""
    other = -y if inner is None else inner
    return np.array([(start, other), (stop, other), (stop, y), (start, y)])


def arc(x: float, y: float, radius: float, start: float = 0, stop: float = 360) -> Array:
    """In degrees, from the direction of the end towards that of the side."""
    angles = np.radians(np.linspace(start, stop, int(abs(stop - start) / 4) + 2))
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def arc_facing_centre(x: float, radius: float, depth: float) -> Array:
    """The part of a circle on the long axis that lies over `depth` nearer to the centre than its own."""
    half = np.degrees(np.arccos(depth / radius))
    return arc(x, 0, radius, 180 - half, 180 + half)
