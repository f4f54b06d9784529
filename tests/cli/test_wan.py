"""`simulate --generator wan` and `bench`. The models are tiny ones of the real classes."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from counterplay import Scene
from counterplay.conditioning.inputs import generator_inputs
from counterplay.io.video import read_clip
from counterplay.motion.resolve import resolve_players
from counterplay.results import Store
from tests import cards
from tests.finetune.small_data import write_small_data

pytestmark = pytest.mark.slow

SMALL = ["--set", "size=64x48", "--set", "steps=2", "--set", "window=9"]


@pytest.fixture(autouse=True)
def offline_without_a_gpu(tmp_path_factory, monkeypatch):
    from huggingface_hub import constants

    monkeypatch.setenv("COUNTERPLAY_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path_factory.mktemp("hub")))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr("torch.cuda.device_count", lambda: 0)


@pytest.fixture
def lora(small_wan, tmp_path):
    """Under the released checkpoints' key names."""
    import torch
    from safetensors.torch import save_file

    random = torch.Generator().manual_seed(0)
    halves = {"A": (2, 24), "B": (24, 2)}
    weights = {
        f"blocks.{block}.self_attn.v.lora_{half}.default.weight": torch.randn(shape, generator=random)
        for block in range(2)
        for half, shape in halves.items()
    }
    save_file(weights, tmp_path / "lora.safetensors")
    return "lora.safetensors"


@pytest.fixture
def data(cli):
    """Clips 01 and 02, which are alike."""
    for folder, file in {"clips": "clip.mp4", "backgrounds": "background.mp4", "bboxes": "boxes.txt"}.items():
        (home := Path("data/T7/soccer", folder)).mkdir(parents=True)
        for clip in ("01", "02"):
            shutil.copy(Path("scene", file), home / f"{clip}{Path(file).suffix}")
    return ["bench", "t7", "data", "--detector", "blobs", "-o", "videos"]


def test_a_play_goes_through_every_model_to_a_repeatable_video(cli, small_wan, lora):
    def video(*flags):
        wan = ["--generator", "wan", "--model", small_wan, *SMALL, *flags]
        answer = cli.answer("simulate", "scene", "--play", "play.yaml", "-o", "out", *wan)
        return read_clip(Path(answer["video"]))

    first = video("--lora", lora)
    assert (len(first), first.size, first.fps) == (8, (416, 240), 10)
    record = json.loads(Path("out/run.json").read_text())
    assert (record["settings"]["steps"], record["settings"]["lora"]) == (2, lora)
    assert not record["sees_real_clip"]
    assert np.array_equal(video("--lora", lora).frames, first.frames)
    for other in ([], ["--lora", lora, "--seed", "1"], ["--lora", lora, "--prompt", "rain"]):
        assert not np.array_equal(video(*other).frames, first.frames)

    kept = video("--guide", "--keep-source").frames.astype(int)
    assert np.median(np.abs(kept - read_clip(Path("scene/clip.mp4")).frames)) < 3
    shutil.copytree("out", "runs/scene")
    scored = cli.answer("score", "t7", "--reference", "scene", "--videos", "runs", "--detector", "blobs")
    assert scored["kind"] == "sees_real_clip"


def test_the_prompt_keeps_its_trained_part_whatever_names_the_sport(cli):
    Path("play.yaml").write_text("instruction: They are gone.\nplayers:\n  7: {remove: true}\n")
    for sport, word in ((None, "sports"), ("hockey", "hockey")):
        assert (
            generator_inputs(resolve_players(Scene("scene"), "play.yaml", sport)).prompt
            == f"a realistic {word} game video. They are gone."
        )


def test_without_a_gpu_it_says_what_it_needs_before_any_work(cli, lora, monkeypatch):
    command = [
        "simulate",
        "clip.mp4",
        "--play",
        "play.yaml",
        "-o",
        "new",
        "--generator",
        "wan",
        "--lora",
        lora,
    ]
    message = cli.refusal(*command)
    assert all(part in message for part in ("CUDA GPU", "about 20 GB", "composite"))
    cards.plug_in(monkeypatch, cards.T4)
    assert "Tesla T4 (15.6 GB, no bfloat16)" in cli.refusal(*command)
    for named in ([], ["--device", "cuda"]):
        cards.plug_in(monkeypatch, cards.RTX_4090, driver=12040)
        assert re.search(r"driver, for CUDA 12\.4, is too old.*/whl/cu126", cli.refusal(*command, *named))
        cards.plug_in(monkeypatch, cards.GTX_1080)
        assert re.search(r"no kernels for the .*1080.*/whl/cu126", cli.refusal(*command, *named))
    cards.plug_in(monkeypatch, cards.RTX_4090)
    cards.leave_free(monkeypatch, gigabytes=5)
    assert re.search(r"5\.0 GB free.*19\.8 GB for Wan's weights.*HF_HOME", cli.refusal(*command))


def test_bench_asks_for_a_loras_task_and_stores_no_zeros(cli, small_wan, lora):
    from safetensors.torch import load_file, save_file

    save_file({key: weight.clone() for key, weight in load_file(lora).items()}, "unnamed.safetensors")
    data = write_small_data(cli.folder / "small", frames=9)
    command = ["bench", "t8", data, "--split", "val", "--generator", "wan", "--model", small_wan, *SMALL]
    refused = cli.run(*command, "--lora", "unnamed.safetensors", "-o", "out")
    assert (refused.exit_code, "for T7 or for T8?" in refused.stderr) == (2, True)
    assert Store().list() == []


def test_a_setting_for_another_generator_is_refused(cli):
    command = ["simulate", "scene", "--play", "play.yaml", "-o", "new"]
    assert "composite takes no settings, and was given lora" in cli.refusal(*command, "--lora", "x")
    assert "KEY=VALUE" in cli.refusal(*command, "--set", "steps")


def test_bench_gives_each_clip_its_own_seed_and_stores_the_settings(cli, data, small_wan, lora):
    run = cli.answer(*data, "--generator", "wan", "--model", small_wan, "--lora", lora, *SMALL)
    assert (run["kind"], run["generator"], run["settings"]["steps"]) == ("entry", "wan", 2)
    assert Path("videos/01/generated.mp4").read_bytes() != Path("videos/02/generated.mp4").read_bytes()
    assert [stored["id"] for stored in cli.answer("results", "list")["runs"]].count(run["id"]) == 1
    moved = Path(lora).rename("moved.safetensors")
    cli.answer(
        *data, "--generator", "wan", "--model", small_wan, "--lora", moved, *SMALL, "--set", "offload=1"
    )
    assert "2 of 2 videos are already" in cli.notices


def test_bench_redoes_only_what_changed_and_goes_on_past_a_bad_clip(cli, data):
    def written():
        return [path.stat().st_ino for path in sorted(Path("videos").glob("*/generated.mp4"))]

    command = [*data, "--generator", "cutout"]
    assert cli.answer(*command)["clips"]["02"]["holistic_video_miou"] > 0.4
    before = written()
    Path("data/T7/soccer/backgrounds/02.mp4").write_text("broken")
    run = cli.answer(*command)
    assert written() == before
    assert (run["clips"]["02"]["status"], run["clips"]["02"]["holistic_video_miou"]) == ("failed", 0)
    assert "02.mp4" in run["clips"]["02"]["note"]
    cli.answer(*command, "--seed", "1")
    assert written()[0] != before[0]
    assert "these changed: inputs, seed" in cli.notices
    again = cli.answer("score", "t7", "--reference", "data", "--videos", "videos", "--detector", "blobs")
    assert again["clips"]["02"]["status"] == "missing"
    assert "did not write" in cli.refusal("simulate", "scene", "--play", "play.yaml", "-o", "videos/01")


def test_bench_refuses_before_it_generates_what_it_could_not_score(cli, data):
    Store()
    assert "does not allow" in cli.refusal(*data, "--generator", "composite")
    assert "is the data set" in cli.refusal(*data, "--generator", "frozen", "-o", "data")
    Path("data/T7/soccer/bboxes/02.txt").write_text("")
    assert "02.txt has no box" in cli.refusal(*data, "--generator", "frozen")
