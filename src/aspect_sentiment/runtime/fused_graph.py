"""A BERT-style encoder written directly in ONNX Runtime's fused operators.

The runtime's own fusions match patterns in a traced graph, and miss silently when a release of torch or transformers
traces differently. Attention is one operator here. Biases are added by `Sum`: given `Add`, the runtime would put in its
`SkipLayerNormalization` and `BiasGelu`, which are slower than the operators that they replace.
"""

from typing import Any, NamedTuple

import onnx_ir as ir
import torch

from .graph_building import OPSET, RUNTIME_DOMAIN, Nodes


def can_fuse(config: Any) -> bool:
    absolute = getattr(config, "position_embedding_type", "absolute") == "absolute"
    known = config.model_type in ("bert", "mpnet", "roberta", "xlm-roberta")
    return known and absolute and config.hidden_act == "gelu" and not getattr(config, "is_decoder", False)


def _normalise(add: Nodes, norm: Any, states: ir.Value) -> ir.Value:
    return add("LayerNormalization", states, norm.weight, norm.bias, epsilon=norm.eps)


def _look_up(add: Nodes, table: torch.Tensor, ids: ir.Value) -> ir.Value:
    """The table is a large part of a model, so it is kept in half precision where that loses nothing."""
    if table.half().float().equal(table):
        return add("Cast", add("Gather", table.half(), ids), to=ir.DataType.FLOAT)
    return add("Gather", table, ids)


def _embeddings(add: Nodes, layer: Any, ids: ir.Value, types: ir.Value | None) -> ir.Value:
    first_position = getattr(layer, "padding_idx", -1) + 1  # RoBERTa and MPNet count on from their padding id
    length = add("Shape", ids, start=1)
    added = add("Slice", layer.position_embeddings.weight[first_position:], torch.tensor([0]), length)
    if hasattr(layer, "token_type_embeddings"):
        table = layer.token_type_embeddings.weight
        added = add("Add", added, table[0] if types is None else add("Gather", table, types))
    return _normalise(add, layer.LayerNorm, add("Add", _look_up(add, layer.word_embeddings.weight, ids), added))


def _distance_bias(add: Nodes, stack: Any, ids: ir.Value) -> ir.Value:
    """What MPNet adds to the attention scores of every layer, `[1, heads, queries, keys]`."""
    most = stack.config.max_position_embeddings
    table = stack.relative_attention_bias(stack.relative_position_bucket(torch.arange(-most, most))).T[None]
    keys = add("Slice", torch.arange(most), torch.tensor([0]), add("Shape", ids, start=1))
    distances = add("Sub", keys, add("Unsqueeze", keys, torch.tensor([1])))
    return add("Gather", table, add("Add", distances, torch.tensor(most)), axis=2)


def _attention_parts(layer: Any) -> tuple[Any, ...]:
    """The projections to queries, keys, values and output, and the norm after them."""
    if hasattr(layer, "attn"):
        return layer.attn.q, layer.attn.k, layer.attn.v, layer.attn.o, layer.LayerNorm
    return layer.self.query, layer.self.key, layer.self.value, layer.output.dense, layer.output.LayerNorm


class Masks(NamedTuple):
    is_unpadded: ir.Value
    lengths: ir.Value
    distance_bias: ir.Value | None


def _attention(add: Nodes, projected: list[ir.Value], masks: Masks, heads: int) -> ir.Value:
    """The runtime has a quicker kernel for inputs without a mask, so it gets one only where there is padding."""

    def branch(lengths: ir.Value | None) -> ir.Graph:
        graph = ir.Graph([], [], nodes=[], name="unpadded" if lengths is None else "padded")
        inputs = *projected, None, lengths, masks.distance_bias
        attended = Nodes(graph)("MultiHeadAttention", *inputs, num_heads=heads, domain=RUNTIME_DOMAIN)
        attended.name, attended.dtype = f"{graph.name}_{len(add.graph)}", ir.DataType.FLOAT
        graph.outputs.append(attended)
        return graph

    return add("If", masks.is_unpadded, then_branch=branch(None), else_branch=branch(masks.lengths))


def _attend(add: Nodes, layer: Any, states: ir.Value, masks: Masks, heads: int) -> ir.Value:
    """The keys' bias cancels in the softmax, and the values' passes through it, into the bias of the output."""
    query, key, value, output, norm = _attention_parts(layer)
    queries, keys, values = (add("MatMul", states, part.weight.T) for part in (query, key, value))
    attended = _attention(add, [add("Sum", queries, query.bias), keys, values], masks, heads)
    return _normalise(add, norm, add("Sum", add("MatMul", attended, output.weight.T), output(value.bias), states))


def _feed_forward(add: Nodes, layer: Any, states: ir.Value) -> ir.Value:
    widen, narrow = layer.intermediate.dense, layer.output.dense
    wide = add("Gelu", add("Sum", add("MatMul", states, widen.weight.T), widen.bias))
    return _normalise(
        add, layer.output.LayerNorm, add("Sum", add("MatMul", wide, narrow.weight.T), narrow.bias, states)
    )


def fused_graph(encoder: Any, input_names: list[str]) -> ir.Model:
    """The graph of an encoder that `can_fuse`, for inputs that are padded on the right."""
    config = encoder.config
    given = {name: ir.val(name, ir.DataType.INT64, ["batch", "tokens"]) for name in input_names}
    graph = ir.Graph(list(given.values()), [], nodes=[], opset_imports={"": OPSET}, name="encoder")
    add, ids = Nodes(graph), given["input_ids"]
    mask = given["attention_mask"]
    masks = Masks(
        is_unpadded=add("Cast", add("ReduceMin", mask, keepdims=0), to=ir.DataType.BOOL),
        lengths=add("Cast", add("ReduceSum", mask, torch.tensor([1]), keepdims=0), to=ir.DataType.INT32),
        distance_bias=_distance_bias(add, encoder.encoder, ids) if config.model_type == "mpnet" else None,
    )
    states = _embeddings(add, encoder.embeddings, ids, given.get("token_type_ids"))
    for layer in encoder.encoder.layer:
        states = _feed_forward(add, layer, _attend(add, layer.attention, states, masks, config.num_attention_heads))
    states.name, states.dtype = "states", ir.DataType.FLOAT
    states.shape = ir.Shape(["batch", "tokens", config.hidden_size])
    graph.outputs.append(states)
    return ir.Model(graph, ir_version=10)
