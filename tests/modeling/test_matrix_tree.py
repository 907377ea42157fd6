import itertools

import pytest
import torch

from aspect_sentiment.modeling.matrix_tree import prune_edges, root_refinement_loss, tree_marginals


def scores(batch, size, deviation=1.0):
    generator = torch.Generator().manual_seed(size)
    values = deviation * torch.randn(batch, size + 1, size, generator=generator, dtype=torch.float64)
    return values[:, 1:], values[:, 0], torch.ones(batch, size, dtype=torch.bool)


def reaches_root(heads, node):
    for _ in heads:
        node = heads[node]
        if node < 0:
            return True
    return False


def enumerate_trees(edge_scores, root_scores, single_root, only_root=None):
    size = len(root_scores)
    table = torch.cat([edge_scores, root_scores[None]])  # head -1 is the root
    mass, total = torch.zeros_like(table), 0
    for heads in itertools.product(range(-1, size), repeat=size):
        roots = [node for node in range(size) if heads[node] < 0]
        if (single_root and len(roots) != 1) or (only_root is not None and roots != [only_root]):
            continue
        if all(reaches_root(heads, node) for node in range(size)):
            weight = table[list(heads), range(size)].sum().exp()
            mass[list(heads), range(size)] += weight
            total += weight
    return mass[:-1] / total, mass[-1] / total


@pytest.mark.parametrize("single_root", [False, True])
@pytest.mark.parametrize(("size", "only_root"), [(1, None), (2, None), (5, None), (4, 2)])
def test_marginals_equal_enumeration(size, only_root, single_root):
    edges, roots, nodes = scores(1, size, 2.0)
    may_root = None if only_root is None else (torch.arange(size) == only_root)[None]
    actual = [marginal[0] for marginal in tree_marginals(edges, roots, nodes, may_root, single_root)]
    expected = list(enumerate_trees(edges[0], roots[0], single_root, only_root))
    torch.testing.assert_close(actual, expected, atol=1e-12, rtol=0)


@pytest.mark.parametrize("single_root", [False, True])
def test_gradients_equal_finite_differences(single_root):
    edges, roots, nodes = scores(2, 4)
    nodes[1, 3] = False
    inputs = edges.clone().requires_grad_(), roots.clone().requires_grad_()
    assert torch.autograd.gradcheck(lambda e, r: tree_marginals(e, r, nodes, single_root=single_root), inputs)


@pytest.mark.parametrize("single_root", [False, True])
def test_padding_is_inert_whatever_it_holds(single_root):
    edges, roots, nodes = scores(1, 7)
    expected_edges, expected_roots = tree_marginals(edges[:, :4, :4], roots[:, :4], nodes[:, :4], None, single_root)
    nodes[:, 4:], edges[:, 4:], edges[:, :, 4:], roots[:, 4:] = False, torch.nan, torch.inf, 1e30
    actual_edges, actual_roots = tree_marginals(edges, roots, nodes, None, single_root)
    torch.testing.assert_close(actual_edges[:, :4, :4], expected_edges)
    torch.testing.assert_close(actual_roots[:, :4], expected_roots)
    assert not (actual_edges[:, 4:].any() or actual_edges[:, :, 4:].any() or actual_roots[:, 4:].any())


@pytest.mark.parametrize("single_root", [False, True])
@pytest.mark.parametrize("deviation", [10, 20, 1e4])
def test_extreme_scores_give_probabilities_and_finite_gradients(deviation, single_root):
    edges, roots, nodes = scores(100, 60, deviation)
    edges = edges.float().requires_grad_()
    with torch.autocast("cpu", torch.bfloat16):
        edge_marginals, root_marginals = tree_marginals(edges, roots.float(), nodes, single_root=single_root)
    torch.testing.assert_close(edge_marginals.sum(dim=1) + root_marginals, torch.ones(100, 60), atol=1e-4, rtol=0)
    (edge_marginals.square().sum() + root_refinement_loss(root_marginals, nodes.cumsum(1) < 3).sum()).backward()
    assert edges.grad.isfinite().all()


@pytest.mark.parametrize(("order", "kept"), [(1, [1, 2]), (2, [0, 1, 2, 3])])
def test_pruning_keeps_edges_near_the_aspect(order, kept):
    chain = torch.diag(torch.ones(5), 1)[None]
    pruned = prune_edges(chain, torch.eye(6)[:1], torch.eye(6, dtype=torch.bool)[2:3], order)
    assert pruned[0].nonzero().tolist() == [[head, head + 1] for head in kept]


def test_root_loss_is_binary_cross_entropy():
    roots, aspect = torch.tensor([[0.2, 0.7, 0.0]]), torch.tensor([[False, True, False]])
    expected = torch.nn.functional.binary_cross_entropy(roots, aspect.float(), reduction="sum")
    torch.testing.assert_close(root_refinement_loss(roots, aspect)[0], expected)
