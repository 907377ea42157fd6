"""Layers that read a soft tree into one vector for its aspect.

Both take, for `t` trees over `n` tokens: `states [t, n, d]`, `edges [t, n, n]` from head to child, `roots [t, n]`,
and the weights `aspect [t, n]` and `readout [t, n]`, which each sum to one. Both return `[t, d]`.
"""

import torch
from torch import Tensor, nn


def pool(weights: Tensor, states: Tensor) -> Tensor:
    return (weights[:, None] @ states).squeeze(1)


class AcltStructuredAttention(nn.Module):
    """Equation 9, for the read-out position `i` alone; several positions are averaged before the `tanh`.

    s_i = tanh(W_s [sum_k P_ki h_k + Pr_i h_a ; sum_k P_ik h_k ; h_i])
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.dense = nn.Linear(3 * size, size)

    def forward(self, states: Tensor, edges: Tensor, roots: Tensor, aspect: Tensor, readout: Tensor) -> Tensor:
        parents = pool(readout, edges.transpose(1, 2)) + (readout * roots).sum(dim=1, keepdim=True) * aspect
        children = pool(readout, edges)
        return torch.tanh(self.dense((torch.stack([parents, children, readout], dim=1) @ states).flatten(1)))


class AcltGraphConvolution(nn.Module):
    """A GCN over the undirected soft tree: `H' = relu(D^-1 (P + P^T + I) H W)`."""

    def __init__(self, size: int, depth: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(size, size) for _ in range(depth))

    def forward(self, states: Tensor, edges: Tensor, roots: Tensor, aspect: Tensor, readout: Tensor) -> Tensor:
        links = edges + edges.transpose(1, 2) + torch.eye(edges.shape[1], dtype=edges.dtype, device=edges.device)
        links = links / links.sum(dim=2, keepdim=True)
        for layer in self.layers:
            states = torch.relu(layer(links @ states))
        return pool(readout, states)
