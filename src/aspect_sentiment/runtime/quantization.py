"""Turning a graph's products with weights into int8 ones, with a scale for each token.

ONNX Runtime's own quantizer takes one scale for a whole batch. A text's result then depends on the others, and the few
tokens with large values leave the rest little precision.
"""

import torch
from onnx import ModelProto, numpy_helper

from .graph_building import RUNTIME_DOMAIN, Graph

WEIGHT_STEPS = 63  # 7 bits: with 8, sums overflow on x86 processors without VNNI
TOKEN_STEP, TOKEN_ZERO = torch.tensor(1 / 127), torch.tensor(128, dtype=torch.uint8)
SMALLEST_RANGE = 1e-12


def _quantized_tokens(add: Graph, states: str) -> tuple[str, str]:
    """Each token's values as bytes, and their range."""
    largest = add("ReduceMax", add("Abs", states), torch.tensor([-1]))
    ranges = add("Max", largest, torch.tensor(SMALLEST_RANGE))
    return add("QuantizeLinear", add("Div", states, ranges), TOKEN_STEP, TOKEN_ZERO), ranges


def _product(add: Graph, tokens: str, ranges: str, weight: torch.Tensor) -> str:
    steps = weight.abs().amax(dim=0).clamp(min=SMALLEST_RANGE) / WEIGHT_STEPS
    inputs = tokens, (weight / steps).round().to(torch.int8), TOKEN_STEP, steps, TOKEN_ZERO
    return add("Mul", add("MatMulIntegerToFloat", *inputs, domain=RUNTIME_DOMAIN), ranges)


def quantize(model: ModelProto) -> None:
    """Replace each `MatMul` by a stored matrix, or by the transpose of one."""
    graph, add = model.graph, Graph("int8_")
    matrices = {each.name: (each, False) for each in graph.initializer if len(each.dims) == 2}
    quantized: dict[str, tuple[str, str]] = {}
    for node in graph.node:
        if node.op_type == "Transpose" and node.input[0] in matrices:
            stored, is_transposed = matrices[node.input[0]]
            matrices[node.output[0]] = stored, not is_transposed
        if node.op_type != "MatMul" or node.input[1] not in matrices:
            add.nodes.append(node)
            continue
        states, (stored, is_transposed) = node.input[0], matrices[node.input[1]]
        if states not in quantized:
            quantized[states] = _quantized_tokens(add, states)
        weight = torch.tensor(numpy_helper.to_array(stored))
        _product(add, *quantized[states], weight.T if is_transposed else weight)
        add.nodes[-1].output[0] = node.output[0]
    add.write_into(model)
