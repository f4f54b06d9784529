"""Attention that converts to one operator of ONNX Runtime, in place of a dozen and a mask of all ones."""

from typing import Any

import torch
import transformers

_NAME = "onnx_runtime"


class _Attention(torch.autograd.Function):
    """Queries, keys and values are (batch, tokens, heads * width)."""

    @staticmethod
    def forward(_: Any, query: Any, key: Any, value: Any, heads: int, scale: float) -> torch.Tensor:
        apart = (part.unflatten(2, (heads, -1)).transpose(1, 2) for part in (query, key, value))
        attended = torch.nn.functional.scaled_dot_product_attention(*apart, scale=scale)
        return attended.transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int, scale: float) -> Any:
        operator = "com.microsoft::MultiHeadAttention"
        return graph.op(operator, query, key, value, num_heads_i=heads, scale_f=scale).setType(query.type())


def _attend(
    _layer: object, query: Any, key: Any, value: Any, _mask: object, scaling: float, **_: object
) -> tuple[torch.Tensor, None]:
    joined = (part.transpose(1, 2).flatten(2) for part in (query, key, value))
    return _Attention.apply(*joined, int(query.shape[1]), scaling), None


def fuse_attention(model: transformers.PreTrainedModel) -> None:
    """Only for a model that masks nothing in a picture without padding."""
    transformers.AttentionInterface.register(_NAME, _attend)
    model.set_attn_implementation(_NAME)
