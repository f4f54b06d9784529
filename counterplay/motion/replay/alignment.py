"""Which stretch of a recording a scene shows, which way round, and whom each recorded player looks like."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

from counterplay.core.arrays import Array, Mask
from counterplay.courts.calibration.cameras import Calibration
from counterplay.recordings.recording import Recording, Trace

Name = TypeVar("Name", str, int)

#: What each does to x and y, about the centre. `both` turns the move half round; `x` and `y` mirror it.
FLIPS = {"none": (1, 1), "both": (-1, -1), "x": (-1, 1), "y": (1, -1)}
#: Metres. A goalkeeper is the one nearest to a goal, if they are this near.
_KEEPERS_RANGE = {"soccer": 14.0, "hockey": 6.0}
#: Metres that an original counts as further off: for each copy made of them already, for never being in the
#: picture to be cut from, for entering later than the recorded player, and for the wrong kit.
_BUSY, _UNSEEN, _LATE, _WRONG_KIT = 50.0, 100.0, 1000.0, 10_000.0


@dataclass(frozen=True, eq=False)
class AlignedRecording:
    """A recording laid on a scene's court, from `start` seconds on."""

    recording: Recording
    calibration: Calibration
    fps: float
    flip: str
    start: float = 0.0

    @cached_property
    def players(self) -> dict[str, Array]:
        """(frames, 2) for each who is recorded in this stretch, with NaN where they are not."""
        paths = {name: self.placed(trace, self._times) for name, trace in self.recording.players.items()}
        return {name: path for name, path in paths.items() if np.isfinite(path[:, 0]).sum() > 1}

    @cached_property
    def ball(self) -> Array:
        """(frames, 3)."""
        ball = self.recording.ball
        return self.placed(ball, self._times) if ball else np.full((len(self._times), 3), np.nan)

    @property
    def scale(self) -> Array:
        """A court of another size is stretched, so that goals and touchlines meet."""
        return self._size / (self.recording.size or self._size)

    def placed(self, trace: Trace, times: Array) -> Array:
        places, centre = trace.at(times), self._size / 2
        places[..., :2] = centre + (places[..., :2] * self.scale - centre) * FLIPS[self.flip]
        return places

    def in_view(self, places: Array, frames: Array | None = None) -> Mask:
        frames = np.arange(len(self.calibration)) if frames is None else frames
        pixels = self.calibration.project(frames, places[..., :2])
        return np.asarray(((pixels >= 0) & (pixels <= self.calibration.size)).all(axis=-1))

    def visibility(self, starts: Array) -> Array:
        """For each start, the mean of the players' and the ball's shares of the time in view."""
        frames = np.linspace(0, len(self.calibration) - 1, 12).round().astype(int)
        times = starts[:, None] + frames / self.fps

        def share(traces: Iterable[Trace]) -> Array:
            return np.mean([self.in_view(self.placed(trace, times), frames) for trace in traces], axis=(0, 2))

        ball = [share([self.recording.ball])] if self.recording.ball else []
        return np.mean([share(self.recording.players.values()), *ball], axis=0)

    @property
    def _size(self) -> Array:
        return np.array([self.calibration.court.length, self.calibration.court.width])

    @property
    def _times(self) -> Array:
        return self.start + np.arange(len(self.calibration)) / self.fps


@dataclass(frozen=True)
class Assignment:
    #: The scene's player whose looks each recorded player takes.
    originals: dict[str, int]
    #: The scene's team for each recorded one.
    teams: dict[str, int]
    #: Mean metres between original and recorded player, with penalties.
    misfit: float


def team_pairings(recorded: list[str], given: Mapping[str, int]) -> Iterator[dict[str, int]]:
    for order in permutations((0, 1)):
        pairing = dict(zip(recorded, order, strict=False))
        if given.items() <= pairing.items():
            yield pairing


def assign_players(
    aligned: AlignedRecording,
    real: Mapping[int, Array],
    kits: Mapping[int, int | None],
    teams: dict[str, int],
    pairs: Mapping[str, int],
) -> Assignment:
    """Pair players within teams at the least total distance, so that each is filmed at about the new size.

    An original is copied again where team-mates are too few. Players never in view are left out.
    """
    shown = {name: path for name, path in aligned.players.items() if aligned.in_view(path).any()}
    if not shown:
        return Assignment({}, teams, np.inf)
    entries = {name: aligned.in_view(path).argmax() for name, path in shown.items()}
    unteamed = {number: path for number, path in real.items() if kits[number] is None}
    goalkeepers, keepers = _keepers(aligned, aligned.players), _keepers(aligned, unteamed)

    def cost(name: str, number: int) -> float:
        team = teams.get(aligned.recording.teams[name] or "")
        if number in keepers:
            suits = goalkeepers.get(name) == keepers[number]
        elif name in goalkeepers and goalkeepers[name] in keepers.values():
            suits = False
        else:
            suits = kits[number] is not None and team in (None, kits[number])
        seen = np.isfinite(real[number][:, 0])
        late = seen.argmax() > entries[name]
        apart = _apart(shown[name], real[number])
        return apart + _UNSEEN * (~seen).mean() + _LATE * late + _WRONG_KIT * (not suits)

    names, numbers = list(shown), list(real)
    costs = np.array([[cost(name, number) for number in numbers] for name in names])
    chosen = {row: numbers.index(pairs[name]) for row, name in enumerate(names) if name in pairs}
    free = [row for row in range(len(names)) if row not in chosen]
    # One column for each further copy that could be made of an original.
    taken = np.bincount(np.array(list(chosen.values()), int), minlength=len(numbers))
    turns = np.arange(len(names))[:, None] + taken
    _, columns = linear_sum_assignment(np.hstack([costs[free] + _BUSY * turn for turn in turns]))
    chosen |= dict(zip(free, columns % len(numbers), strict=True))
    misfit = float(np.mean([costs[row, column] for row, column in chosen.items()]))
    return Assignment({name: numbers[chosen[row]] for row, name in enumerate(names)}, teams, misfit)


def _apart(recorded: Array, original: Array) -> float:
    distances = np.linalg.norm(recorded - original, axis=1)
    if np.isnan(distances).all():
        return float(np.linalg.norm(np.nanmean(recorded, axis=0) - np.nanmean(original, axis=0)))
    return float(np.nanmean(distances))


def _keepers(aligned: AlignedRecording, paths: Mapping[Name, Array]) -> dict[Name, int]:
    """The end that each goalkeeper guards: 0 or 1."""
    court, keepers = aligned.calibration.court, {}
    for end in (0, 1) if paths else ():
        goal = np.array([end * court.length, court.width / 2])
        ways = {name: np.nanmean(np.linalg.norm(path - goal, axis=1)) for name, path in paths.items()}
        nearest = min(ways, key=ways.__getitem__)
        if ways[nearest] < _KEEPERS_RANGE.get(court.sport, 0):
            keepers[nearest] = end
    return keepers
