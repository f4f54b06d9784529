"""Which clip comes when, and with what noise.

All of it follows from the seed and a sample's position in the run. So no random state needs saving, and a
run is the same however it is interrupted or shared between processes.
"""

import math
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import torch

from counterplay.core.arrays import Array

LEVELS, _SHIFT = 1000, 5
_ORDER, _NOISE = range(2)


class Level(NamedTuple):
    #: What the model is told.
    timestep: float
    #: The noise's share of the input.
    sigma: float
    #: Of the loss.
    weight: float


@cache
def levels() -> list[Level]:
    """SVI-Bench's table. It rounds a timestep to bfloat16, and then looks up the entry nearest to that."""
    even = torch.linspace(1, 0, LEVELS + 1)[:-1]
    sigmas = _SHIFT * even / (1 + (_SHIFT - 1) * even)
    exact = 1000 * sigmas
    bell = torch.exp(-2 * ((exact - 500) / 1000) ** 2)
    weights = (bell - bell.min()) / (bell - bell.min()).mean()
    rounded = exact.bfloat16().float()
    nearest = (rounded[:, None] - exact).abs().argmin(dim=1)
    return list(map(Level, rounded.tolist(), sigmas[nearest].tolist(), weights[nearest].tolist()))


@dataclass(frozen=True)
class Schedule:
    examples: int
    #: Of one step, over all processes. An epoch's last step takes what is left.
    batch: int
    seed: int

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(self.examples / self.batch)

    def positions(self, step: int) -> range:
        epoch, within = divmod(step, self.steps_per_epoch)
        return range(epoch * self.examples, (epoch + 1) * self.examples)[within * self.batch :][: self.batch]

    def example_at(self, position: int) -> int:
        epoch, within = divmod(position, self.examples)
        return int(_shuffled(self.examples, self.seed, epoch)[within])

    def noise_at(self, position: int, shape: tuple[int, ...]) -> tuple[Level, torch.Tensor]:
        random = np.random.default_rng([_NOISE, position, self.seed])
        return levels()[random.integers(LEVELS)], torch.from_numpy(random.standard_normal(shape, np.float32))


@lru_cache(maxsize=1)
def _shuffled(count: int, seed: int, epoch: int) -> Array:
    return np.random.default_rng([_ORDER, epoch, seed]).permutation(count)
