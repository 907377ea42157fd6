"""Turning a graph's products with weights into int8 ones, with a scale for each token.

ONNX Runtime's own quantizer takes one scale for a whole batch. A text's result then depends on the others, and the few
tokens with large values leave the rest little precision.
"""

from typing import Any

import torch
from onnxscript import ir, optimizer

from .graph_building import RUNTIME_DOMAIN, Nodes

WEIGHT_STEPS = 63  # 7 bits: with 8, sums overflow on x86 processors without VNNI
TOKEN_STEP, TOKEN_ZERO = torch.tensor(1 / 127), torch.tensor(128, dtype=torch.uint8)
SMALLEST_RANGE = 1e-12


def _quantized_tokens(add: Nodes, states: ir.Value) -> tuple[ir.Value, ir.Value]:
    """Each token's values as bytes, and their range."""
    largest = add("ReduceMax", add("Abs", states), torch.tensor([-1]))
    ranges = add("Max", largest, torch.tensor(SMALLEST_RANGE))
    return add("QuantizeLinear", add("Div", states, ranges), TOKEN_STEP, TOKEN_ZERO), ranges


def _product(add: Nodes, tokens: ir.Value, ranges: ir.Value, weight: torch.Tensor) -> ir.Value:
    steps = weight.abs().amax(dim=0).clamp(min=SMALLEST_RANGE) / WEIGHT_STEPS
    inputs = tokens, (weight / steps).round().to(torch.int8), TOKEN_STEP, steps, TOKEN_ZERO
    return add("Mul", add("MatMulIntegerToFloat", *inputs, domain=RUNTIME_DOMAIN), ranges)


def _stored_matrix(value: ir.Value) -> torch.Tensor | None:
    """The matrix that `value` is, if it is a stored one or the transpose of one."""
    if value.const_value is not None:
        return torch.tensor(value.const_value.numpy()) if len(value.const_value.shape) == 2 else None
    node: Any = value.producer()
    matrix = _stored_matrix(node.inputs[0]) if node is not None and node.op_type == "Transpose" else None
    return None if matrix is None else matrix.T


def quantize(model: ir.Model) -> None:
    """Replace each `MatMul` by a stored matrix."""
    add = Nodes(model.graph, "int8_")
    products: list[Any] = [node for node in model.graph if node.op_type == "MatMul"]
    quantized: dict[ir.Value, tuple[ir.Value, ir.Value]] = {}
    for node in products:
        states, weight = node.inputs[0], _stored_matrix(node.inputs[1])
        if weight is None:
            continue
        if states not in quantized:
            quantized[states] = _quantized_tokens(add, states)
        ir.convenience.replace_all_uses_with(node.outputs[0], _product(add, *quantized[states], weight))
    model.graph.sort()
    optimizer.remove_unused_nodes(model)
