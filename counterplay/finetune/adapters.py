"""The weights that learn: a LoRA put into the transformer by peft, or all of them."""

from collections.abc import Mapping
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model_state_dict, inject_adapter_in_model, set_peft_model_state_dict
from peft.tuners.lora import LoraLayer
from torch import nn

from counterplay.core.errors import TrainingError
from counterplay.finetune.settings import TrainingSettings
from counterplay.simulate.wan.lora import LORA_TARGETS, check_lora, read_lora, write_lora


def trainable_weights(
    transformer: nn.Module, settings: TrainingSettings, from_lora: Path | None = None
) -> dict[str, nn.Parameter]:
    """In float32, since bfloat16 would round small updates away."""
    if settings.rank is None:
        return dict(transformer.requires_grad_().float().named_parameters())
    if any(isinstance(module, LoraLayer) for module in transformer.modules()):
        raise TrainingError("The transformer already holds a LoRA. Load it afresh for each run.")
    start = read_lora(from_lora) if from_lora else {}
    if from_lora:
        rank_of(from_lora, settings.rank)
        check_lora(transformer, start, from_lora)
    layers = sorted({key.rsplit(".", 2)[0] for key in start} or LORA_TARGETS)
    config = LoraConfig(r=settings.rank, lora_alpha=settings.rank, target_modules=layers)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(settings.seed)
        inject_adapter_in_model(config, transformer.requires_grad_(False))
    weights = {name: weight for name, weight in transformer.named_parameters() if weight.requires_grad}
    for weight in weights.values():
        weight.data = weight.data.float()
    if start:
        set_peft_model_state_dict(transformer, start)
    return weights


def lora_parameters(transformer: nn.Module, rank: int) -> int:
    layers = (layer for name, layer in transformer.named_modules() if name.endswith(LORA_TARGETS))
    return sum(rank * (layer.in_features + layer.out_features) for layer in layers)


def rank_of(path: Path, asked: int | None) -> int:
    """Of a LoRA to start from. It is trained further, so that the result does not need it underneath."""
    weights = read_lora(path)
    ranks = sorted({len(weight) for key, weight in weights.items() if key.endswith(".lora_A.weight")})
    if len(ranks) > 1:
        raise TrainingError(f"{path} mixes the ranks {ranks}. Start from a LoRA of one rank.")
    if asked not in (None, ranks[0]):
        raise TrainingError(f"{path} has rank {ranks[0]}. To start from it, leave out `rank={asked}`.")
    return ranks[0]


def save_lora(path: Path, transformer: nn.Module, metadata: Mapping[str, str]) -> None:
    weights = get_peft_model_state_dict(transformer, save_embedding_layers=False)
    write_lora(path, {key: weight.bfloat16() for key, weight in weights.items()}, metadata)
