"""The training loop, on a small transformer and made-up latents."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from counterplay.core.errors import CounterplayError, OutputError, TrainingError
from counterplay.finetune.settings import TrainingSettings
from counterplay.io.outputs import locked
from counterplay.io.outputs.ownership import LEDGER
from tests.kills import leftovers, states_at_each_rename

pytestmark = pytest.mark.training

SETTINGS = TrainingSettings(rank=4, learning_rate=1e-2, epochs=2, batch_size=2)


def model():
    import torch

    from counterplay.simulate.wan.transformer import FunControlTransformer

    torch.manual_seed(0)
    return FunControlTransformer(2, 12, num_layers=2, ffn_dim=32, text_dim=8, image_dim=8, freq_dim=16)


@pytest.fixture(scope="module")
def examples():
    """Of two lengths, and with a reference frame that would spoil any loss that used it."""
    import torch

    from counterplay.finetune.training import Example
    from counterplay.simulate.wan.transformer import Conditions

    torch.manual_seed(1)
    return [
        Example(latents, Conditions(*videos, *torch.randn(2, 1, 3, 8), latents[:, :, :1] * torch.nan))
        for latents, *videos in (torch.randn(3, 1, 16, frames, 4, 4) for frames in (2, 2, 3, 2, 3))
    ]


@pytest.fixture
def run(examples, tmp_path):
    def run(name, transformer=None, options=None, **changes):
        from counterplay.finetune.training import train

        transformer = transformer or model()
        train(transformer, examples, replace(SETTINGS, **changes), tmp_path / name, **options or {})
        return transformer

    return run


def difference(first, second):
    pairs = zip(first.parameters(), second.parameters(), strict=True)
    return max((one - other).abs().max().item() for one, other in pairs)


def test_it_matches_a_plain_loop_written_from_the_recipe(run, examples):
    import torch

    from counterplay.finetune.schedule import Schedule

    plain, schedule = model(), Schedule(5, 1, seed=0)
    weights = [weight for name, weight in plain.named_parameters() if "ref_conv" not in name]
    optimizer = torch.optim.AdamW(weights, lr=1e-4, weight_decay=0.01)
    warm_up = torch.optim.lr_scheduler.ConstantLR(optimizer, factor=1 / 3, total_iters=5)
    for position in range(15):
        example = examples[schedule.example_at(position)]
        clean, given = example.latents, example.conditions
        level, noise = schedule.noise_at(position, clean.shape)
        noisy = torch.cat([(1 - level.sigma) * clean + level.sigma * noise, given.control, given.context], 1)
        predicted = plain(noisy, torch.tensor([level.timestep]), given.image, given.text)
        optimizer.zero_grad()
        (torch.nn.functional.mse_loss(predicted, noise - clean) * level.weight).backward()
        optimizer.step()
        warm_up.step()
    trained = run("run", **vars(TrainingSettings(rank=None)))
    assert difference(trained, model()) > 5e-4
    assert difference(trained, plain) < 1e-5


def test_accumulation_checkpointing_and_validation_change_nothing(run):
    import torch

    def validate(step):
        seen.append(step)
        return {"luck": torch.rand(()).item()}

    seen, whole = [], run("whole", batch_size=4)
    assert difference(whole, run("parts", batch_size=1, accumulation=4)) < 1e-4
    assert difference(whole, run("kept", batch_size=4, gradient_checkpointing=False)) == 0
    assert difference(whole, run("checked", options={"validate": validate}, batch_size=4)) == 0
    assert seen == [2, 4]
    assert difference(whole, run("other", batch_size=4, seed=1)) > 1e-2


def test_a_run_stopped_in_validation_repeats_it_and_logs_each_step_once(run, tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    def validate(step):
        seen.append(step)
        if seen == [4]:
            raise KeyboardInterrupt
        return {"miou": step / 8}

    seen, half_written = [], tmp_path / "run/.draft-0123abcd/state.safetensors"
    with pytest.raises(KeyboardInterrupt):
        run("run", options={"validate": validate}, validate_every=4)
    half_written.parent.mkdir()
    half_written.touch()
    resumed = run("run", options={"validate": validate}, validate_every=4)
    assert seen == [4, 4, 6]
    assert not half_written.parent.exists()
    assert len({file.stat().st_mode for file in tmp_path.glob("run/*.safetensors")}) == 1
    assert difference(resumed, run("whole")) == 0
    log = EventAccumulator(str(tmp_path / "run/logs")).Reload()
    assert [event.step for event in log.Scalars("loss")] == [1, 2, 3, 4, 5, 6]
    assert [(event.step, event.value) for event in log.Scalars("validation/miou")] == [(4, 0.5), (6, 0.75)]


def test_the_saved_lora_has_the_released_form_and_merges_as_w_plus_ba(run, examples, tmp_path):
    import torch
    from safetensors.torch import load_file

    from counterplay.simulate.wan.lora import merge_lora
    from counterplay.simulate.wan.transformer import velocity

    trained, by_hand, by_us = run("run"), model(), model()
    saved = load_file(tmp_path / "run/lora.safetensors")
    assert {tensor.dtype for tensor in saved.values()} == {torch.bfloat16}
    for number, block in enumerate(by_hand.blocks):
        layers = {"ffn.0": block.ffn.net[0].proj, "ffn.2": block.ffn.net[2]}
        for kind, it in (("self_attn", block.attn1), ("cross_attn", block.attn2)):
            layers |= {f"{kind}.q": it.to_q, f"{kind}.k": it.to_k, f"{kind}.v": it.to_v}
            layers[f"{kind}.o"] = it.to_out[0]
        for name, layer in layers.items():
            down, up = (saved.pop(f"blocks.{number}.{name}.lora_{half}.default.weight") for half in "AB")
            assert len(down) == 4
            layer.weight.data += up.float() @ down.float()
    assert not saved
    merge_lora(by_us, tmp_path / "run/lora.safetensors")
    assert difference(by_us, by_hand) < 1e-6

    given = examples[0].latents, 500, replace(examples[0].conditions, reference=None)
    learnt = velocity(trained, *given)
    lost, gained = ((velocity(it, *given) - learnt).abs().max() for it in (by_hand, model()))
    assert lost < 0.01 * gained


def test_training_carries_on_from_another_lora(run, tmp_path):
    import torch
    from safetensors.torch import load_file

    run("first")
    start = {"from_lora": tmp_path / "first/lora.safetensors"}
    run("second", options=start, learning_rate=1e-12, seed=1)
    first, second = (load_file(tmp_path / name / "lora.safetensors") for name in ("first", "second"))
    assert first.keys() == second.keys()
    assert all(torch.equal(first[key], second[key]) for key in first)
    with pytest.raises(TrainingError, match="has rank 4"):
        run("third", options=start, rank=8)


def test_a_bfloat16_model_trains_a_float32_lora_to_much_the_same_losses(examples, tmp_path):
    import torch

    from counterplay.finetune.training import train

    halved = model().bfloat16()
    mixed, exact = (train(it, examples, SETTINGS, tmp_path / str(id(it))) for it in (halved, model()))
    assert mixed.losses == pytest.approx(exact.losses, rel=0.02)
    assert mixed.losses != exact.losses
    kinds = {(weight.requires_grad, weight.dtype) for weight in halved.parameters()}
    assert kinds == {(True, torch.float32), (False, torch.bfloat16)}


def test_a_folder_of_another_run_is_left_as_it_is(run, tmp_path):
    from safetensors import safe_open

    def refused(name, words, **changes):
        before = {path: path.read_bytes() for path in (tmp_path / name).glob("*.safetensors")}
        with pytest.raises(CounterplayError, match=words):
            run(name, **changes)
        assert before and before == {path: path.read_bytes() for path in before}

    run("run")
    refused("run", "`rank=` was 4, and is now 8; `seed=` was 0", rank=8, seed=1)
    refused("run", "the total batch was 2, and is now 4", accumulation=2)
    refused("run", "already holds 6 steps", epochs=1)
    with locked(tmp_path / "run"), ThreadPoolExecutor(1) as other:
        other.submit(refused, "run", "Another run is writing").result()
    state = tmp_path / "run/state.safetensors"
    with safe_open(state, "np") as file:  # as release 0.1 stores them, so that its runs resume
        assert {"--rank", "--learning-rate", "--seed"} <= json.loads(file.metadata()["identity"]).keys()
    state.write_bytes(state.read_bytes()[:-9])
    refused("run", "is damaged")
    state.unlink()
    refused("run", "holds lora.safetensors, but no state")


def without_a_ledger(folder):
    """As Counterplay 0.1 left it, or as it is when only the visible files are copied."""
    (folder / LEDGER).unlink()


@pytest.mark.parametrize("made", [lambda folder: None, without_a_ledger], ids=["now", "by 0.1"])
def test_only_a_runs_own_unchanged_files_are_replaced(run, tmp_path, made):
    from safetensors import safe_open
    from safetensors.torch import load_file, save_file

    run("run", epochs=1)
    made(folder := tmp_path / "run")
    lora, mine = folder / "lora.safetensors", [folder / "notes.txt", folder / "logs/notes.txt"]
    for path in mine:
        path.write_text("mine")
    exported = lora.read_bytes()
    with safe_open(lora, "pt") as file:
        halved, metadata = {key: weight / 2 for key, weight in load_file(lora).items()}, file.metadata()
    save_file(halved, lora, metadata)
    changed = lora.read_bytes()
    with pytest.raises(OutputError, match=r"lora\.safetensors"):
        run("run")
    assert lora.read_bytes() == changed

    lora.write_bytes(exported)
    assert difference(run("run"), run("whole")) == 0
    assert [path.read_text() for path in mine] == ["mine"] * 2


@pytest.mark.parametrize("name", ["state.safetensors", "lora.safetensors", "logs"])
def test_a_foreign_file_under_one_of_its_names_is_refused(run, tmp_path, name):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / name).write_text("mine")
    with pytest.raises(CounterplayError, match=name):
        run("run")
    assert {path.name: path.read_text() for path in (tmp_path / "run").iterdir()} == {name: "mine"}


def test_a_kill_at_any_rename_resumes_to_the_same_lora(run, tmp_path):
    from safetensors.torch import load_file

    def lora(folder):
        return {key: weight.tolist() for key, weight in load_file(folder / "lora.safetensors").items()}

    short = {"steps": 2, "save_every": 1}
    states = states_at_each_rename(tmp_path / "run", lambda: run("run", **short), tmp_path / "killed")
    assert len(states) >= 4
    # Between the two files, the LoRA is a step behind the state.
    without_a_ledger(shutil.copytree(states[-1], tmp_path / "killed/by 0.1"))
    for state in [*states, tmp_path / "killed/by 0.1"]:
        assert leftovers(state)
        run(state, **short)
        assert (lora(state), leftovers(state)) == (lora(tmp_path / "run"), [])


def test_a_loss_that_is_not_finite_is_never_saved(run, tmp_path):
    broken = model()
    broken.proj_out.bias.data[0] = float("inf")
    with pytest.raises(TrainingError, match="not finite at step 1"):
        run("run", broken, save_every=1)
    assert not list(tmp_path.glob("run/*.safetensors"))
