"""`Court`: a playing area's size, landmarks, lines and zones."""

import logging
import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache, cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from counterplay.core.arrays import Array
from counterplay.core.errors import CourtError

log = logging.getLogger(__name__)

Colour: TypeAlias = tuple[int, int, int]
WHITE: Colour = (246, 247, 243)


@dataclass(frozen=True, eq=False)
class CourtColours:
    """How a court is drawn. A real one may have any colours."""

    surface: Colour
    surround: Colour
    #: Zones that differ from the surface.
    fills: dict[str, Colour] = field(default_factory=dict)
    #: The colour and width of lines that are not plain white ones.
    paints: dict[str, tuple[Colour, float]] = field(default_factory=dict)
    #: The colour of fixtures that are not dark.
    fixtures: dict[str, Colour] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class Court:
    """A playing area in metres: right-handed, with Z up, X along the length and the origin at a corner.

    Left, right, near and far are the main camera's. Where it looks along the length, as in the racket
    sports, the axes are CourtSI's: the origin is the far left corner, X runs towards the camera and Y to the
    right. Elsewhere the origin is the near left corner, X runs to the right and Y away from the camera.

    Example:
        `court_named("nba").landmark("left_rim")`
    """

    name: str
    """`court_named(name)` gives this court again."""
    sport: str
    length: float
    width: float
    seen_from_the_end: bool
    landmarks: dict[str, Array] = field(repr=False)
    """(3,) each, at the rule book's figures, which are mostly to a line's outer edge."""
    aliases: dict[str, str] = field(default_factory=dict, repr=False)
    """Other names for landmarks."""
    lines: dict[str, Array] = field(repr=False)
    """The middle of each painted line, as (n, 2) points. A straight one has two."""
    line_width: float
    zones: dict[str, Array] = field(default_factory=dict, repr=False)
    """Polygons, (n, 2) each. Where they overlap, the earlier one counts."""
    fixtures: dict[str, Array] = field(default_factory=dict, repr=False)
    """What stands on the court (nets, goals, rims, backboards), as (n, 3) points to join."""
    corner_radius: float = 0.0
    floor: float = 0.0
    """The Z of the ground that the players stand on. In table tennis, Z is 0 on the table."""
    top_speed: float
    """Metres a second."""
    look: CourtColours = field(default=CourtColours((76, 140, 62), (58, 112, 50)), repr=False)

    def landmark(self, name: str) -> Array:
        """Its x, y and z in metres, by name or alias, as in `court.landmark("centre")`."""
        return self.landmarks[self.landmark_name(name)].copy()

    def landmark_name(self, name: str) -> str:
        """The key in `landmarks` for a name or an alias, whatever its case, separators and word order."""
        if (words := _words(name)) in self._names:
            if "right" in _words(self._names[words]) and "right" not in words:
                _note_the_end(name, self._names[words])
            return self._names[words]

        def likeness(known: str) -> tuple[bool, float]:
            ratio = SequenceMatcher(None, " ".join(words), " ".join(_words(known))).ratio()
            return bool(words) and set(words) <= set(_words(known)), ratio

        near = [known for known in self.landmarks if likeness(known) > (False, 0.6)]
        hint = f" Did you mean {' or '.join(sorted(near, key=likeness, reverse=True)[:4])}?" if near else ""
        raise CourtError(
            f"The court {self.name} has no landmark {name!r}.{hint} "
            f"To list them all, run: counterplay courts {self.name}"
        )

    def contains(self, places: ArrayLike, margin: float = 0.0) -> Array:
        """Whether each (..., 2) place is on the court or within `margin` of it. NaN is not."""
        half = np.array([self.length, self.width]) / 2
        beyond = np.abs(np.asarray(places, float)[..., :2] - half) - half + self.corner_radius
        distance = np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(axis=-1), 0)
        return distance - self.corner_radius <= margin + 1e-9

    def zone_at(self, place: ArrayLike) -> str | None:
        """The zone of a place in metres, as in `court.zone_at((10, 34))`; None outside them all."""
        return self.zones_at(np.asarray(place)[None])[0]

    def zones_at(self, places: Array) -> list[str | None]:
        """The zone of each of (n, 2) places; None outside them all."""
        # A hair towards the middle, so that the boundary lines are in.
        middle = np.array([self.length, self.width]) / 2 + [1e-3, 2e-3]
        places = places[:, :2] + 1e-6 * (middle - places[:, :2])
        found = np.full(len(places), None)
        for name, polygon in reversed(self.zones.items()):
            found[_inside(polygon, places)] = name
        return list(found)

    @cached_property
    def _names(self) -> dict[tuple[str, ...], str]:
        own = {name: name for name in self.landmarks}
        return {_words(name): meant for name, meant in (self.aliases | own).items()}


@cache
def _note_the_end(name: str, meant: str) -> None:
    log.warning("%s does not say which end, so it is taken to be %s.", name, meant)


def _words(name: str) -> tuple[str, ...]:
    return tuple(sorted(re.findall(r"[^\s_-]+", name.lower().replace("center", "centre"))))


def _inside(polygon: Array, places: Array) -> Array:
    """By the number of sides that a ray towards +X crosses."""
    x, y = places.T[..., None]
    (x1, y1), (x2, y2) = polygon.T, np.roll(polygon, 1, axis=0).T
    to_the_right = ((x2 - x1) * (y - y1) > (x - x1) * (y2 - y1)) == (y2 > y1)
    return (((y1 > y) != (y2 > y)) & to_the_right).sum(axis=1) % 2 == 1
