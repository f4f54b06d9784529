"""The flow-matching loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from counterplay.finetune.schedule import Level
from counterplay.simulate.wan.transformer import Conditions, FunControlTransformer, velocity


@dataclass(frozen=True)
class Example:
    """One clip, as a batch of one. A reference frame is passed over, as in SVI-Bench's training."""

    latents: torch.Tensor
    conditions: Conditions


def summed_loss(
    transformer: FunControlTransformer, batch: Sequence[tuple[Example, Level, torch.Tensor]]
) -> torch.Tensor:
    """Over examples of one shape, each with its noise and the level of that."""
    device = transformer.device
    examples, levels, noises = zip(*batch, strict=True)
    clean = torch.cat([example.latents for example in examples]).to(device, torch.float32)
    noise = torch.cat(noises).to(device)
    names = ("control", "context", "image", "text")
    parts = ([getattr(example.conditions, name) for example in examples] for name in names)
    conditions = Conditions(*map(torch.cat, parts)).to(device)
    timestep, sigma, weight = torch.tensor(levels, device=device).T
    predicted = velocity(transformer, clean.lerp(noise, sigma.view(-1, 1, 1, 1, 1)), timestep, conditions)
    return (weight * (predicted.float() - (noise - clean)).square().flatten(1).mean(dim=1)).sum()
