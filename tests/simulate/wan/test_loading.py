import importlib.util
import json
from dataclasses import replace
from pathlib import Path

import pytest

from counterplay.core.errors import ModelError
from counterplay.core.installation import InstallError
from counterplay.simulate.wan.settings import DEFAULT_MODEL, SamplingRecipe
from tests.simulate.wan.small_models import GOLDEN

pytestmark = pytest.mark.slow
LORA = GOLDEN / "wan/lora.safetensors"


@pytest.fixture
def error_of(golden, conditions):
    """The largest difference of one pass from a golden output."""
    from counterplay.simulate.wan.transformer import velocity

    def error(transformer, name="base_reference"):
        given = replace(conditions, reference=None) if name == "base" else conditions
        return float((velocity(transformer, golden["noise"], 700, given) - golden[name]).abs().max())

    return error


@pytest.fixture
def saved(tmp_path):
    """Writes the golden transformer, changed, as a folder in Wan's layout."""
    from safetensors.torch import load_file, save_file

    def save(change=lambda weights: weights, config='{"num_heads": 2}'):
        weights = change(load_file(GOLDEN / "wan/transformer.safetensors"))
        save_file(
            {key: x.contiguous() for key, x in weights.items()},
            tmp_path / "diffusion_pytorch_model.safetensors",
        )
        (tmp_path / "config.json").write_text(config)
        return tmp_path

    return save


@pytest.mark.parametrize(
    ("name", "lora"), [("base", None), ("base_reference", None), ("lora_reference", LORA)]
)
def test_one_pass_matches_the_official_code(load_golden, error_of, name, lora):
    assert error_of(load_golden(lora=lora), name) < 1e-4


def test_sampling_matches_the_official_code(load_golden, golden, conditions):
    from counterplay.simulate.wan.sampling import sample

    recipe = SamplingRecipe(steps=8)
    latents = sample(load_golden(lora=LORA), conditions, golden["negative_text"], golden["noise"], recipe)
    assert recipe.levels[:-1] == pytest.approx(golden["sigmas"].tolist(), abs=1e-6)
    assert (latents - golden["sampled"]).abs().max() < 1e-4


def test_diffusers_names_load_from_shards(load_golden, error_of, tmp_path):
    load_golden().save_pretrained(tmp_path / "transformer", max_shard_size="100KB")
    assert len(list(tmp_path.glob("transformer/*.safetensors"))) > 2
    assert error_of(load_golden(tmp_path)) < 1e-4


def test_comfyuis_prefix_loads(load_golden, error_of, saved):
    folder = saved(lambda weights: {f"model.diffusion_model.{key}": x for key, x in weights.items()})
    assert error_of(load_golden(folder)) < 1e-4


def test_all_985_tensors_of_the_real_checkpoint_find_a_place_and_run():
    import torch

    from counterplay.simulate.wan.loading import transformer_from
    from counterplay.simulate.wan.transformer import Conditions, FunControlTransformer, velocity

    def empty(*shape):
        return torch.empty(shape, device="meta")

    rows = (line.split("\t") for line in (GOLDEN / "wan/full_size_keys.tsv").read_text().splitlines())
    weights = {key: empty(*map(int, shape.split("x"))) for key, shape in rows}
    transformer = transformer_from(weights, {}, Path("real"), torch.device("meta"), torch.bfloat16)

    assert len(weights) == len(transformer.state_dict()) == 985
    assert sum(weight.numel() for weight in transformer.parameters()) == 1_564_602_176
    assert (transformer.config.num_attention_heads, transformer.config.attention_head_dim) == (12, 128)
    with torch.device("meta"):
        assert {key: x.shape for key, x in FunControlTransformer().state_dict().items()} == {
            key: x.shape for key, x in transformer.state_dict().items()
        }
    del transformer.blocks[1:]
    latents = empty(1, 16, 21, 60, 104)
    given = Conditions(latents, latents, empty(1, 257, 1280), empty(1, 512, 4096), latents[:, :, :1])
    assert velocity(transformer, latents, 700, given).shape == latents.shape


def without(start):
    return lambda weights: {key: x for key, x in weights.items() if not key.startswith(start)}


def narrowed(key, *index):
    return lambda weights: weights | {key: weights[key][index]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (without("ref_conv"), "no tensor for ref_conv"),
        (without("img_emb"), "no tensor for .*image_embedder"),
        (without("blocks.1.self_attn.q.bias"), "lacks 1 of .*blocks.1.attn1.to_q.bias"),
        (lambda weights: weights | {"control_adapter.bias": weights["ref_conv.bias"] + 1}, "control_adapter"),
        (narrowed("blocks.1.ffn.0.bias", slice(9)), r"\(9,\), not \(64,\)"),
        (narrowed("patch_embedding.weight", slice(None), slice(36)), "36 channels"),
    ],
)
def test_a_checkpoint_that_does_not_fit_is_refused(load_golden, saved, change, message):
    with pytest.raises(ModelError, match=f"diffusion_pytorch_model.safetensors.*{message}"):
        load_golden(saved(change))


def test_a_lost_last_block_is_noticed(load_golden, saved):
    with pytest.raises(ModelError, match=r"lacks 32 .*blocks\.1"):
        load_golden(saved(without("blocks.1."), json.dumps({"num_heads": 2, "num_layers": 2})))


@pytest.mark.parametrize(
    "config", ["{}", '{"num_heads": 5}', '{"num_heads": "2"}', '{"num_heads": 0}', "[]", "{"]
)
def test_the_number_of_heads_is_never_guessed(load_golden, saved, config):
    with pytest.raises(ModelError, match=r"config\.json"):
        load_golden(saved(config=config))


def test_a_checkpoint_cut_short_is_named(load_golden, saved):
    file = saved() / "diffusion_pytorch_model.safetensors"
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(ModelError, match="cut short"):
        load_golden(file)


def test_merging_leaves_the_checkpoint_as_it_was(load_golden, error_of, saved):
    folder = saved()
    load_golden(folder, LORA)
    assert error_of(load_golden(folder)) < 1e-4


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lora": "nowhere.safetensors"}, "no LoRA file"),
        ({"lora": LORA}, r"\(48, 48\), but the model's is \(1536, 1536\)"),
        ({"attention": "quick"}, "no attention back end 'quick'.*xformers"),
        ({"attention": "_native_cudnn"}, "'_native_cudnn' on cpu"),
        ({"device": "gpu"}, "device 'gpu'"),
        ({"device": "cuda:99"}, "device 'cuda:99'"),
    ],
)
def test_mistakes_are_found_before_the_download(load_golden, settings, message):
    with pytest.raises(ModelError, match=message):
        load_golden(DEFAULT_MODEL, **settings)


@pytest.mark.skipif(importlib.util.find_spec("xformers") is not None, reason="xformers is installed")
def test_missing_xformers_says_what_to_install(load_golden):
    with pytest.raises(InstallError, match=r"xformers is not installed.*pip install '\.\[xformers\]'"):
        load_golden(attention="xformers")


def test_the_chosen_attention_serves_every_layer(load_golden, error_of):
    from torch.profiler import profile

    transformer = load_golden(attention="_native_math")
    with profile() as record:
        assert error_of(transformer) < 1e-4
    kernels = [event.name for event in record.events() if event.name.startswith("aten::_scaled_dot_product")]
    assert kernels == ["aten::_scaled_dot_product_attention_math"] * 6  # self, text and image in two blocks


def test_compiled_blocks_share_one_graph_and_agree(load_golden, error_of):
    import torch

    graphs = []
    transformer = load_golden(compile=True)
    with torch.compiler.set_stance(force_backend=lambda graph, _: graphs.append(graph) or graph.forward):
        assert error_of(transformer) < 1e-4
    assert len(graphs) == 1


def test_bfloat16_stays_close(load_golden, error_of):
    assert 1e-4 < error_of(load_golden(lora=LORA, dtype="bfloat16"), "lora_reference") < 0.03
