"""`doctor` on machines and installs with something wrong."""

import json
import re
import sys
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from counterplay.cli import app
from counterplay.workflows import doctor
from tests import cards

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def empty_caches(tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTERPLAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=32e9))
    cards.leave_free(monkeypatch, gigabytes=100)


@pytest.fixture
def sound_install(monkeypatch):
    """Trying every library takes ten seconds."""
    monkeypatch.setattr(doctor, "import_problems", lambda needed: {})


def ask(*flags):
    result = CliRunner().invoke(app, ["doctor", *flags], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if flags else result.stdout


def test_without_a_gpu_nothing_is_wrong(sound_install, monkeypatch, tmp_path):
    cards.plug_in(monkeypatch)
    found = ask("--json")
    assert (found["gpus"], found["generators"]["composite"], found["problems"]) == ([], None, [])
    assert "CUDA" in found["generators"]["wan"]
    assert not any(model["cached"] for model in found["models"].values())
    assert "not downloaded" in ask()
    assert list(tmp_path.iterdir()) == []


def test_missing_extras_are_no_fault(sound_install, monkeypatch):
    for package in ("torch", "huggingface_hub", "kloppy"):
        monkeypatch.setitem(sys.modules, package, None)
    found = ask("--json")
    assert (found["problems"], found["models"], found["gpus"]) == ([], {}, [])
    assert found["extras"]["kloppy"]["version"] is None
    assert "pip install '.[wan]'" in found["generators"]["wan"] == found["finetune"]
    assert re.search(r"  detectors +not installed; `pip install '\.\[detectors\]'`", ask())


def test_no_download_is_for_plain_tracking(sound_install):
    assert not any("tracking" in model["purpose"] for model in ask("--json")["models"].values())


@pytest.mark.parametrize(
    ("card", "driver", "wan", "finetune"),
    [
        (cards.RTX_4090, 13000, "ready", "ready"),
        (cards.RTX_3060, 13000, "ready", r"needs.*13\.\d GB.*RTX 3060.*smaller --size"),
        (cards.T4, 13000, "needs.*no bfloat16", "needs.*no bfloat16"),
        (cards.RTX_4090, 12040, r"needs.*Problems.*CUDA 12\.4, is too old.*580.*/whl/cu126", "needs"),
        (cards.GTX_1080, 13000, "needs.*Problems.*no kernels.*/whl/cu126", "needs"),
    ],
)
def test_it_says_what_a_card_will_run(sound_install, monkeypatch, card, driver, wan, finetune):
    cards.plug_in(monkeypatch, card, driver=driver)
    text = ask()
    assert re.search(f"  wan +{wan}", text, re.DOTALL)
    assert re.search(f"  finetune +{finetune}", text)


def test_too_little_memory_and_disk(sound_install, monkeypatch):
    cards.plug_in(monkeypatch, cards.RTX_4090)
    cards.leave_free(monkeypatch, gigabytes=0.1)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=1e9))
    found = ask("--json")
    for cure in ("Tracking needs about 2 GB", "Wan needs about 16 GB", "COUNTERPLAY_CACHE", "HF_HOME"):
        assert any(cure in problem for problem in found["problems"])
    assert "Wan's weights" in found["generators"]["wan"]


def test_caches_that_cannot_be_used(sound_install, tmp_path):
    (tmp_path / "cache").write_text("a file")
    home = tmp_path / "hub/models--alibaba-pai--Wan2.1-Fun-V1.1-1.3B-Control"
    (home / "refs").mkdir(parents=True)
    (home / "refs/main").write_bytes(b"\xff\xfe")
    assert any("Cannot write in" in problem for problem in ask("--json")["problems"])


def test_a_broken_torch_and_extras_that_cannot_work(tmp_path, monkeypatch):
    """The xformers is as 0.0.36 is from PyPI: it imports, and has no attention."""
    libraries = {
        "torch": ("2.14.1", "raise OSError('libcudnn.so.9: cannot open shared object file')"),
        "xformers": ("0.0.36", ""),
        "decord": ("0.6.0", "import os; os._exit(132)"),
        "ray": ("2.99.0", "def init(): ..."),
    }
    for name, (version, source) in libraries.items():
        for folder in (name, f"{name}-{version}.dist-info"):
            (tmp_path / folder).mkdir()
        (tmp_path / name / "__init__.py").write_text(source)
        (tmp_path / f"{name}-{version}.dist-info/METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    (tmp_path / "xformers/ops.py").touch()
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    found = ask("--json")
    problems = {name: extra["problem"] for name, extra in found["extras"].items()}
    assert re.search(r"memory_efficient_attention.*pip install '\.\[xformers\]'", problems["xformers"])
    assert "crashes Python" in problems["decord"]
    assert "only 2.61.x is known to stay off the network" in problems["ray"]
    assert problems["postgres"] is None
    assert re.search("torch is installed but cannot work.*libcudnn", found["generators"]["wan"])
    assert sum("libcudnn" in problem for problem in found["problems"]) == 1
