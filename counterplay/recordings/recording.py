"""`Recording`: tracking data from any source, in metres and seconds."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.errors import CounterplayError

#: Seconds. Unless samples are always sparse, nobody is followed across a longer gap.
_LONGEST_GAP = 1.5


class RecordingError(CounterplayError):
    """Tracking data cannot be read, or cannot be replayed in a scene."""


@dataclass(frozen=True, eq=False)
class Trace:
    """Where one player or the ball was. `times` are seconds, and rise.

    Example:
        `recording.players["7"].at(np.array([0.5, 1.0]))`
    """

    times: Array
    places: Array
    """(n, 2) metres, or for the ball (n, 3) with its height, which is 0 where none was recorded."""

    def at(self, times: Array) -> Array:
        """Also between samples. NaN before the first, after the last and in long gaps."""
        places = np.stack([np.interp(times, self.times, axis) for axis in self.places.T], axis=-1)
        steps = np.diff(self.times)
        longest = max(_LONGEST_GAP, 4 * np.median(steps)) if len(steps) else 0
        edges = np.r_[-np.inf, self.times, np.inf]
        before = edges[np.searchsorted(self.times, times + 1e-6)]
        after = edges[np.searchsorted(self.times, times - 1e-6) + 1]
        return np.where((after - before <= longest)[..., None], places, np.nan)


@dataclass(frozen=True, eq=False, kw_only=True)
class Recording:
    """Tracking data, in seconds from its first sample and metres from a corner, with x along the length.

    Example:
        `read_recording("goal.csv", court="soccer").teams`
    """

    name: str
    read_as: str
    """How the source's numbers were understood, in words."""
    size: tuple[float, float] | None
    """Length and width of the court that it was made on, if known."""
    players: dict[str, Trace] = field(repr=False)
    teams: dict[str, str | None] = field(repr=False)
    """None for a player whose team is not given."""
    ball: Trace | None = field(repr=False)
    keepers: frozenset[str] = frozenset()
    """The players whom the source calls goalkeepers."""
    files: tuple[Path, ...] = field(default=(), repr=False)
    """What it was read from, which no output may replace."""

    @property
    def duration(self) -> float:
        """Seconds until the players' last sample."""
        return max(float(trace.times[-1]) for trace in self.players.values())
