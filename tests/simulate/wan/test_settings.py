import math

import pytest

from counterplay.core.errors import ModelError
from counterplay.simulate.wan.settings import PRESETS, Runtime, SamplingRecipe


def test_the_official_levels_are_the_published_ones():
    levels = PRESETS["official"].levels
    assert len(levels) == 51
    assert levels[:3] + levels[-3:] == pytest.approx([1, 0.9966, 0.9931, 0.2, 0.1091, 0], abs=5e-5)


@pytest.mark.parametrize("shift", [0.1, 0.3, 1, 5, 6, 17.3])
@pytest.mark.parametrize("steps", [1, 2, 23, 50])
def test_levels_fall_from_exactly_one_to_exactly_zero(steps, shift):
    levels = SamplingRecipe(steps=steps, shift=shift).levels
    assert (levels[0], levels[-1]) == (1, 0)
    assert levels == sorted(set(levels), reverse=True)


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (SamplingRecipe, "steps", 0),
        (SamplingRecipe, "steps", 2.5),
        (SamplingRecipe, "cache_interval", 0),
        (SamplingRecipe, "guidance", -1),
        (SamplingRecipe, "guidance", math.nan),
        (SamplingRecipe, "shift", 0),
        (Runtime, "dtype", "int8"),
    ],
)
def test_an_impossible_setting_is_named(kind, name, value):
    with pytest.raises(ModelError, match=f"{name}.*{value}"):
        kind(**{name: value})
