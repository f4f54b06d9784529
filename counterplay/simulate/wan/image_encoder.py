"""The first frame's features, from CLIP's vision tower."""

import math
import re
from functools import cached_property
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor, nn
from transformers import CLIPVisionConfig, CLIPVisionModel
from transformers.image_utils import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD

from counterplay.simulate.wan.placement import Placement
from counterplay.simulate.wan.sources import fetch
from counterplay.simulate.wan.weights import Weights, count_blocks, fill, read_config, read_weights, sizing

_RENAMES = (
    (r"^transformer\.", "encoder.layers."),
    (r"\.norm(\d)\.", r".layer_norm\1."),
    (r"\.attn\.proj\.", ".self_attn.out_proj."),
    (r"\.mlp\.0\.", ".mlp.fc1."),
    (r"\.mlp\.2\.", ".mlp.fc2."),
    (r"^pre_norm\.", "pre_layrnorm."),
    (r"^post_norm\.", "post_layernorm."),
    (r"^patch_embedding\.", "embeddings.patch_embedding."),
)
#: The text tower and the projections that compare the two towers.
_UNUSED = re.compile(r"textual\..*|log_scale|visual\.head|visual_projection\.weight|.*\.position_ids")
#: ViT-H's, which no tensor's shape shows.
_HEADS = 16


class ImageEncoder(Protocol):
    def encode(self, images: Tensor) -> Tensor:
        """From (B, 3, H, W) in -1..1 to (B, tokens, width)."""


class ClipEncoder:
    """Loaded when first used. Its features are on the CPU."""

    def __init__(self, model: Path | str, placement: Placement) -> None:
        self._model, self._placement = model, placement

    @cached_property
    def clip(self) -> CLIPVisionModel:
        path = fetch(self._model, "image_encoder")
        weights = {
            key.removeprefix("visual.").removeprefix("vision_model."): tensor
            for key, tensor in read_weights(path).items()
            if not _UNUSED.fullmatch(key)
        }
        with sizing(path):
            if path.suffix == ".pth":
                config, weights = _original_config(weights), _renamed(weights)
            else:
                config = CLIPVisionConfig.from_dict(read_config(path))
            clip = CLIPVisionModel(config)
        tower = getattr(clip, "vision_model", clip)  # early versions of transformers 5 wrap it
        fill(tower, weights, path, self._placement.home, self._placement.dtype)
        return clip.eval()

    def encode(self, images: Tensor) -> Tensor:
        # Squeezed whole and without antialiasing, unlike CLIP's own processor: so Wan was trained.
        squeezed = nn.functional.interpolate(images, self.clip.config.image_size, mode="bicubic")
        mean, spread = torch.tensor([OPENAI_CLIP_MEAN, OPENAI_CLIP_STD]).to(images).view(2, 3, 1, 1)
        pixels = (((squeezed + 1) / 2 - mean) / spread).to(self._placement.device, self._placement.dtype)
        with self._placement.working(self.clip):
            return self.clip(pixel_values=pixels, output_hidden_states=True).hidden_states[-2].cpu()


def _original_config(weights: Weights) -> CLIPVisionConfig:
    width, _, patch_size, _ = weights["patch_embedding.weight"].shape
    return CLIPVisionConfig(
        hidden_size=width,
        intermediate_size=len(weights["transformer.0.mlp.0.weight"]),
        num_hidden_layers=count_blocks(weights, "transformer."),
        num_attention_heads=_HEADS,
        image_size=patch_size * math.isqrt(weights["pos_embedding"].shape[1] - 1),
        patch_size=patch_size,
        hidden_act="gelu",
    )


def _renamed(original: Weights) -> Weights:
    original = dict(original)
    weights = {
        "embeddings.class_embedding": original.pop("cls_embedding").flatten(),
        "embeddings.position_embedding.weight": original.pop("pos_embedding")[0],
    }
    for key, tensor in original.items():
        for pattern, replacement in _RENAMES:
            key = re.sub(pattern, replacement, key)
        if ".attn.to_qkv." in key:
            for letter, third in zip("qkv", tensor.chunk(3), strict=True):
                weights[key.replace(".attn.to_qkv.", f".self_attn.{letter}_proj.")] = third
        else:
            weights[key] = tensor
    return weights
