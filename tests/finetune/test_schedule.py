"""The recipe's numbers, against plain arithmetic."""

import math
import random

import pytest

from counterplay.core.errors import TrainingError
from counterplay.finetune.settings import TrainingSettings

slow = pytest.mark.slow


def to_bfloat16(number):
    """Eight significant bits, ties to even."""
    fraction, exponent = math.frexp(number)
    return math.ldexp(round(fraction * 256), exponent - 8)


@slow
def test_the_table_of_levels_is_the_published_one():
    from counterplay.finetune.schedule import levels

    times = [5000 * u / (1 + 4 * u) for u in (1 - j / 1000 for j in range(1000))]
    bell = [math.exp(-2 * ((t - 500) / 1000) ** 2) - math.exp(-0.5) for t in times]
    mean = sum(bell) / 1000
    for level, time in zip(levels(), times, strict=True):
        # At an exact tie, such as t = 750 in bfloat16, the last bit of float32 decides.
        assert level.timestep in {to_bfloat16(time - 1e-4), to_bfloat16(time + 1e-4)}
        nearest = min(range(1000), key=lambda j: abs(times[j] - level.timestep))
        assert level.sigma == pytest.approx(times[nearest] / 1000, abs=1e-6)
        assert level.weight == pytest.approx(bell[nearest] / mean, abs=1e-5)
    assert (levels()[0].timestep, levels()[0].weight) == (1000, 0)
    assert min(levels(), key=lambda it: abs(it.timestep - 500)).weight == pytest.approx(2.076, abs=5e-4)


@slow
def test_every_epoch_shows_every_clip_once_in_an_order_that_the_batch_does_not_change():
    from counterplay.finetune.schedule import Schedule

    draw = random.Random(0)
    for _ in range(50):
        count, batch, seed = draw.randint(8, 30), draw.randint(1, 40), draw.getrandbits(63)
        schedule = Schedule(count, batch, seed)
        positions = [at for step in range(2 * math.ceil(count / batch)) for at in schedule.positions(step)]
        assert positions == list(range(2 * count))
        order = list(map(schedule.example_at, positions))
        assert sorted(order[:count]) == sorted(order[count:]) == list(range(count))
        assert order[:count] != order[count:]
        assert order == list(map(Schedule(count, 1, seed).example_at, positions))


@slow
def test_levels_are_drawn_evenly_and_noise_is_standard():
    import torch

    from counterplay.finetune.schedule import Schedule

    levels, noises = zip(*(Schedule(3, 1, 0).noise_at(at, (10,)) for at in range(2000)), strict=True)
    # Half of u lies below 1/2, which the shift takes to 5/6.
    assert sum(level.sigma < 5 / 6 for level in levels) == pytest.approx(1000, abs=70)
    assert torch.stack(noises).std(dim=0).tolist() == pytest.approx([1] * 10, abs=0.06)
    assert not torch.equal(noises[0], Schedule(3, 1, 1).noise_at(0, (10,))[1])


def test_the_learning_rate_is_a_third_for_five_steps():
    rates = [TrainingSettings().rate_at(step, 100) for step in (0, 4, 5, 99)]
    assert rates == pytest.approx([1e-4 / 3, 1e-4 / 3, 1e-4, 1e-4])


@pytest.mark.parametrize(
    "bad", [{"rank": 0}, {"batch_size": -1}, {"learning_rate": math.nan}, {"seed": -1}, {"save_every": 0}]
)
def test_a_bad_setting_is_named_by_its_flag(bad):
    with pytest.raises(TrainingError, match=f"`{next(iter(bad))}=`"):
        TrainingSettings(**bad)
