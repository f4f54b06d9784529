from dataclasses import replace

import pytest

from counterplay.core.errors import ModelError
from counterplay.core.progress import reporting_to
from counterplay.simulate.wan.settings import PRESETS, SamplingRecipe

pytestmark = pytest.mark.slow


@pytest.fixture
def transformer(load_golden):
    return load_golden()


@pytest.fixture
def run(transformer, golden, conditions):
    from counterplay.simulate.wan.sampling import Guide, sample

    def sampled(recipe, start=None, held_until=1.0, model=transformer):
        levels = golden["noise"].new_tensor(held_until)
        guide = None if start is None else Guide(golden["control"], start, levels)
        return sample(model, conditions, golden["negative_text"], golden["noise"], recipe, guide)

    return sampled


def inputs_to(module):
    seen = []
    module.register_forward_pre_hook(lambda _, arguments: seen.append(arguments[0]))
    return seen


def test_fast_does_at_most_a_quarter_of_officials_work(transformer, run):
    calls, passes = [inputs_to(block) for block in transformer.blocks], {}
    for name, recipe in (PRESETS | {"unguided": SamplingRecipe(steps=3, guidance=1)}).items():
        run(recipe)
        passes[name] = sum(len(tokens) for seen in calls for tokens in seen) / len(calls)
        for seen in calls:
            seen.clear()
    assert passes == {"official": 100, "fast": 24, "unguided": 3}


def test_a_cached_step_on_the_same_input_is_the_same(transformer, golden, conditions):
    from counterplay.simulate.wan.transformer import StepCache, velocity

    cache, calls = StepCache(), inputs_to(transformer.blocks[0])
    for _ in range(2):
        flow = velocity(transformer, golden["noise"], 700, conditions, cache)
        assert (flow - golden["base_reference"]).abs().max() < 1e-4
    assert len(calls) == 1


def test_cached_steps_come_closer_than_leaving_them_out(run):
    exact = run(SamplingRecipe(steps=8))
    cached, fewer = run(SamplingRecipe(steps=8, cache_interval=2)), run(SamplingRecipe(steps=4))
    assert 0 < (cached - exact).norm() < (fewer - exact).norm()


@pytest.mark.parametrize(("dtype", "second"), [("float32", 12000 / 13), ("bfloat16", 924)])
def test_timesteps_are_rounded_only_in_bfloat16(load_golden, run, dtype, second):
    model = load_golden(dtype=dtype)
    timesteps = inputs_to(model.condition_embedder)
    run(SamplingRecipe(steps=3, guidance=1), model=model)
    assert [float(timestep) for timestep in timesteps] == pytest.approx(
        [1000, second, 752 if second == 924 else 750]
    )


def test_a_guide_that_starts_from_noise_and_holds_nothing_changes_nothing(run):
    assert run(SamplingRecipe(steps=2), start=1).equal(run(SamplingRecipe(steps=2)))


def test_a_guide_sets_the_start_and_holds_each_cell_down_to_its_level(transformer, run, golden):
    seen = inputs_to(transformer)
    held_until = [1.0] * 4 + [0.5] * 4 + [0.0] * 4  # by column
    latents = run(SamplingRecipe(steps=4, shift=1, guidance=1), start=0.8, held_until=held_until)

    states = [joined[:, :16] for joined in seen] + [latents]
    for state, level, first_held in zip(states, [0.75, 0.5, 0.25, 0], [0, 4, 8, 8], strict=True):
        gap = (state - (1 - level) * golden["control"] - level * golden["noise"]).abs().amax((0, 1, 2, 3))
        assert (gap < 1e-5).tolist() == [column >= first_held for column in range(12)]


@pytest.mark.parametrize("start", [0, 0.1, 1.5, float("nan")])
def test_a_start_outside_the_steps_is_refused(run, start):
    with pytest.raises(ModelError, match="noise level"):
        run(SamplingRecipe(steps=4), start=start)


def test_progress_is_reported(run):
    reports = []
    with reporting_to(lambda *report: reports.append(report)):
        run(SamplingRecipe(steps=2))
    assert reports[:3] == [("Denoising", done, 2) for done in range(3)]


def test_inputs_follow_the_transformer_to_its_device(load_golden, run, monkeypatch):
    monkeypatch.setattr("counterplay.simulate.wan.placement.choose_device", str)
    model = load_golden(device="meta", dtype="bfloat16")  # stands in for a GPU: mixing it with the CPU fails
    assert run(SamplingRecipe(steps=2, cache_interval=2), start=1, held_until=[0.5] * 12, model=model).is_meta


def test_a_batch_is_its_items_one_by_one(transformer, golden, conditions):
    import torch

    from counterplay.simulate.wan.transformer import Conditions, velocity

    other = replace(conditions, control=conditions.context, text=golden["negative_text"])
    both = Conditions(*map(torch.cat, zip(vars(conditions).values(), vars(other).values(), strict=True)))
    flows = velocity(transformer, golden["noise"].repeat(2, 1, 1, 1, 1), torch.tensor([700, 20]), both)
    assert (flows[:1] - golden["base_reference"]).abs().max() < 1e-4
    assert (flows[1:] - velocity(transformer, golden["noise"], 20, other)).abs().max() < 1e-4


def test_text_of_any_length_stays_apart_from_the_image(transformer, golden, conditions):
    from counterplay.simulate.wan.transformer import velocity

    # Attention cannot tell 4 tokens from the same 4 repeated.
    short = conditions.text[:, :4]
    flows = [
        velocity(transformer, golden["noise"], 700, replace(conditions, text=text))
        for text in (short, short.repeat(1, 128, 1))
    ]
    assert (flows[0] - flows[1]).abs().max() < 1e-5
