"""Attention for CPUs with bfloat16, where torch's fused kernel is no faster than in float32."""

from typing import Any

NAME = "query-blocks"
# A block's weights stay in the processor's cache.
BLOCK = 128


def register() -> str:
    """The name by which transformers then knows it."""
    from transformers import AttentionInterface, AttentionMaskInterface
    from transformers.masking_utils import eager_mask

    AttentionInterface.register(NAME, attend)
    AttentionMaskInterface.register(NAME, eager_mask)
    return NAME


def attend(
    module: Any, query: Any, key: Any, value: Any, attention_mask: Any, scaling: float, **_: Any
) -> tuple[Any, None]:
    """Takes (batch, heads, tokens, width), with fewer heads of keys where queries share them."""
    import torch

    batch, heads, length, width = query.shape
    query, key, value = query * scaling, key.contiguous(), value.contiguous()
    past = key.shape[2] - length
    blocks = []
    for start in range(0, length, BLOCK):
        stop = min(start + BLOCK, length)
        seen = past + stop if module.is_causal else key.shape[2]
        weights = query[:, :, start:stop].reshape(batch, key.shape[1], -1, width) @ key[:, :, :seen].mT
        if attention_mask is not None:
            weights.view(batch, heads, -1, seen).add_(attention_mask[:, :, start:stop, :seen])
        blocks.append(
            (weights.softmax(-1) @ value[:, :, :seen]).view(batch, heads, -1, width).transpose(1, 2)
        )
    return torch.cat(blocks, dim=1), None
