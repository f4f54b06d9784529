"""`finetune` from files to a LoRA, on small models of the real classes."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time

import pytest
from safetensors import safe_open

from counterplay.results import Store
from tests import cards
from tests.finetune.small_data import write_small_data
from tests.kills import leftovers, states_at_each_rename

pytestmark = pytest.mark.slow

COUNTERPLAY = [sys.executable, "-m", "counterplay"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_small_data(tmp_path_factory.mktemp("data"))


@pytest.fixture
def command(cli, data, small_wan, monkeypatch):
    """The tests share one latent cache. Each has its own copy of the data."""
    home = shutil.copytree(data, cli.folder / "data/T7/soccer")
    monkeypatch.setenv("COUNTERPLAY_CACHE", str(data.parent / "cache"))
    return ["finetune", str(home), "--model", str(small_wan), "--size", "32x16", "--learning-rate", "0.01"]


def state(folder):
    from safetensors.torch import load_file

    return load_file(folder / "state.safetensors")


def difference(first, second):
    first, second = state(first), state(second)
    assert first.keys() == second.keys()
    return max((first[key] - second[key]).abs().max().item() for key in first)


@pytest.mark.training
def test_t7_trains_by_the_recipe_and_is_validated_into_the_store(cli, command):
    flags = [*command, "--detector", "blobs", "--validate-every", 100, "-o", "run"]
    result = cli.answer(*flags)
    assert (result["clips"], result["steps"], result["resumed_from"]) == (5, 15, 0)
    with safe_open(result["lora"], "np") as file:
        recorded = {key: file.metadata()[key] for key in ("task", "sport", "size", "frames", "fps")}
        assert file.get_slice("blocks.1.ffn.2.lora_A.default.weight").get_shape() == [32, 32]
    assert recorded == {"task": "t7", "sport": "soccer", "size": "32x16", "frames": "9", "fps": "15"}
    run = Store().get("run-step-15")
    assert (run.split, list(run.clips), run.summary["missing"]) == ("soccer/val_1", ["0000005"], 0)
    assert result["validation"] == {"holistic_video_miou": run.summary["holistic_video_miou_mean"]}

    assert cli.answer(*flags) == result | {"resumed_from": 15}
    assert len(Store().list()) == 1
    assert "size was 32x16, and is now 32x32" in cli.refusal(*flags, "--size", "32x32")
    assert "task was t7, and is now t8" in cli.refusal(*flags, "--task", "t8")
    boxes = cli.folder / "data/T7/soccer/bboxes/00/0000003.txt"
    boxes.write_text(boxes.read_text() + "3,99,0.1,0.1,0.2,0.2\n")
    assert "another run: data was" in cli.refusal(*flags)


@pytest.mark.thorough
@pytest.mark.training
def test_t8_starts_from_a_t7_lora_and_validation_leaves_its_weights_alone(cli, command):
    start = cli.answer(*command, "--rank", 2, "--steps", 1, "--val-clips", 0, "-o", "t7")["lora"]
    flags = [*command, "--task", "t8", "--from-lora", start, "--batch-size", 5]
    result = cli.answer(*flags, "--detector", "blobs", "--validate-every", 3, "-o", "t8")
    assert (result["steps"], list(result["validation"])) == (5, ["last_frame_miou"])
    assert [listing.run.name for listing in Store().list(task="t8")] == ["t8-step-3", "t8-step-5"]
    cli.answer(*flags, "--val-clips", 0, "-o", "unwatched")
    assert difference(cli.folder / "t8", cli.folder / "unwatched") == 0


@pytest.mark.training
def test_clips_are_encoded_once_and_a_damaged_entry_again(cli, command, monkeypatch):
    monkeypatch.setenv("COUNTERPLAY_CACHE", str(cli.folder / "cache"))
    (cli.folder / "two.txt").write_text("0000000\n0000001\n")
    flags = [*command, "--split", "two.txt", "--val-clips", 0, "--epochs", 1]
    cli.answer(*flags, "-o", "first")
    damaged, kept = cli.folder.glob("cache/latents/*/*")
    damaged.write_bytes(damaged.read_bytes()[:-100])
    before = kept.stat().st_ino
    cli.answer(*flags, "-o", "second")
    assert kept.stat().st_ino == before
    assert difference(cli.folder / "first", cli.folder / "second") == 0


@pytest.mark.training
def test_a_killed_run_resumes_to_the_same_weights(cli, command, monkeypatch):
    import torch

    monkeypatch.setenv("OMP_NUM_THREADS", str(torch.get_num_threads()))
    flags, killed = [*command, "--val-clips", "0", "--batch-size", "2"], cli.folder / "killed"
    with subprocess.Popen(
        [*COUNTERPLAY, *flags, "--save-every", "2", "--steps", "99999", "-o", killed]
    ) as child:
        while child.poll() is None and not (killed / "state.safetensors").exists():
            time.sleep(0.01)
        child.kill()
    assert child.returncode == -signal.SIGKILL
    saved = len(state(killed)["losses"])
    assert cli.answer(*flags, "--steps", saved + 7, "-o", killed)["resumed_from"] == saved
    cli.answer(*flags, "--steps", saved + 7, "-o", "whole")
    assert difference(killed, cli.folder / "whole") == 0


@pytest.mark.training
@pytest.mark.thorough
def test_two_processes_match_one_though_one_sits_out_the_last_batch(cli, command):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = "accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_ip 127.0.0.1"
    flags = [*command, "--val-clips", "0", "--device", "cpu"]
    launcher = [sys.executable, "-m", *launch.split(), "--main_process_port", str(port), *COUNTERPLAY[1:]]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo", "OMP_NUM_THREADS": "1"}
    two = subprocess.run(
        [*launcher, *flags, "-o", "two", "--json"], env=os.environ | loopback, capture_output=True, text=True
    )
    assert two.returncode == 0, two.stderr
    assert (
        json.loads(two.stdout)["steps"] == cli.answer(*flags, "--accumulation", 2, "-o", "one")["steps"] == 9
    )
    assert difference(cli.folder / "two", cli.folder / "one") < 1e-4


def test_every_bad_clip_is_named_before_the_model_loads(cli, command):
    home = cli.folder / "data/T7/soccer"
    (home / "clips/00/0000000.mp4").write_bytes(b"")
    (home / "backgrounds/00/0000001.mp4").unlink()
    (home / "bboxes/00/0000002.txt").write_text("")
    shutil.copy("clip.mp4", home / "clips/00/0000004.mp4")
    message = cli.refusal(*command, "-o", "run")
    for words in ("4 of 5 clips", "0000000.mp4 is empty", "backgrounds/", "holds no boxes", "are 0000004."):
        assert words in message


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--toy", "one of the two"),
        ("--size 100x64", "multiples of 16"),
        ("--frames 80", "4k+1"),
        ("--epochs 1 --steps 1", "not both"),
        ("--rank 0", "--rank is 0"),
        ("--task t9", "t7 or t8"),
        ("--dtype float16", "bfloat16 or float32"),
        ("--reader opencv", "pyav or decord"),
        ("--val-split nothing", "Give --val-split"),
        ("--from-lora nothing.safetensors", "no LoRA file"),
        ("-o clip.mp4", "is a file"),
    ],
)
def test_a_mistake_is_refused(cli, command, flags, words):
    assert words in cli.refusal(*command, "-o", "run", *flags.split())


@pytest.fixture
def full_size(command, monkeypatch):
    """The default model, whose download is the first thing after the checks."""
    from accelerate import PartialState

    def download(*_, **__):
        raise OSError("The checks were passed.")

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", "hub")
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    monkeypatch.setattr("counterplay.finetune.job.join_processes", lambda on_cpu: PartialState(True))
    monkeypatch.setattr("counterplay.simulate.wan.placement.choose_device", lambda name: "cpu")
    cards.leave_free(monkeypatch, gigabytes=100)
    return [*command[:2], "--val-clips", 0, "-o", "run"]


@pytest.mark.parametrize(
    ("plugged", "driver", "flags", "words"),
    [
        ([], 13000, "", "needs a CUDA GPU.*finds none"),
        ([cards.RTX_4090], 12020, "", r"driver, for CUDA 12\.2, is too old.*580.*/whl/cu126"),
        ([cards.GTX_1080], 13000, "--device cuda", "no kernels"),
        ([cards.RTX_3060], 13000, "", r"about 13\.\d GB.*RTX 3060 \(12\.6 GB\).*smaller --size"),
        ([cards.RTX_4090, cards.RTX_3060], 13000, "--device cuda:1", "RTX 3060"),
        ([cards.RTX_4090], 13000, "--batch-size 3", "--batch-size for --accumulation"),
        ([cards.RTX_4090], 13000, "--no-gradient-checkpointing", "keep gradient checkpointing on"),
        ([cards.RTX_3060], 13000, "--frames 49", "The checks were passed"),
        ([cards.RTX_4090], 13000, "", "The checks were passed"),
    ],
)
def test_a_card_that_cannot_train_is_refused_before_the_download(
    cli, full_size, monkeypatch, plugged, driver, flags, words
):
    cards.plug_in(monkeypatch, *plugged, driver=driver)
    assert re.search(words, cli.refusal(*full_size, *flags.split()))


@pytest.mark.training
def test_a_disk_too_small_for_the_cache_is_refused_before_any_encoding(cli, command, monkeypatch):
    monkeypatch.setenv("COUNTERPLAY_CACHE", str(cache := cli.folder / "cache"))
    (cli.folder / "two.txt").write_text("0000000\n0000001\n")
    flags = [*command, "--task", "t8", "--split", "two.txt", "--val-clips", 0, "--frames", 9, "--rank", 1]
    cards.leave_free(monkeypatch, gigabytes=1e-5)
    message = cli.refusal(*flags, "--steps", 1, "-o", "run")
    assert "COUNTERPLAY_CACHE" in message
    assert not cache.exists()

    foreseen = 1e6 * float(re.search(r"([\d.]+) MB for the cache of 2 clips", message)[1])
    cards.leave_free(monkeypatch, gigabytes=1)
    cli.answer(*flags, "--steps", 1, "-o", "run")
    # The small image encoder gives 5 tokens of 32 float32, and the real one 257.
    kept = sum(path.stat().st_size for path in cache.rglob("*.safetensors")) + 2 * (257 - 5) * 32 * 4
    assert foreseen == pytest.approx(kept, rel=0.05)
    cards.leave_free(monkeypatch, gigabytes=0.5 * kept / 1e9)
    assert cli.answer(*flags, "--steps", 2, "-o", "run")["resumed_from"] == 1


@pytest.mark.thorough
@pytest.mark.training
def test_validation_replaces_no_foreign_file_and_survives_a_kill_at_each_rename(cli, command):
    flags = [*command, "--detector", "blobs", "--steps", 1, "--rank", 1]
    cli.answer(*flags, "--val-clips", 0, "-o", "run")
    (video := cli.folder / "run/validation/step-000001/0000005.mp4").parent.mkdir(parents=True)
    video.write_text("mine")
    refused = cli.run(*flags, "-o", "run")  # after the LoRA has been saved again
    assert (refused.exit_code, "0000005.mp4" in refused.stderr) == (2, True)
    assert video.read_text() == "mine"

    video.unlink()
    results = []
    states = states_at_each_rename(
        cli.folder / "run", lambda: results.append(cli.answer(*flags, "-o", "run")), cli.folder / "killed"
    )
    in_validation = [state for state in states if leftovers(state / "validation")]
    assert len(in_validation) == 3  # the video, the list of ids and the figures
    for state in in_validation:
        assert cli.answer(*flags, "-o", state)["validation"] == results[0]["validation"]
        assert leftovers(state) == []
