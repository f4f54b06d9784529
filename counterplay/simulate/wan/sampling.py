"""From noise to latents: Euler steps along the flow, with classifier-free guidance."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from counterplay.core.errors import ModelError
from counterplay.core.progress import steps
from counterplay.simulate.wan.settings import SamplingRecipe
from counterplay.simulate.wan.transformer import Conditions, StepCache, velocity


@dataclass(frozen=True)
class Guide:
    """A rough version of the result, to start from and to hold parts of the picture to."""

    latents: Tensor
    #: Sampling starts at the first noise level at or below this. 1 is plain noise.
    start: float
    #: For each cell, the noise level down to which it follows `latents`: 1 is never, 0 is to the end.
    held_until: Tensor

    def noised(self, noise: Tensor, level: float) -> Tensor:
        return torch.lerp(self.latents.to(noise), noise, level)


def seeded_noise(shape: tuple[int, ...], seed: int) -> Tensor:
    """Drawn on the CPU, since each kind of device has random numbers of its own."""
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed % 2**64), dtype=torch.float32)


@torch.no_grad()
def sample(
    transformer: nn.Module,
    conditions: Conditions,
    negative_text: Tensor,
    noise: Tensor,
    recipe: SamplingRecipe,
    guide: Guide | None = None,
) -> Tensor:
    """Float32 latents, on the transformer's device."""
    device = next(transformer.parameters()).device
    noise, wanted = noise.to(device, torch.float32), conditions.to(device)
    unwanted = replace(wanted, text=negative_text.to(device).expand(len(noise), -1, -1))
    levels = recipe.levels if guide is None else _levels_from(guide.start, recipe)
    latents = noise if guide is None else guide.noised(noise, levels[0])

    for step in steps(range(len(levels) - 1), "Denoising"):
        if step % recipe.cache_interval == 0:
            caches = (StepCache(), StepCache()) if recipe.cache_interval > 1 else (None, None)
        level, next_level = levels[step : step + 2]
        flow = velocity(transformer, latents, 1000 * level, wanted, caches[0])
        if recipe.guidance != 1:
            plain = velocity(transformer, latents, 1000 * level, unwanted, caches[1])
            flow = plain + recipe.guidance * (flow - plain)
        latents = latents + (next_level - level) * flow
        if guide is not None:
            held = guide.held_until.to(latents) <= next_level
            latents = torch.where(held, guide.noised(noise, next_level), latents)
    return latents


def _levels_from(start: float, recipe: SamplingRecipe) -> list[float]:
    lowest = recipe.levels[-2]
    if not lowest <= start <= 1:
        raise ModelError(
            f"The guide starts at noise level {start:g}, but the {recipe.steps} steps run from 1 to "
            f"{lowest:.3g}. Start within that range, or take more steps."
        )
    return [level for level in recipe.levels if level <= start]
