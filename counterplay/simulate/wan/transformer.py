"""Wan's transformer as Fun-Control uses it: two conditioning videos, and a reference frame in front."""

from dataclasses import dataclass, replace
from typing import Any

import torch
from diffusers import WanTransformer3DModel
from diffusers.configuration_utils import register_to_config
from diffusers.models.attention_dispatch import dispatch_attention_fn
from diffusers.models.transformers.transformer_wan import WanAttention, WanAttnProcessor
from einops import rearrange
from torch import Tensor, nn


@dataclass(frozen=True)
class Conditions:
    """All that the transformer is told besides the noisy latents. The batch comes first."""

    #: Latents of the control and context videos, (B, 16, t, h, w).
    control: Tensor
    context: Tensor
    #: Features of the first frame and of the prompt, (B, tokens, width).
    image: Tensor
    text: Tensor
    #: Latent of the first frame alone, (B, 16, 1, h, w). The benchmark trains without it and samples with it.
    reference: Tensor | None = None

    def to(self, *where: Any) -> "Conditions":
        """As `Tensor.to`."""
        return replace(self, **{name: x.to(*where) for name, x in vars(self).items() if x is not None})


@dataclass
class StepCache:
    """What the blocks last added to the tokens. While it is filled, it stands in for them."""

    residual: Tensor | None = None


class FunControlTransformer(WanTransformer3DModel):
    """The defaults are the size of Wan2.1-Fun-V1.1-1.3B-Control."""

    @register_to_config
    def __init__(
        self,
        num_attention_heads: int = 12,
        attention_head_dim: int = 128,
        num_layers: int = 30,
        ffn_dim: int = 8960,
        text_dim: int = 4096,
        image_dim: int = 1280,
        freq_dim: int = 256,
        in_channels: int = 48,
        out_channels: int = 16,
        patch_size: tuple[int, ...] = (1, 2, 2),
        eps: float = 1e-6,
    ) -> None:
        width = num_attention_heads * attention_head_dim
        super().__init__(
            patch_size=patch_size,
            num_attention_heads=num_attention_heads,
            attention_head_dim=attention_head_dim,
            in_channels=in_channels,
            out_channels=out_channels,
            text_dim=text_dim,
            freq_dim=freq_dim,
            ffn_dim=ffn_dim,
            num_layers=num_layers,
            eps=eps,
            image_dim=image_dim,
            added_kv_proj_dim=width,
        )
        self.ref_conv = nn.Conv2d(out_channels, width, kernel_size=patch_size[1:], stride=patch_size[1:])
        for block in self.blocks:
            block.attn2.set_processor(_CrossAttention())

    def forward(
        self,
        latents: Tensor,
        timestep: Tensor,
        image: Tensor,
        text: Tensor,
        reference: Tensor | None = None,
        cache: StepCache | None = None,
    ) -> Tensor:
        """`latents` are the noisy, control and context latents, joined along the channels."""
        like = self.patch_embedding.weight
        if like.dtype == torch.bfloat16:  # the released models have only seen timesteps rounded so
            timestep = timestep.to(torch.bfloat16)
        time, modulation, text, image = self.condition_embedder(timestep, text.to(like), image.to(like))

        patches = self.patch_embedding(latents.to(like))
        frames, rows = patches.shape[2:4]
        if reference is not None:
            patches = torch.cat([self.ref_conv(reference[:, :, 0].to(like))[:, :, None], patches], dim=2)
        tokens = rearrange(patches, "b c t h w -> b (t h w) c").contiguous()

        if cache is not None and cache.residual is not None:
            hidden = tokens + cache.residual
        else:
            # `rope` reads only the shape of what it is given.
            positions = self.rope(latents[:, :, :1].expand(-1, -1, patches.shape[2], -1, -1))
            hidden, shared = tokens, ((image, text), modulation.unflatten(1, (6, -1)), positions)
            for block in self.blocks:
                if self.gradient_checkpointing and torch.is_grad_enabled():
                    hidden = self._gradient_checkpointing_func(block, hidden, *shared)
                else:
                    hidden = block(hidden, *shared)
            if cache is not None:
                cache.residual = hidden - tokens

        shift, scale = (self.scale_shift_table + time[:, None]).chunk(2, dim=1)
        hidden = self.proj_out((self.norm_out(hidden.float()) * (1 + scale) + shift).type_as(hidden))
        _, down, across = self.config.patch_size
        pattern = "b (t h w) (p q c) -> b c t (h p) (w q)"
        return rearrange(hidden, pattern, t=patches.shape[2], h=rows, p=down, q=across)[:, :, -frames:]


class _CrossAttention(WanAttnProcessor):
    """Takes image and text apart. diffusers' own cuts them at 512 tokens, whatever the text's length."""

    def __call__(self, attn: WanAttention, tokens: Tensor, prompts: tuple[Tensor, Tensor], *_: Any) -> Tensor:
        image, text = prompts
        query = attn.norm_q(attn.to_q(tokens))

        def attend(key: Tensor, value: Tensor) -> Tensor:
            # Under autocast the norms give float32, and fused kernels refuse a mix.
            heads = (x.type_as(value).unflatten(2, (attn.heads, -1)) for x in (query, key, value))
            return dispatch_attention_fn(*heads, backend=self._attention_backend).flatten(2)

        from_text = attend(attn.norm_k(attn.to_k(text)), attn.to_v(text))
        from_image = attend(attn.norm_added_k(attn.add_k_proj(image)), attn.add_v_proj(image))
        return attn.to_out[0](from_text + from_image)


def velocity(
    transformer: nn.Module,
    latents: Tensor,
    timestep: Tensor | float,
    conditions: Conditions,
    cache: StepCache | None = None,
) -> Tensor:
    """The model's estimate of noise minus clean latents, in float32.

    `timestep` is 1000 times the noise level: one number, or one for each item of the batch.
    """
    joined = torch.cat([latents, conditions.control.to(latents), conditions.context.to(latents)], dim=1)
    timesteps = torch.as_tensor(timestep, dtype=torch.float32, device=latents.device).expand(len(latents))
    flow = transformer(joined, timesteps, conditions.image, conditions.text, conditions.reference, cache)
    return flow.float()
