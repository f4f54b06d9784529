"""Loading the transformer from a checkpoint in Wan's key names or diffusers'."""

from pathlib import Path
from typing import Any

import torch
from accelerate import init_empty_weights
from diffusers import AttentionBackendName
from diffusers.loaders.single_file_utils import convert_wan_transformer_to_diffusers
from diffusers.models.attention_dispatch import dispatch_attention_fn

from counterplay.core.errors import ModelError
from counterplay.core.installation import require_extra
from counterplay.models.devices import first_line
from counterplay.simulate.wan.lora import check_lora, merge_lora, read_lora
from counterplay.simulate.wan.placement import Placement
from counterplay.simulate.wan.settings import DEFAULT_MODEL, Runtime
from counterplay.simulate.wan.sources import fetch
from counterplay.simulate.wan.transformer import FunControlTransformer
from counterplay.simulate.wan.weights import Weights, count_blocks, fill, read_config, read_weights, sizing

#: Every released Wan model's heads are this wide, and no tensor's shape shows it.
_HEAD_WIDTH = 128


def load_transformer(model: Path | str, lora: Path | str | None, runtime: Runtime) -> FunControlTransformer:
    placement = Placement.of(runtime)
    # Mistakes are found before the download, not after it.
    if lora is not None:
        _check_lora_file(lora, model)
    if runtime.attention is not None:
        _check_attention(runtime.attention, placement)
    path = fetch(model, "transformer")
    config = read_config(path) if path.with_name("config.json").is_file() else {}
    with placement.memory_explained():
        transformer = transformer_from(read_weights(path), config, path, placement.home, placement.dtype)
    if lora is not None:
        merge_lora(transformer, lora)
    if runtime.attention is not None:
        transformer.set_attention_backend(runtime.attention)
    if runtime.compile:
        transformer.compile_repeated_blocks()
    return transformer


def transformer_from(
    weights: Weights, config: dict[str, Any], path: Path, device: torch.device, dtype: torch.dtype
) -> FunControlTransformer:
    """Sized by the tensors' shapes. Only the number of heads and epsilon come from `config`."""
    # The converter swaps norm2 and norm3, so it must not see diffusers' own names.
    if not any(key.startswith("condition_embedder.") for key in weights):
        weights = convert_wan_transformer_to_diffusers(dict(weights))
    with sizing(path):
        width, in_channels, *patch_size = weights["patch_embedding.weight"].shape
        heads = _heads(width, config, path)
        transformer = FunControlTransformer(
            num_attention_heads=heads,
            attention_head_dim=width // heads,
            num_layers=config.get("num_layers") or count_blocks(weights, "blocks."),
            ffn_dim=len(weights["blocks.0.ffn.net.0.proj.weight"]),
            text_dim=weights["condition_embedder.text_embedder.linear_1.weight"].shape[1],
            image_dim=len(weights["condition_embedder.image_embedder.norm1.weight"]),
            freq_dim=weights["condition_embedder.time_embedder.linear_1.weight"].shape[1],
            in_channels=in_channels,
            out_channels=weights["ref_conv.weight"].shape[1],
            patch_size=tuple(patch_size),
            eps=float(config.get("eps", 1e-6)),
        )
    if in_channels != 3 * transformer.config.out_channels:
        raise ModelError(
            f"{path} takes {in_channels} channels, not noise, control and context of "
            f"{transformer.config.out_channels} each. Give a Fun-Control model, such as {DEFAULT_MODEL}."
        )
    precise = set(transformer._keep_in_fp32_modules)
    return fill(transformer, weights, path, device, dtype, lambda key: not precise.isdisjoint(key.split(".")))


def _heads(width: int, config: dict[str, Any], path: Path) -> int:
    heads = config.get("num_attention_heads", config.get("num_heads", width / _HEAD_WIDTH))
    if type(heads) not in (int, float) or heads < 1 or heads % 1 or width % (2 * heads):
        raise ModelError(
            f"Cannot tell how the {width} channels of {path} divide into attention heads. "
            f'Give their number as "num_heads" in {path.with_name("config.json")}.'
        )
    return int(heads)


def _check_lora_file(lora: Path | str, model: Path | str) -> None:
    """As far as it can be without the model's weights."""
    weights = read_lora(lora)
    if model == DEFAULT_MODEL:
        with init_empty_weights(include_buffers=False):
            full_size = FunControlTransformer()
        check_lora(full_size, weights, lora)


def _check_attention(name: str, placement: Placement) -> None:
    """Try it once, since most back ends serve only some devices and dtypes."""
    names = sorted((backend.value for backend in AttentionBackendName), key=lambda it: (it[0] == "_", it))
    if name not in names:
        raise ModelError(f"There is no attention back end '{name}'. Choose from {', '.join(names)}.")
    if name == "xformers":
        require_extra(name, "The attention back end xformers")
    heads = torch.ones(1, 128, 2, _HEAD_WIDTH, device=placement.device, dtype=placement.dtype)
    try:
        with init_empty_weights(include_buffers=False):
            FunControlTransformer(num_layers=0).set_attention_backend(name)
        dispatch_attention_fn(heads, heads, heads, backend=AttentionBackendName(name))
    except Exception as error:  # each back end fails in its own way
        raise ModelError(
            f"Cannot use the attention back end '{name}' on {placement.device}: {first_line(error)}. "
            "The default, native, needs nothing installed."
        ) from error
