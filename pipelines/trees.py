"""Decoding one tree from edge marginals."""

from torch import Tensor

CANDIDATE_HEADS = 6


def decode_tree(edges: Tensor, roots: Tensor) -> list[int | None]:
    """The head of each node, or `None` for the root, by Chu-Liu-Edmonds over `edges[head, child]`.

    As in the ACLT paper, the root is the node with the highest root marginal. A child chooses between that root and
    its likeliest few heads, which keeps a full window's decoding short.
    """
    import networkx  # comes with torch; slow to import

    size = len(roots)
    if size == 0:
        return []
    root = int(roots.argmax())
    likeliest = edges.topk(min(CANDIDATE_HEADS + 1, size), dim=0).indices.T.tolist()
    weights = edges.tolist()
    graph = networkx.DiGraph()
    # Every spanning tree has as many edges, so adding a constant changes no choice, and makes spanning pay.
    graph.add_weighted_edges_from(
        (head, child, size + weights[head][child])
        for child in range(size)
        for head in {root, *likeliest[child]}
        if child not in (head, root)
    )
    heads = {child: head for head, child in networkx.maximum_branching(graph).edges}
    return [heads.get(child) for child in range(size)]
