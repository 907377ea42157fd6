"""A BERT-style encoder written directly in ONNX Runtime's fused operators.

The runtime's own fusions match patterns in a traced graph, and miss silently when a release of torch or transformers
traces differently. Attention, and bias with GELU, are one operator each here.
"""

from typing import Any

import onnx
import torch
from onnx import TensorProto, helper

from .graph_building import OPSET, RUNTIME_DOMAIN, Graph


def can_fuse(config: Any) -> bool:
    absolute = getattr(config, "position_embedding_type", "absolute") == "absolute"
    known = config.model_type in ("bert", "roberta", "xlm-roberta")
    return known and absolute and config.hidden_act == "gelu" and not getattr(config, "is_decoder", False)


def _embeddings(add: Graph, layer: Any, has_types: bool) -> str:
    first_position = getattr(layer, "padding_idx", -1) + 1  # RoBERTa counts on from its padding id
    length = add("Shape", "input_ids", start=1)
    positions = add("Slice", layer.position_embeddings.weight[first_position:], torch.tensor([0]), length)
    table = layer.token_type_embeddings.weight
    types = add("Gather", table, "token_type_ids") if has_types else table[0]
    summed = add("Add", add("Gather", layer.word_embeddings.weight, "input_ids"), add("Add", positions, types))
    return add("LayerNormalization", summed, layer.LayerNorm.weight, layer.LayerNorm.bias, epsilon=layer.LayerNorm.eps)


def _project_and_normalise(add: Graph, layer: Any, states: str, skipped: str) -> str:
    """With `Add` for `Sum`, the runtime would put in its `SkipLayerNormalization`, which is several times slower."""
    norm, summed = layer.LayerNorm, add("Sum", add("MatMul", states, layer.dense.weight.T), layer.dense.bias, skipped)
    return add("LayerNormalization", summed, norm.weight, norm.bias, epsilon=norm.eps)


def fused_graph(encoder: Any, input_names: list[str]) -> onnx.ModelProto:
    """The graph of an encoder that `can_fuse`, for inputs that are padded on the right."""
    add, config = Graph(), encoder.config
    lengths = add("Cast", add("ReduceSum", "attention_mask", torch.tensor([1]), keepdims=0), to=TensorProto.INT32)
    states = _embeddings(add, encoder.embeddings, "token_type_ids" in input_names)
    for layer in encoder.encoder.layer:
        parts = layer.attention.self.query, layer.attention.self.key, layer.attention.self.value
        projected = [add("MatMul", states, part.weight.T) for part in parts]
        bias, heads = torch.cat([part.bias for part in parts]), config.num_attention_heads
        attended = add("MultiHeadAttention", *projected, bias, lengths, num_heads=heads, domain=RUNTIME_DOMAIN)
        states = _project_and_normalise(add, layer.attention.output, attended, states)
        widen = layer.intermediate.dense
        wide = add("BiasGelu", add("MatMul", states, widen.weight.T), widen.bias, domain=RUNTIME_DOMAIN)
        states = _project_and_normalise(add, layer.output, wide, states)
    add.nodes[-1].output[0] = "states"

    given = [helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]) for name in input_names]
    output = helper.make_tensor_value_info("states", TensorProto.FLOAT, ["batch", "tokens", config.hidden_size])
    graph = helper.make_graph([], "encoder", given, [output])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=8)
    add.write_into(model)
    return model
