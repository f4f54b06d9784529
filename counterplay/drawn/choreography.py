"""Where everyone runs, where the ball goes and where the camera looks.

The play is worked out forwards at a fixed rate, so a seed gives the same play at any frame rate or length.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from counterplay.core.arrays import Array
from counterplay.core.curves import directions
from counterplay.drawn.lens import CENTRE, WIDEST_PAN, ZOOM_RANGE, half_view

RATE = 30
SIDE = 5
PEOPLE = 2 * SIDE + 1
BALL_RADIUS = 0.125

_PLAYED_Y = (-6.5, 9.0)
# The middle of each person's zone: across the view from -1 to 1, and y in metres. The referee is last.
_ZONES = np.array(
    [
        *[(-0.55, 1.5), (-0.35, -5.0), (-0.3, 7.0), (0.15, 0.0), (0.5, 4.5)],
        *[(0.55, -0.5), (0.35, -5.0), (0.3, 7.0), (-0.1, 3.0), (-0.45, -2.0)],
        (0.0, 5.0),
    ]
)
_ZONE_REACH = np.array([0.42, 3.2])
_LEAD_IN = RATE
_PERSONAL_SPACE = 1.9


@dataclass(frozen=True)
class RunningConfig:
    slowest: float = 1.6  # m/s
    response: float = 2.5  # how often a second the speed could reach the wanted one
    avoidance: float = 2.5  # the weight of keeping clear of others, against heading for a spot
    turning: float = 2.0  # the most radians a second
    grip: float = 5  # the most m/s² in a turn
    sidestep: float = 1.6  # the most m/s aside
    lofted: float = 0.35  # the share of passes that leave the ground


_RUN = RunningConfig()


class Choreography:
    def __init__(self, seed: np.random.SeedSequence, seconds: float) -> None:
        flow, runs, passes = (np.random.default_rng(child) for child in seed.spawn(3))
        self._direction = flow.choice([-1, 1])
        self._tempo = flow.uniform(0.24, 0.32)
        self._midfield_time = flow.uniform(2.0, 3.4)
        # The spare seconds keep smoothing and the last pass from depending on where the clip ends.
        self.times = np.arange(round((seconds + 4) * RATE)) / RATE
        #: (steps, people, 2)
        self.people = gaussian_filter1d(self._run(runs), 0.15 * RATE, axis=0)[_LEAD_IN:]
        #: (steps, 3)
        self.ball = _play_ball(self.people, passes)

    def pan(self, times: Array | float) -> Array:
        return self._direction * WIDEST_PAN * np.sin(self._tempo * (times - self._midfield_time))

    def zoom(self, times: Array) -> Array:
        return 1 + ZOOM_RANGE * np.sin(1.3 * self._tempo * (times - self._midfield_time))

    def _spots(self, time: float, rng: np.random.Generator, reach: float = 1.0) -> Array:
        across, y = (_ZONES + reach * _ZONE_REACH * rng.uniform(-1, 1, (PEOPLE, 2))).T
        return np.column_stack([self._sight_line(time, y) + 0.8 * across * half_view(y), y])

    def _sight_line(self, time: float, y: Array) -> Array:
        return np.tan(self.pan(time)) * (y - CENTRE[1])

    def _inwards(self, time: float, positions: Array) -> Array:
        """For each person, a pull back into the picture if they are about to leave it."""
        x, y = positions.T
        reach = 0.72 * half_view(y)
        aside = x - self._sight_line(time, y)
        return np.column_stack([np.clip(aside, -reach, reach) - aside, np.clip(y, *_PLAYED_Y) - y])

    def _run(self, rng: np.random.Generator) -> Array:
        """Each person steers from spot to spot in their zone, at a pace that swells and fades."""
        position, target = self._spots(-1, rng, reach=0.4), self._spots(1, rng)
        heading = _bearing(target - position)
        cruise, surge = rng.uniform(2.9, 4.2, PEOPLE), rng.uniform(0.7, 1.9, PEOPLE)
        cruise[-1], surge[-1] = 2.2, 0.5
        rhythm, offset = rng.uniform(0.7, 1.3, PEOPLE), rng.uniform(0, 2 * np.pi, PEOPLE)
        speed, sidestep, error, path = cruise.copy(), np.zeros(PEOPLE), np.zeros(PEOPLE), []
        for time in np.arange(-_LEAD_IN, len(self.times)) / RATE:
            # They ease off for a sharp turn, or its wide arc would carry them out of the picture.
            pace = (cruise + surge * np.sin(rhythm * time + offset)) * (0.7 + 0.3 * np.cos(error))
            speed += (np.maximum(pace, _RUN.slowest) - speed) * _RUN.response / RATE
            velocity = speed[:, None] * np.column_stack([np.cos(heading), np.sin(heading)])
            arrived = np.linalg.norm(target - position, axis=1) < 1.2 + 0.4 * speed
            target = np.where(arrived[:, None], self._spots(time + 1.5, rng), target)
            wish = directions(target - position) + _RUN.avoidance * _crowding(position + 0.5 * velocity)
            wish += self._inwards(time + 1.3, position + 1.2 * velocity)
            error = (_bearing(wish) - heading + np.pi) % (2 * np.pi) - np.pi
            sharpest_turn = np.minimum(_RUN.turning, _RUN.grip / speed)
            heading = heading + sharpest_turn * np.tanh(1.5 * error) / RATE
            # Where turning is not enough they sidestep, which unlike braking keeps them running.
            left = np.column_stack([-np.sin(heading), np.cos(heading)])
            threat = _crowding(position) + _crowding(position + 0.25 * velocity)
            sidestep += (_RUN.sidestep * np.tanh(3 * (threat * left).sum(axis=1)) - sidestep) * 5 / RATE
            position = position + (velocity + sidestep[:, None] * left) / RATE
            path.append(position)
        return np.array(path)


def _play_ball(people: Array, rng: np.random.Generator) -> Array:
    steps = len(people)
    touches = 0.55 + 0.35 * np.sin(np.arange(steps) * 4.5 / RATE) ** 2
    at_feet = people + touches[:, None, None] * directions(np.gradient(people, axis=0))
    ball = np.full((steps, 3), BALL_RADIUS)
    holder, start = int(rng.integers(2 * SIDE)), 0
    while True:
        ball[start:, :2] = at_feet[start:, holder]
        kick = start + round(rng.uniform(0.7, 1.5) * RATE)
        if kick + 2 * RATE >= steps:
            return ball
        mates = [mate for mate in range(2 * SIDE) if mate // SIDE == holder // SIDE and mate != holder]
        lengths = np.linalg.norm(at_feet[kick + RATE, mates] - at_feet[kick, holder], axis=1)
        best = np.argmin(np.abs(lengths - rng.uniform(5, 10)))
        holder, start = mates[best], kick + round(min(0.4 + lengths[best] / 14, 1.9) * RATE)
        flight = np.linspace(0, 1, start - kick, endpoint=False)
        slowing = flight * (1.35 - 0.35 * flight)
        ball[kick:start, :2] = ball[kick, :2] + slowing[:, None] * (at_feet[start, holder] - ball[kick, :2])
        if rng.random() < _RUN.lofted:
            ball[kick:start, 2] += 9.81 / 2 * ((start - kick) / RATE) ** 2 * flight * (1 - flight)


def _crowding(positions: Array) -> Array:
    """For each person, a push away from those who are too close."""
    gaps = positions[:, None] - positions
    closeness = np.clip(1 - np.linalg.norm(gaps, axis=-1, keepdims=True) / _PERSONAL_SPACE, 0, None)
    return (2 * closeness * directions(gaps)).sum(axis=1)


def _bearing(vectors: Array) -> Array:
    return np.arctan2(vectors[..., 1], vectors[..., 0])
