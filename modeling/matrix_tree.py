"""Marginals of a distribution over dependency trees, by the Matrix-Tree Theorem (Koo et al., 2007).

Throughout, `edges[..., i, j]` belongs to the edge from head `i` to child `j`.
"""

import torch
from torch import Tensor

# A choice of parent this many nats worse than the child's best is raised to that level. It leaves the choice a
# probability of about 1e-9, and keeps the Laplacian invertible in float64 whatever the scores.
SCORE_RANGE = 20.0


def _diagonals(matrices: Tensor) -> Tensor:
    """`Tensor.diagonal`, in a form that ONNX has a cheap operator for."""
    positions = torch.arange(matrices.shape[1], device=matrices.device)
    return matrices.gather(1, positions.expand(matrices.shape[0], 1, -1))[:, 0]


def _inverses(matrices: Tensor) -> Tensor:
    """On a GPU by cuSOLVER: MAGMA, which PyTorch would choose, stops with "misaligned address" on some batches."""
    if not matrices.is_cuda:
        return torch.linalg.inv_ex(matrices).inverse
    usual = torch.backends.cuda.preferred_linalg_library()
    torch.backends.cuda.preferred_linalg_library("cusolver")
    try:
        return torch.linalg.inv_ex(matrices).inverse
    finally:
        torch.backends.cuda.preferred_linalg_library(usual)


def tree_marginals(
    edge_scores: Tensor, root_scores: Tensor, nodes: Tensor, may_root: Tensor | None = None, single_root: bool = False
) -> tuple[Tensor, Tensor]:
    """The probability of each edge, and of each node being a root.

    With `A = exp(edge_scores)`, `w = exp(root_scores)` and `L = diag(column sums of A) - A`, trees with any number of
    roots have `M = (L + diag(w))^-1` and

        P_ij = A_ij (M_jj - M_ji),    Pr_i = w_i M_ii.

    For trees with one root, `M` inverts `L` with its first row replaced by `w`, and

        P_ij = A_ij ([j > 0] M_jj - [i > 0] M_ji),    Pr_i = w_i M_i0.

    Args:
        edge_scores: `[batch, n, n]`.
        root_scores: `[batch, n]`.
        nodes: `[batch, n]`, false for padding. Position 0 must be a node.
        may_root: `[batch, n]`, the nodes that may be roots; by default all.

    Returns:
        `P` as `[batch, n, n]` and `Pr` as `[batch, n]`, in float32 or wider and exactly zero on padding.
    """
    device, dtype = edge_scores.device, torch.promote_types(edge_scores.dtype, torch.float32)
    place = torch.device("cpu") if device.type == "mps" else device  # MPS has no float64; autocast leaves it alone
    edge_scores, root_scores, nodes = edge_scores.to(place).double(), root_scores.to(place).double(), nodes.to(place)
    may_root = nodes if may_root is None else may_root.to(place)
    positions = torch.arange(nodes.shape[1], device=place)
    diagonal = positions[:, None] == positions
    may_link = nodes[:, :, None] & nodes[:, None, :] & ~diagonal

    # Every tree picks one parent for each child, so shifting all of a child's choices changes no probability.
    allowed = torch.cat([may_root[:, None], may_link], dim=1)
    scores = torch.cat([root_scores[:, None], edge_scores], dim=1).masked_fill(~allowed, -1e300)
    weights = (scores - scores.detach().amax(dim=1, keepdim=True)).clamp(min=-SCORE_RANGE).exp() * allowed
    root_weights, edge_weights = weights[:, 0], weights[:, 1:]

    degrees = edge_weights.sum(dim=1) + ~nodes  # padding gets a block of the identity
    if single_root:
        laplacian = torch.where(diagonal, degrees[:, None], -edge_weights)
        inverse = _inverses(torch.cat([root_weights[:, None], laplacian[:, 1:]], dim=1))
        roots = root_weights * inverse[:, :, 0]
        inverse = inverse * (positions > 0)
    else:
        inverse = _inverses(torch.where(diagonal, (degrees + root_weights)[:, None], -edge_weights))
        roots = root_weights * _diagonals(inverse)
    edges = edge_weights * (_diagonals(inverse)[:, None] - inverse.transpose(1, 2))
    return edges.clamp(0, 1).to(dtype).to(device), roots.clamp(0, 1).to(dtype).to(device)


def prune_edges(edges: Tensor, roots: Tensor, aspect: Tensor, order: int) -> Tensor:
    """Zero the edges more than `order` hops from the `[batch, n]` mask `aspect`; order 1 keeps those that touch it.

    Hops are counted along each node's likeliest parent.
    """
    likeliest = (edges == edges.amax(dim=1, keepdim=True)) & (edges > roots[:, None])
    links = likeliest | likeliest.transpose(1, 2)
    near = aspect
    for _ in range(order - 1):
        near = near | (links & near[:, None]).any(dim=2)
    return edges * (near[:, :, None] | near[:, None, :])


def root_refinement_loss(roots: Tensor, aspect: Tensor) -> Tensor:
    """Equation 8 for each tree, `[batch]`: cross-entropy between being a root and being in the aspect."""
    return -torch.where(aspect, roots, 1 - roots).clamp(min=1e-7).log().sum(dim=1)
