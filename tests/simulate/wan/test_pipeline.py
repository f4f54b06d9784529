import shutil
import weakref
from fractions import Fraction

import numpy as np
import pytest

from counterplay.core.errors import ModelError, OutputError
from counterplay.simulate.wan.settings import Runtime, SamplingRecipe
from tests.simulate.wan.small_models import GOLDEN

pytestmark = pytest.mark.slow
CONTROL, CONTEXT = np.random.default_rng(0).uniform(-1, 1, (2, 5, 16, 32, 3)).astype(np.float32)
SHORT = SamplingRecipe(steps=2)


def load(model, lora=None, **runtime):
    from counterplay.simulate.wan.pipeline import FunControlPipeline

    return FunControlPipeline.load(model, lora=lora, runtime=Runtime(**{"device": "cpu"} | runtime))


def generate(pipe, control=CONTROL, context=CONTEXT, prompt="a game", **settings):
    return pipe(control, context, prompt, recipe=SHORT, **settings)


@pytest.fixture
def text_encoders(monkeypatch):
    """A weak reference to each text encoder that gets built."""
    from transformers.models.umt5.modeling_umt5 import UMT5Stack

    built, build = [], UMT5Stack.__init__

    def watched(self, *arguments, **named):
        built.append(weakref.ref(self))
        build(self, *arguments, **named)

    monkeypatch.setattr(UMT5Stack, "__init__", watched)
    return built


def test_wans_own_encoders_and_vae_match_the_official_code(original_wan):
    from safetensors import safe_open

    pipe = load(original_wan)
    with safe_open(GOLDEN / "wan_encoders/expected.safetensors", "pt") as file:
        video, text = file.get_tensor("video").float().numpy(), file.get_tensor("text")
        features = pipe.encode_text([file.metadata()["prompt"]])
        assert features.shape == (1, 512, 32)
        assert (features[:, : text.shape[1]] - text).abs().max() < 1e-4
        assert not features[:, text.shape[1] :].any()
        assert (pipe.encode_image(video[0]) - file.get_tensor("image")).abs().max() < 1e-4
        assert (pipe.encode_video(video) - file.get_tensor("latents")).abs().max() < 1e-4
        decoded = pipe.decode_video(file.get_tensor("latents"))
        assert (decoded != file.get_tensor("decoded").numpy()).mean() < 0.01


def test_diffusers_folders_match_their_own_libraries_loaders(small_wan, tmp_path):
    import torch
    from diffusers import AutoencoderKLWan, WanPipeline
    from transformers import AutoTokenizer, CLIPVisionModel, UMT5EncoderModel

    folder = shutil.copytree(small_wan, tmp_path / "model", ignore=shutil.ignore_patterns("text_encoder"))
    umt5 = UMT5EncoderModel.from_pretrained(small_wan / "text_encoder")
    umt5.save_pretrained(folder / "text_encoder", max_shard_size="20KB")
    vae = AutoencoderKLWan.from_pretrained(folder / "vae")
    stock = WanPipeline(
        tokenizer=AutoTokenizer.from_pretrained(folder / "tokenizer"),
        text_encoder=umt5,
        vae=vae,
        scheduler=None,
    )
    pipe = load(folder)

    prompts = ["", " a \n game &amp;amp; itâ€™s  video", "#7 " * 400]
    expected, _ = stock.encode_prompt(prompts, do_classifier_free_guidance=False, max_sequence_length=512)
    assert (pipe.encode_text(prompts) - expected).abs().max() < 1e-4

    mean, spread = np.array([(0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)])
    frame = np.random.default_rng(1).uniform(-1, 1, (28, 28, 3))
    pixels = torch.tensor((frame / 2 + 0.5 - mean) / spread).float().permute(2, 0, 1)[None]
    cut_short = CLIPVisionModel.from_pretrained(folder / "image_encoder", num_hidden_layers=2)
    assert (pipe.encode_image(frame) - cut_short(pixels).last_hidden_state).abs().max() < 1e-4

    raw = vae.encode(torch.from_numpy(CONTROL).permute(3, 0, 1, 2)[None]).latent_dist.mean
    assert (pipe.encode_video(CONTROL)[0, 0] - (raw[0, 0] + 0.7571) / 2.8184).abs().max() < 1e-4


def test_the_whole_path_is_repeatable_and_every_input_counts(original_wan, tmp_path):
    from counterplay.io.video import read_clip, write_video

    lora = GOLDEN / "wan/lora.safetensors"
    pipe = load(original_wan, lora)
    video = generate(pipe)
    assert (video.shape, video.dtype) == (CONTROL.shape, np.uint8)
    assert np.array_equal(generate(load(original_wan, lora)), video)
    for change in ({"seed": 1}, {"prompt": "a video"}, {"control": -CONTROL}, {"context": -CONTEXT}):
        assert not np.array_equal(generate(pipe, **change), video), change
    assert not np.array_equal(generate(load(original_wan)), video)

    write_video(tmp_path / "generated.mp4", video, Fraction(15))
    assert np.shape(read_clip(tmp_path / "generated.mp4").frames) == video.shape


def test_the_transformer_gets_each_input_in_its_place(small_wan):
    import torch

    pipe, calls = load(small_wan), []
    pipe.transformer.register_forward_pre_hook(lambda _, arguments: calls.append(arguments))
    generate(pipe, seed=3)
    (latents, _, image, text, reference, _), negative = calls[0], calls[1][3]
    noise = torch.randn(1, 16, 2, 2, 4, generator=torch.Generator().manual_seed(3))
    assert latents.equal(torch.cat([noise, pipe.encode_video(CONTROL), pipe.encode_video(CONTEXT)], dim=1))
    assert reference.equal(pipe.encode_video(CONTEXT[:1]))
    assert image.equal(pipe.encode_image(CONTEXT[0]))
    assert torch.cat([text, negative]).equal(pipe.encode_text(["a game", ""]))


def test_one_held_pixel_holds_its_latent_cell(small_wan, monkeypatch):
    from counterplay.simulate.wan.pipeline import VideoGuide

    pipe = load(small_wan)
    monkeypatch.setattr(pipe, "decode_video", lambda latents: latents)
    held_until = np.ones(CONTROL.shape[:3])
    held_until[0, 7, 8] = held_until[1, 8, 0] = held_until[4, 15, 31] = 0
    latents = generate(pipe, guide=VideoGuide(-CONTEXT, 1, held_until))
    held = (latents == pipe.encode_video(-CONTEXT))[0].all(0)
    assert held.nonzero().tolist() == [[0, 0, 1], [1, 1, 0], [1, 1, 3]]


def test_offloading_changes_nothing_and_bfloat16_little(small_wan, tmp_path, monkeypatch):
    plain = generate(load(small_wan))
    monkeypatch.setenv("COUNTERPLAY_CACHE", str(tmp_path / "another"))
    assert np.array_equal(generate(load(small_wan, offload=True)), plain)
    assert 0 < np.abs(generate(load(small_wan, dtype="bfloat16")).astype(int) - plain).mean() < 3


def test_an_offloaded_model_visits_the_device_and_returns_even_if_memory_runs_out():
    import torch

    from counterplay.simulate.wan.placement import Placement

    class Traveller(list):
        to = list.append

    model, placement = Traveller(), Placement(torch.device("cuda:1"), torch.bfloat16, offload=True)
    with pytest.raises(ModelError, match="cuda:1 ran out of memory"), placement.working(model):
        raise torch.OutOfMemoryError
    assert [str(device) for device in model] == ["cuda:1", "cpu"]


def test_tiling_keeps_the_vae_to_small_pieces(small_wan):
    pipe, widths = load(small_wan, tile=True), []
    pipe.codec.vae.encoder.register_forward_pre_hook(lambda _, inputs: widths.append(inputs[0].shape[-1]))
    pipe.codec.vae.decoder.register_forward_hook(lambda *call: widths.append(call[-1].shape[-1]))
    wide = np.tile(CONTEXT[:1], (1, 1, 10, 1))
    assert pipe.decode_video(pipe.encode_video(wide)).shape == wide.shape
    assert widths == [256, 128, 256, 128]


@pytest.mark.parametrize("offload", [False, True])
def test_the_text_encoder_is_loaded_only_for_new_prompts_and_then_freed(small_wan, text_encoders, offload):
    load(small_wan, offload=offload).cache_prompts(["a game", "a video", "a game"])
    assert [encoder() for encoder in text_encoders] == [None]
    pipe = load(small_wan, offload=offload)
    pipe.encode_text(["a  video ", "", "a game"])
    assert len(text_encoders) == 1
    pipe.encode_text(["a game", "a soccer game"])
    assert [encoder() for encoder in text_encoders] == [None, None]


def test_cached_prompts_are_not_trusted_once_damaged_or_the_encoder_changes(small_wan, tmp_path):
    from safetensors.torch import load_file, save_file

    folder = shutil.copytree(small_wan, tmp_path / "model")
    first = load(folder).encode_text(["a game"])
    (file,) = tmp_path.glob("cache/prompts/*/*")
    file.write_bytes(file.read_bytes()[:-4])
    assert load(folder).encode_text(["a game"]).equal(first)

    weights = folder / "text_encoder/model.safetensors"
    save_file({key: 2 * weight for key, weight in load_file(weights).items()}, weights)
    assert not load(folder).encode_text(["a game"]).equal(first)


def test_a_cache_that_cannot_be_written_names_the_cure(small_wan, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(OutputError, match="COUNTERPLAY_CACHE"):
        load(small_wan).encode_text(["a game"])


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"control": CONTROL[:4]}, r"4k\+1 frames"),
        ({"control": CONTROL[:, :8]}, "multiples of 16"),
        ({"control": CONTROL[0]}, "does not fit"),
        ({"context": CONTEXT[:1]}, "context video has the shape"),
        ({"control": CONTROL.astype(np.uint8)}, "uint8"),
        ({"control": CONTROL * np.nan}, "NaN"),
    ],
)
def test_a_video_that_does_not_fit_is_refused(small_wan, inputs, message):
    with pytest.raises(ModelError, match=message):
        generate(load(small_wan), **inputs)


@pytest.mark.parametrize("pattern", ["*VAE.pth", "*umt5*.pth", "*clip*.pth", "google/*/tokenizer.json"])
def test_a_damaged_part_is_named(original_wan, tmp_path, pattern):
    (file,) = shutil.copytree(original_wan, tmp_path / "model").glob(pattern)
    file.write_bytes(file.read_bytes()[:1000])
    with pytest.raises(ModelError, match=f"{file.name}.*Download it again"):
        generate(load(tmp_path / "model"))


@pytest.mark.parametrize("content", [{"weight": Fraction(1, 2)}, {"model_state": {}}, [1, 2], {1: 2}])
def test_a_pth_file_may_hold_only_weights(original_wan, tmp_path, content):
    import torch

    torch.save(content, shutil.copytree(original_wan, tmp_path / "model") / "Wan2.1_VAE.pth")
    with pytest.raises(ModelError, match="more than weights"):
        load(tmp_path / "model").encode_video(CONTROL)


def test_an_encoder_of_another_width_is_refused(original_wan, tmp_path):
    folder = shutil.copytree(original_wan, tmp_path / "model")
    shutil.copy(GOLDEN / "wan/transformer.safetensors", folder)
    with pytest.raises(ModelError, match="32 wide, but the transformer takes 16"):
        generate(load(folder / "transformer.safetensors"))
