import json
import subprocess
import sys

import huggingface_hub
import pytest

from counterplay.core.errors import ModelError
from counterplay.simulate.wan.settings import DEFAULT_MODEL
from counterplay.simulate.wan.sources import fetch, model_parts

CLIP = "models_clip_open-clip-xlm-roberta-large-vit-huge-14.pth"
ORIGINAL = {
    "transformer": "diffusion_pytorch_model.safetensors",
    "vae": "Wan2.1_VAE.pth",
    "tokenizer": "google/umt5-xxl/tokenizer.json",
    "text_encoder": "models_t5_umt5-xxl-enc-bf16.pth",
    "image_encoder": CLIP,
}
SHARDS = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"]
TRANSFORMER = ["transformer/config.json", "transformer/diffusion_pytorch_model.safetensors"]
TEXT_ENCODER = [f"text_encoder/{name}" for name in ("config.json", "model.safetensors.index.json", *SHARDS)]
SPARE = "Wan-AI/Wan2.1-T2V-1.3B-Diffusers"
REPOSITORIES = {
    DEFAULT_MODEL: [*ORIGINAL.values(), "config.json", "README.md", "xlm-roberta-large/tokenizer.json"],
    "someone/bare": TRANSFORMER,
    SPARE: TRANSFORMER + TEXT_ENCODER,
}


def write(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps({"weight_map": dict(enumerate(SHARDS))}))
    return folder


def on_disk(model):
    return [name for name, part in model_parts(model).items() if part.on_disk]


@pytest.fixture
def downloaded(tmp_path, monkeypatch):
    """Stands in for the hub, and lists the files taken from it."""
    taken = []

    def snapshot_download(repository, allow_patterns):
        names = list(
            huggingface_hub.utils.filter_repo_objects(REPOSITORIES[repository], allow_patterns=allow_patterns)
        )
        taken.extend(names)
        home = tmp_path / "hub" / f"models--{repository.replace('/', '--')}"
        (home / "refs").mkdir(parents=True, exist_ok=True)
        (home / "refs/main").write_text("abc")
        return str(write(home / "snapshots/abc", names))

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot_download)
    return taken


def test_the_default_model_is_sized_without_a_download(downloaded):
    parts = model_parts(DEFAULT_MODEL)
    assert {name: part.on_disk for name, part in parts.items()} == dict.fromkeys(ORIGINAL, False)
    assert sum(part.gigabytes for part in parts.values()) == pytest.approx(19, abs=1)
    assert not downloaded


def test_only_the_part_asked_for_is_downloaded_and_only_once(downloaded):
    assert fetch(DEFAULT_MODEL, "transformer") == fetch(DEFAULT_MODEL, "transformer")
    assert fetch(DEFAULT_MODEL, "tokenizer").is_file()
    assert downloaded == [ORIGINAL["transformer"], "config.json", ORIGINAL["tokenizer"]]
    assert on_disk(DEFAULT_MODEL) == ["transformer", "tokenizer"]


def test_a_part_that_a_repository_lacks_comes_from_wans_own(downloaded):
    assert fetch("someone/bare", "text_encoder").name == "model.safetensors.index.json"
    assert downloaded == TEXT_ENCODER
    with pytest.raises(ModelError, match=f"{SPARE} has no vae"):
        fetch("someone/bare", "vae")


def test_an_interrupted_download_is_taken_up_again(downloaded):
    lost = fetch(SPARE, "text_encoder").with_name(SHARDS[1])
    lost.unlink()
    assert not on_disk(SPARE)
    fetch(SPARE, "text_encoder")
    assert lost.is_file()


def test_a_whole_folder_needs_no_network(tmp_path, downloaded):
    folder = write(tmp_path / "model", ORIGINAL.values())
    assert all(fetch(str(folder), name) == folder / file for name, file in ORIGINAL.items())
    assert on_disk(folder) == list(ORIGINAL)
    assert not downloaded


def test_what_a_folder_lacks_is_sized_as_in_wans_diffusers_repository(tmp_path):
    parts = model_parts(write(tmp_path / "model", [*TRANSFORMER, CLIP]))
    lacking = {name: part.gigabytes for name, part in parts.items() if not part.on_disk}
    assert lacking == {"vae": 0.5, "tokenizer": 0.02, "text_encoder": 22.7}


def test_a_lost_shard_is_named(tmp_path):
    with pytest.raises(ModelError, match=f"{SHARDS[1]} is missing"):
        fetch(write(tmp_path / "model", TEXT_ENCODER[:-1]), "text_encoder")


@pytest.mark.parametrize("name", ["", "nowhere", "/no/where", "./nowhere", "a/b/c", "models/wan.safetensors"])
def test_a_mistyped_path_is_not_looked_for_on_the_hub(name, downloaded):
    with pytest.raises(ModelError, match="no model at"):
        fetch(name, "transformer")


def test_a_folder_without_a_transformer_is_refused(tmp_path):
    with pytest.raises(ModelError, match="holds neither"):
        model_parts(tmp_path)


def test_being_offline_names_the_part_and_the_cure():
    with pytest.raises(ModelError, match=f"text encoder from {DEFAULT_MODEL}.*give a folder"):
        fetch(DEFAULT_MODEL, "text_encoder")


@pytest.mark.slow
def test_asking_what_is_needed_loads_no_torch():
    code = (
        "import sys; from counterplay.simulate.wan import settings, sources; "
        "sources.model_parts(settings.DEFAULT_MODEL); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
