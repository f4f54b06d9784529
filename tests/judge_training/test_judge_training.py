import json
import os
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

import counterplay
from counterplay import CounterplayError, score_questions
from counterplay.cli import app
from counterplay.core.progress import Cancelled, reporting_to
from counterplay.judge_training.recipe import Recipe
from counterplay.metrics.judges import load_judge
from counterplay.questions.examples import read_examples
from tests.judge_training import tiny

pytestmark = pytest.mark.slow
QUICK = {"picture_side": 64, "rank": 4, "learning_rate": 0.02, "batch_size": 2, "accumulation": 2}
FILES = ("state.safetensors", "adapter_model.safetensors", "judge.json")


@pytest.fixture(scope="module")
def smol(tmp_path_factory):
    return tiny.write_smolvlm(tmp_path_factory.mktemp("smol"))


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    return tiny.write_qwen(tmp_path_factory.mktemp("qwen"))


@pytest.fixture(scope="module")
def quiz(tmp_path_factory):
    return tiny.write_questions(tmp_path_factory.mktemp("quiz"))


@pytest.fixture(scope="module")
def train(smol, quiz):
    def train(folder, data=quiz, **options):
        return counterplay.finetune_judge(data, folder, **{"model": smol, "steps": 4, **QUICK, **options})

    return train


@pytest.fixture(scope="module")
def unbroken(train, tmp_path_factory):
    return train(tmp_path_factory.mktemp("unbroken")).judge


def weights_of(folder):
    from safetensors.numpy import load_file

    return load_file(folder / "adapter_model.safetensors")


def learner_of(source, **options):
    from transformers import AutoModelForImageTextToText

    from counterplay.judge_training.learner import JudgeLearner
    from counterplay.metrics.judges.prompter import Prompter

    model, prompter = AutoModelForImageTextToText.from_pretrained(source), Prompter(str(source), 64)
    return (
        JudgeLearner(model, prompter, Recipe(rank=2), **{"checkpointing": False} | options),
        model,
        prompter,
    )


def test_a_stopped_run_resumes_bit_for_bit(train, unbroken, tmp_path, caplog):
    def stop(label, done, total):
        if (label, done) == ("Training", 3):
            raise Cancelled

    with reporting_to(stop), pytest.raises(Cancelled):
        train(tmp_path, save_every=2)
    assert (tmp_path / FILES[1]).read_bytes() != (unbroken / FILES[1]).read_bytes()
    load_judge(tmp_path)
    assert "has 2 steps left" in caplog.text
    resumed = train(tmp_path)
    assert (resumed.resumed_from, resumed.steps) == (2, 4)
    for name in FILES:
        assert (tmp_path / name).read_bytes() == (unbroken / name).read_bytes()


@pytest.mark.parametrize("model", ["smol", pytest.param("qwen", marks=pytest.mark.thorough)])
def test_it_learns_from_the_pictures_and_then_judges(model, train, quiz, tmp_path, request):
    run = train(tmp_path / "judge", model=request.getfixturevalue(model), steps=40, accumulation=1)
    scored = score_questions(quiz, judge=run.judge)
    assert scored.summary["overall"] == 100
    assert scored.name.startswith("judge@")


def test_only_the_language_model_learns(unbroken):
    weights = weights_of(unbroken)
    assert len(weights) == 2 * 7 * 2  # layers, their linear maps, and A and B
    assert all(".text_model.layers." in name and weight.any() for name, weight in weights.items())


def test_the_judge_is_given_what_training_was(smol, quiz, unbroken, monkeypatch):
    example, seen = read_examples(quiz)[0], []
    learner, model, _ = learner_of(smol)
    judge = load_judge(unbroken, video=False)
    model.register_forward_pre_hook(lambda _, args, given: seen.append(given), with_kwargs=True)
    monkeypatch.setattr(judge._model, "generate", lambda **given: seen.append(given) or given["input_ids"])
    learner.summed_loss([example])
    judge.answer_about(example.question, example.read_picture())
    trained, asked = seen
    assert asked["pixel_values"].shape == (1, 1, 3, 64, 64)
    assert asked["pixel_values"].equal(trained["pixel_values"])
    assert trained["input_ids"][0, :-1].equal(asked["input_ids"][0])  # all but the answer, "1"


@pytest.mark.parametrize("model", ["smol", "qwen"])
def test_a_padded_batch_has_the_loss_that_transformers_gives_each_answer(model, quiz, request):
    import torch

    learner, network, prompter = learner_of(request.getfixturevalue(model))
    network.eval()
    examples, expected = read_examples(quiz)[1:5], 0.0
    for each in examples:
        inputs = dict(prompter.about_pictures([each.question], [each.read_picture()]))
        reply = prompter.processor.tokenizer.encode(f"{each.answer}<end_of_utterance>", return_tensors="pt")
        labels = torch.cat([torch.full_like(inputs["input_ids"], -100), reply], dim=1)
        for name, tail in {
            "input_ids": reply,
            "attention_mask": reply * 0 + 1,
            "mm_token_type_ids": reply * 0,
        }.items():
            if name in inputs:
                inputs[name] = torch.cat([inputs[name], tail], dim=1)
        expected += network(**inputs, labels=labels).loss.item() * reply.shape[1]
    assert learner.summed_loss(examples).item() == pytest.approx(expected, rel=1e-4)


@pytest.mark.thorough
def test_gradient_checkpointing_changes_no_weight(train, unbroken, tmp_path):
    ours, theirs = weights_of(train(tmp_path, gradient_checkpointing=True).judge), weights_of(unbroken)
    for name, weight in theirs.items():
        assert ours[name] == pytest.approx(weight, abs=1e-6)


@pytest.mark.parametrize("model", ["smol", "qwen"])
def test_a_picture_is_encoded_once_and_to_the_same_effect(model, quiz, request, tmp_path):
    from counterplay.metrics.judges.features import remember_features

    learner, network, _ = learner_of(request.getfixturevalue(model))
    network.eval()
    examples, calls = read_examples(quiz)[:2] * 2, []
    afresh = [learner.summed_loss([each]).item() for each in examples]
    network.get_encoder(modality="image").register_forward_hook(lambda *_: calls.append(1))
    remember_features(network, str(tmp_path))
    assert [learner.summed_loss([each]).item() for each in examples] == afresh
    assert len(calls) == 2


def test_another_run_is_refused_and_left_alone(train, unbroken, tmp_path):
    before = [(unbroken / name).read_bytes() for name in FILES]
    for options, named in [
        ({"picture_side": 128}, "`picture_side=` was 64, and is now 128"),
        ({"steps": 5}, "the number of steps was 4"),
        ({"data": tiny.write_questions(tmp_path, 5)}, "data was"),
    ]:
        with pytest.raises(CounterplayError, match=named):
            train(unbroken, **options)
    assert [(unbroken / name).read_bytes() for name in FILES] == before


def test_a_users_adapter_is_not_replaced(train, tmp_path):
    (tmp_path / FILES[1]).write_text("mine")
    with pytest.raises(CounterplayError, match=FILES[1]):
        train(tmp_path)
    assert (tmp_path / FILES[1]).read_text() == "mine"


def test_a_judge_whose_state_was_deleted_is_not_trained_over(train, unbroken, tmp_path):
    copy = shutil.copytree(unbroken, tmp_path / "judge")
    (copy / FILES[0]).unlink()
    with pytest.raises(CounterplayError, match=r"but no state\.safetensors to resume from"):
        train(copy, rank=2)
    assert (copy / FILES[1]).read_bytes() == (unbroken / FILES[1]).read_bytes()


def test_a_mistyped_or_empty_folder_is_named_as_such(tmp_path):
    for folder, named in [(tmp_path / "judeg", "no such folder"), (tmp_path, "has no config.json")]:
        with pytest.raises(CounterplayError, match=named):
            load_judge(folder)


def test_bad_data_is_named_before_training(train, tmp_path):
    quiz = tiny.write_questions(tmp_path / "quiz")
    entries = json.loads((quiz / "benchmark.json").read_text())
    (quiz / "long.json").write_text(json.dumps([entries[0], entries[1] | {"question": "far " * 1100}]))
    with pytest.raises(CounterplayError, match=r"long\.json, entry 2: .* the most is 4096"):
        train(tmp_path / "out", data=quiz / "long.json")
    (quiz / "images/2.png").write_text("no picture")
    with pytest.raises(CounterplayError, match=r"entry 3: .*2\.png cannot be read"):
        train(tmp_path / "out", data=quiz)
    assert not (tmp_path / "out").exists()


def test_a_judge_notices_another_model_under_it_and_needs_no_state(unbroken, qwen, tmp_path):
    copy = shutil.copytree(unbroken, tmp_path / unbroken.name)
    (copy / FILES[0]).unlink()
    assert load_judge(copy).name == load_judge(unbroken).name
    card = json.loads((copy / "judge.json").read_text())
    for change, named in [({"model": str(qwen)}, "it was trained on smol"), ({"picture_side": 0}, "above 0")]:
        (copy / "judge.json").write_text(json.dumps(card | change))
        with pytest.raises(CounterplayError, match=named):
            load_judge(copy)


def test_the_recipe_is_courtsis():
    recipe = Recipe()
    assert (recipe.epochs, recipe.batch_size, recipe.accumulation) == (1, 8, 32)
    rates = np.array([recipe.rate_at(step, 100) for step in range(100)])
    assert rates[[0, 9, 10, 40, 55]] == pytest.approx([5e-7, 5e-6, 5e-6, 3.75e-6, 2.5e-6])
    assert 0 < rates[-1] < 1e-8


def test_the_command(smol, quiz, tmp_path):
    def run(*words):
        return CliRunner().invoke(
            app, ["finetune", str(quiz), "-o", str(tmp_path), "--json", *map(str, words)]
        )

    for words, named in [
        (["--judge", "--frames", 9], "--frames is not for --judge"),
        (["--judge", "--picture-side", 100], "--picture-side is 100. Give a multiple of 64"),
        (["--judge", "--rank", 0], "--rank is 0"),
        (["--picture-side", 64], "only for --judge"),
        ([], "Add --judge"),
    ]:
        assert (result := run(*words)).exit_code == 2
        assert named in result.stderr
    result = run("--judge", "--model", smol, "--picture-side", 64)
    assert json.loads(result.stdout).items() >= {"judge": str(tmp_path), "questions": 6, "steps": 1}.items()
    assert "lower --accumulation" in result.stderr


def test_the_large_model_is_not_fetched_for_a_cpu(quiz, tmp_path, monkeypatch):
    monkeypatch.setattr("counterplay.judge_training.job.choose_device", lambda _: "cpu")
    with pytest.raises(CounterplayError, match="Qwen3-VL-8B-Instruct needs a GPU"):
        counterplay.finetune_judge(quiz, tmp_path)


@pytest.mark.thorough
def test_two_processes_train_as_one_does(qwen, tmp_path, train):
    """Of five questions, the last step has one, so that a process sits it out."""
    quiz = tiny.write_questions(tmp_path / "quiz", 5)
    alone = weights_of(train(tmp_path / "alone", data=quiz, model=qwen, steps=2).judge)
    with socket.create_server(("127.0.0.1", 0)) as free:
        group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1]), "WORLD_SIZE": "2"}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in (QUICK | {"accumulation": 1}).items()]
    command = [sys.executable, "-m", "counterplay", "finetune", "--judge", quiz, "-o", tmp_path / "two"]
    command += ["--model", qwen, "--steps=2", "--device=cpu", *flags]
    ranks = [{"RANK": rank, "LOCAL_RANK": rank, "GLOO_SOCKET_IFNAME": "lo"} for rank in "01"]
    processes = [subprocess.Popen(command, env=os.environ | group | rank) for rank in ranks]
    assert [each.wait() for each in processes] == [0, 0]
    for name, weight in weights_of(tmp_path / "two").items():
        assert weight == pytest.approx(alone[name], abs=1e-4)
