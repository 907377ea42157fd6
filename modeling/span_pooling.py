"""Token ranges to masks and to mean states."""

import torch
from torch import Tensor


def span_mask(spans: Tensor, length: int) -> Tensor:
    """`[..., 2]` token ranges as a `[..., length]` mask."""
    positions = torch.arange(length, device=spans.device)
    return (positions >= spans[..., :1]) & (positions < spans[..., 1:])


def mean_weights(mask: Tensor, dtype: torch.dtype) -> Tensor:
    return mask.to(dtype) / mask.sum(dim=-1, keepdim=True).clamp(min=1)


def span_means(states: Tensor, spans: Tensor) -> Tensor:
    """The mean of `[batch, tokens, width]` states over each of `[batch, spans, 2]` ranges; zero for an empty one."""
    return mean_weights(span_mask(spans, states.shape[1]), states.dtype) @ states
