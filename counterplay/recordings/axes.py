"""The units, origin and directions of tracking data, and their conversion to metres."""

import math
from dataclasses import dataclass, replace

import numpy as np

from counterplay.core.arrays import Array
from counterplay.recordings.recording import RecordingError

METRES_IN = {"metres": 1.0, "centimetres": 0.01, "millimetres": 0.001, "feet": 0.3048, "yards": 0.9144}
#: Units that run from nothing to this much along each side of the court.
WHOLE_SIDE = {"percent": 100.0, "fraction": 1.0}
UNIT_SPELLINGS = {
    **{"m": "metres", "cm": "centimetres", "mm": "millimetres", "pct": "percent", "%": "percent"},
    **{"ft": "feet", "foot": "feet", "yd": "yards", "yds": "yards"},
    **dict.fromkeys(("norm", "normalised", "normalized"), "fraction"),
    **{name.replace("tres", "ters"): name for name in METRES_IN},
    **{name.replace("tres", end).removesuffix("s"): name for name in METRES_IN for end in ("tre", "ter")},
    **{name: name for name in [*METRES_IN, *WHOLE_SIDE]},
}
#: With more places than this below zero, the origin is the centre.
_NEGATIVE_SHARE = 0.25


@dataclass(frozen=True)
class Axes:
    """None stands for what nobody has said."""

    units: str | None = None
    origin: str | None = None
    #: Which way y runs, seen from above with x running to the right.
    y: str | None = None
    fps: float | None = None
    size: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        units = UNIT_SPELLINGS.get(self.units or "", self.units)
        object.__setattr__(self, "units", units)
        for name, value, known in (
            ("units", units, [*METRES_IN, *WHOLE_SIDE]),
            ("origin", self.origin, ["corner", "centre"]),
            ("y", self.y, ["up", "down"]),
        ):
            if value not in (None, *known):
                raise RecordingError(f"`{name}=` is {value!r}. Give one of: {', '.join(known)}.")
        if self.fps is not None and not 0 < self.fps < math.inf:
            raise RecordingError(f"`fps=` is {self.fps:g}. Give the frames in a second, such as 25.")

    def __str__(self) -> str:
        length, width = self.size or (0, 0)
        area = f" of {length:g} x {width:g} m" if self.size else ""
        origin = "the centre" if self.origin == "centre" else "a corner"
        rate = f", at {self.fps:g} frames a second" if self.fps else ""
        return f"{self.units} from {origin}{area}, with y {self.y}{rate}"

    def over(self, others: "Axes") -> "Axes":
        """These, with what they leave open taken from `others`."""
        return replace(others, **{name: value for name, value in vars(self).items() if value is not None})

    def centre(self) -> Array:
        """The middle of the court, in the source's numbers."""
        if self.origin == "centre":
            return np.zeros(2)
        return np.array(self.size or (0, 0)) / 2 / self._metres_in_unit()

    def _metres_in_unit(self) -> Array | float:
        units = self.units or "metres"
        return METRES_IN.get(units) or np.array(self.size or (0, 0)) / WHOLE_SIDE[units]

    def in_metres(self, places: Array) -> Array:
        """(n, 2) places from the corner that has the court to its right and above it."""
        size, places = np.array(self.size or (0, 0)), places * self._metres_in_unit()
        if self.origin == "corner":
            places = places - size / 2
        return places * [1, -1 if self.y == "down" else 1] + size / 2


def seems_centred(places: Array) -> bool:
    return bool(len(places) and (places < 0).any(axis=1).mean() > _NEGATIVE_SHARE)


#: Counterplay's own, and so those of a plain table unless it is told otherwise.
OWN_AXES = Axes("metres", "corner", "up")
