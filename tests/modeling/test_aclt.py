import pytest
import torch

from aspect_sentiment.modeling import modeling_aclt
from support.tiny import SENTENCE


def run(model, **kwargs):
    batch = model.processor(SENTENCE, aspects=["pasta", "service"])
    return batch, model(**batch, output_structure=True, **kwargs)


def test_the_pair_encoding_follows_equations_9_and_10(build):
    model = build(encoding="pair")
    batch, output = run(model)
    states = model.encode(batch.input_ids, batch.attention_mask, batch.token_type_ids)[0]
    edges, roots = output.edge_marginals[0, 0], output.root_marginals[0, 0]
    first, stop = batch.aspect_spans[0, 0]
    parents = sum(edges[k, 0] * states[k] for k in range(len(states))) + roots[0] * states[first:stop].mean(dim=0)
    children = sum(edges[0, k] * states[k] for k in range(len(states)))
    expected = model.classifier(torch.tanh(model.tree_encoder.dense(torch.cat([parents, children, states[0]]))))
    torch.testing.assert_close(output.logits[0, 0], expected)


def test_the_loss_mixes_roots_and_labels(build):
    labels = torch.tensor([[2, 0]])
    _, output = run(build(root_loss_weight=0.3), labels=labels)
    expected = 0.3 * output.root_losses.mean() + 0.7 * torch.nn.functional.cross_entropy(output.logits[0], labels[0])
    torch.testing.assert_close(output.loss, expected)


def test_aspects_of_one_encoding_get_trees_rooted_in_themselves(build):
    batch, output = run(build(loud=False))
    assert output.root_marginals[0].argmax(dim=1).tolist() == batch.aspect_spans[0, :, 0].tolist()


def test_a_fixed_root_is_certain(build):
    batch, output = run(build(fixed_root=True))
    expected = torch.nn.functional.one_hot(batch.aspect_spans[..., 0], batch.input_ids.shape[1]).float()
    torch.testing.assert_close(output.root_marginals, expected)


@pytest.mark.parametrize("change", [{"single_root": True}, {"prune_order": 1}])
def test_settings_without_weights_change_the_trees(build, change):
    assert not torch.allclose(run(build(**change))[1].edge_marginals, run(build())[1].edge_marginals, atol=1e-4)


def test_grouping_the_trees_changes_nothing(build, monkeypatch):
    expected = run(build())[1].logits
    monkeypatch.setattr(modeling_aclt, "GROUP_ENTRIES", 1)
    torch.testing.assert_close(run(build())[1].logits, expected)


def test_scaled_edges_are_equation_1_with_a_smaller_matrix(build):
    scaled, plain = build(scale_edges=True, edge_size=16), build(edge_size=16)
    with torch.no_grad():
        plain.tree_inducer.bilinear.weight /= 4
    torch.testing.assert_close(run(scaled)[1].edge_marginals, run(plain)[1].edge_marginals)
