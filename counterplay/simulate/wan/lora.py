"""LoRA files. In memory a LoRA is a peft state dict: `blocks.0.attn1.to_q.lora_A.weight`, and so on."""

import logging
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from counterplay.core.errors import ModelError
from counterplay.io.inputs import parse_json, read_bytes
from counterplay.io.outputs import staged_file

# Each linear layer's name in diffusers, and in Wan's own code.
_TRAINED = {
    f"{ours}.{projection}": f"{theirs}.{letter}"
    for ours, theirs in (("attn1", "self_attn"), ("attn2", "cross_attn"))
    for projection, letter in (("to_q", "q"), ("to_k", "k"), ("to_v", "v"), ("to_out.0", "o"))
} | {"ffn.net.0.proj": "ffn.0", "ffn.net.2": "ffn.2"}
_OFFICIAL = _TRAINED | {
    "attn2.add_k_proj": "cross_attn.k_img",
    "attn2.add_v_proj": "cross_attn.v_img",
    "condition_embedder.text_embedder.linear_1": "text_embedding.0",
    "condition_embedder.text_embedder.linear_2": "text_embedding.2",
    "condition_embedder.time_embedder.linear_1": "time_embedding.0",
    "condition_embedder.time_embedder.linear_2": "time_embedding.2",
    "condition_embedder.time_proj": "time_projection.1",
    "condition_embedder.image_embedder.ff.net.0.proj": "img_emb.proj.1",
    "condition_embedder.image_embedder.ff.net.2": "img_emb.proj.3",
    "proj_out": "head.head",
}
#: The layers that the released LoRAs change in every block, as peft's `target_modules`.
LORA_TARGETS = tuple(_TRAINED)

# kohya writes underscores for dots, so names are compared in that form.
_LAYERS = {name.replace(".", "_"): ours for ours, theirs in _OFFICIAL.items() for name in (ours, theirs)}
_KEY = re.compile(
    r"(?:(?:base_model|model|diffusion_model|transformer|pipe|dit|module|lora_unet)_+)*"
    r"(?:blocks_(?P<block>\d+)_)?(?P<layer>\w+?)_(?:lora_(?P<half>A|B|down|up)(?:_\w+)?_weight|alpha)"
)
_PARTS = {"A": "A", "down": "A", "B": "B", "up": "B", None: "alpha"}
_CURE = "Give a whole LoRA that was trained on this base model."

log = logging.getLogger(__name__)


def read_lora(path: Path | str) -> dict[str, Tensor]:
    """From official, diffusers, peft or kohya key names. Any alpha is folded in, so a change is `B @ A`."""
    path = Path(path)
    tensors, settings = _read(path)
    weights = {}
    for layer, parts in _by_layer(tensors, path).items():
        down, up = parts["A"], parts["B"]
        if not (down.ndim == up.ndim == 2 and len(down) == up.shape[1] > 0):
            raise ModelError(
                f"{path}: the halves of {layer}, {tuple(down.shape)} and {tuple(up.shape)}, "
                f"do not multiply. {_CURE}"
            )
        scale = _scale(layer, len(down), parts.get("alpha"), settings, path)
        if not (math.isfinite(scale) and down.float().isfinite().all() and up.float().isfinite().all()):
            raise ModelError(f"{path}: {layer} holds NaN or infinity. Use an earlier checkpoint.")
        weights[f"{layer}.lora_A.weight"] = down
        weights[f"{layer}.lora_B.weight"] = up if scale == 1 else up.float() * scale
    blocks = [int(key.split(".")[1]) for key in weights if key.startswith("blocks.")]
    _check_blocks(weights, max(blocks, default=-1) + 1, path)
    return weights


def check_lora(transformer: nn.Module, weights: Mapping[str, Tensor], path: Path | str) -> None:
    """Raise unless all of `weights`, read from `path`, fit. The transformer may be on the meta device."""
    modules = dict(transformer.named_modules())
    for layer, (down, up) in _pairs(weights).items():
        if layer not in modules:
            raise ModelError(f"{path} changes {layer}, which the model does not have. {_CURE}")
        if (shape := tuple(modules[layer].weight.shape)) != (len(up), down.shape[1]):
            raise ModelError(
                f"{path} takes {layer} to be {(len(up), down.shape[1])}, but the model's is {shape}. {_CURE}"
            )
    _check_blocks(weights, len(transformer.blocks), path)


@torch.no_grad()
def merge_lora(transformer: nn.Module, path: Path | str) -> None:
    """Add the LoRA to the transformer's weights. If any of it does not fit, none of it is added."""
    weights = read_lora(path)
    check_lora(transformer, weights, path)
    if missing := [name for it, name in _TRAINED.items() if f"blocks.0.{it}.lora_A.weight" not in weights]:
        log.warning("Unlike the released LoRAs, %s leaves out %s.", path, ", ".join(missing))
    for layer, (down, up) in _pairs(weights).items():
        weight = transformer.get_submodule(layer).weight
        down, up = down.to(weight.device, torch.float32), up.to(weight.device, torch.float32)
        weight.copy_(torch.addmm(weight.float(), up, down))


def write_lora(
    path: Path | str, weights: Mapping[str, Tensor], metadata: Mapping[str, str] | None = None
) -> None:
    """Save under the released checkpoints' key names. Those have no alpha: each change must be `B @ A`."""
    tensors = {}
    for layer, parts in _by_layer(weights, Path(path)).items():
        name = layer.split(".", 2)[2] if layer.startswith("blocks.") else layer
        official = layer.removesuffix(name) + _OFFICIAL[name]
        for half in "AB":
            tensors[f"{official}.lora_{half}.default.weight"] = parts[half].detach().cpu().contiguous()
    with staged_file(Path(path)) as draft:
        draft.write_bytes(save(tensors, dict(metadata or {})))


def _read(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors, and peft's settings: diffusers keeps them in the file, peft in one beside it."""
    if not path.is_file():
        raise ModelError(f"There is no LoRA file at {path}. Give the path of a .safetensors file.")
    try:
        with safe_open(path, "pt") as file:
            tensors, metadata = {key: file.get_tensor(key) for key in file.keys()}, file.metadata() or {}  # noqa: SIM118
    except (SafetensorError, OSError) as error:
        raise ModelError(f"{path} is not a whole .safetensors file ({error}). {_CURE}") from error
    beside = path.with_name("adapter_config.json")
    from_peft = path.name == "adapter_model.safetensors" and beside.is_file()
    try:
        text = read_bytes(beside) if from_peft else metadata.get("lora_adapter_metadata", "{}")
        return tensors, {key.removeprefix("transformer."): value for key, value in parse_json(text).items()}
    except (ValueError, AttributeError, OSError) as error:
        raise ModelError(
            f"The LoRA's settings in {beside if from_peft else path} are not a JSON object. Save it again."
        ) from error


def _by_layer(tensors: Mapping[str, Tensor], path: Path) -> dict[str, dict[str, Tensor]]:
    layers: dict[str, dict[str, Tensor]] = {}
    unmatched = []
    for key, tensor in tensors.items():
        found = _KEY.fullmatch(key.replace(".", "_"))
        if not found or found["layer"] not in _LAYERS:
            unmatched.append(key)
            continue
        layer = (f"blocks.{int(found['block'])}." if found["block"] else "") + _LAYERS[found["layer"]]
        parts, part = layers.setdefault(layer, {}), _PARTS[found["half"]]
        if part in parts:
            raise ModelError(f"{path} changes {layer} twice, once as {key}. Save one adapter to a file.")
        parts[part] = tensor
    if not layers:
        example = f" Its first key is {unmatched[0]}." if unmatched else ""
        raise ModelError(f"{path} matches no layer of Wan's transformer.{example} {_CURE}")
    if unmatched:
        raise ModelError(
            f"{path}: {len(unmatched)} of {len(tensors)} tensors match no layer of Wan's transformer, "
            f"such as {unmatched[0]}. {_CURE}"
        )
    for layer, parts in layers.items():
        if missing := [half for half in "AB" if half not in parts]:
            raise ModelError(f"{path} has no lora_{missing[0]} for {layer}. {_CURE}")
    return layers


def _scale(layer: str, rank: int, alpha: Tensor | None, settings: dict[str, Any], path: Path) -> float:
    try:
        if alpha is not None:
            return float(alpha) / rank
        special = settings.get("alpha_pattern") or {}
        alphas = [value for name, value in special.items() if re.fullmatch(rf"(.*\.)?({name})", layer)]
        if "lora_alpha" in settings:
            alphas.append(settings["lora_alpha"])
        return float(alphas[0]) / (math.sqrt(rank) if settings.get("use_rslora") else rank) if alphas else 1
    except (ValueError, TypeError, RuntimeError, AttributeError, re.error) as error:
        raise ModelError(f"{path}: the alpha of {layer} is not one number. Save the LoRA again.") from error


def _pairs(weights: Mapping[str, Tensor]) -> dict[str, tuple[Tensor, Tensor]]:
    layers = (key.removesuffix(".lora_A.weight") for key in weights if key.endswith(".lora_A.weight"))
    return {layer: (weights[f"{layer}.lora_A.weight"], weights[f"{layer}.lora_B.weight"]) for layer in layers}


def _check_blocks(weights: Mapping[str, Tensor], count: int, path: Path | str) -> None:
    """A layer that is changed in one block must be in all, or the file has lost a part."""
    layers = _pairs(weights)
    kinds = dict.fromkeys(layer.split(".", 2)[2] for layer in layers if layer.startswith("blocks."))
    for block in range(count):
        for kind in kinds:
            if f"blocks.{block}.{kind}" not in layers:
                raise ModelError(
                    f"{path} changes {kind} in only some of {count} blocks: block {block} is missing. {_CURE}"
                )
