"""Wan's VAE, which turns pixels into latents and back."""

from functools import cached_property
from pathlib import Path
from typing import Protocol

import torch
from diffusers import AutoencoderKLWan
from diffusers.loaders.single_file_utils import convert_wan_vae_to_diffusers
from torch import Tensor

from counterplay.simulate.wan.placement import Placement
from counterplay.simulate.wan.sources import fetch
from counterplay.simulate.wan.weights import fill, read_config, read_weights, sizing

#: A latent cell covers this many pixels each way, and this many frames. Frame 0 has cells of its own.
CELL_PIXELS, CELL_FRAMES = 8, 4


class Codec(Protocol):
    def encode(self, video: Tensor) -> Tensor:
        """From (B, 3, 4k+1, H, W) in -1..1 to (B, 16, k+1, H/8, W/8) of about unit variance."""

    def decode(self, latents: Tensor) -> Tensor:
        """The reverse."""


class WanCodec:
    """Loaded when first used. It takes tensors on any device and gives float32 on the CPU."""

    def __init__(self, model: Path | str, placement: Placement, *, tile: bool = False) -> None:
        self._model, self._placement, self._tile = model, placement, tile

    @cached_property
    def vae(self) -> AutoencoderKLWan:
        path = fetch(self._model, "vae")
        weights = read_weights(path)
        with sizing(path):
            if path.suffix == ".pth":
                weights = convert_wan_vae_to_diffusers(weights)
                vae = AutoencoderKLWan(base_dim=len(weights["encoder.conv_in.weight"]))
            else:
                vae = AutoencoderKLWan.from_config(read_config(path))
        if self._tile:
            vae.enable_tiling()
        return fill(vae, weights, path, self._placement.home, self._placement.dtype)

    def encode(self, video: Tensor) -> Tensor:
        with self._placement.working(self.vae):
            posterior = self.vae.encode(video.to(self._placement.device, self._placement.dtype)).latent_dist
        mean, spread = self._statistics()
        return (posterior.mode().to("cpu", torch.float32) - mean) / spread

    def decode(self, latents: Tensor) -> Tensor:
        mean, spread = self._statistics()
        latents = latents.to("cpu", torch.float32) * spread + mean
        with self._placement.working(self.vae):
            video = self.vae.decode(latents.to(self._placement.device, self._placement.dtype)).sample
        return video.cpu().float()

    def _statistics(self) -> Tensor:
        return torch.tensor([self.vae.config.latents_mean, self.vae.config.latents_std]).view(2, -1, 1, 1, 1)
