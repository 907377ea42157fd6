"""Turning a graph's products with weights into int8 ones, with a scale for each token.

ONNX Runtime's own quantizer takes one scale for a whole batch. A text's result then depends on the others, and the few
tokens with large values leave the rest little precision.
"""

from typing import Any, NamedTuple

import onnx_ir as ir
import torch
from onnx_ir.passes.common import RemoveUnusedNodesPass

from .graph_building import RUNTIME_DOMAIN, Nodes

WEIGHT_STEPS = 63  # 7 bits: with 8, sums overflow on x86 processors without VNNI
SMALLEST_RANGE = 1e-12
LOWEST_GELU = -0.17
GELU_ZERO = 20  # its values are hardly ever negative, so the positive ones get most of the steps


class Tokens(NamedTuple):
    """Each token's values as bytes, what a step is worth in each token, and the byte that stands for 0."""

    values: ir.Value
    steps: ir.Value
    zero: torch.Tensor


def _quantized_tokens(add: Nodes, states: ir.Value, width: int) -> Tokens:
    producer = states.producer()
    if producer is not None and producer.op_type == "Gelu":
        zero, sizes, least_step = GELU_ZERO, states, -LOWEST_GELU / GELU_ZERO
    else:
        zero, sizes, least_step = 128, add("Abs", states), SMALLEST_RANGE
    largest = add("ReduceMax", sizes, torch.tensor([-1]))
    steps = add("Max", add("Div", largest, torch.tensor(255.0 - zero)), torch.tensor(least_step))
    byte = torch.tensor(zero, dtype=torch.uint8)
    zeros = add("Expand", byte, add("Shape", steps))
    return Tokens(add("QuantizeLinear", states, steps, zeros, axis=-1, block_size=width), steps, byte)


def _product(add: Nodes, tokens: Tokens, weight: torch.Tensor) -> ir.Value:
    steps = weight.abs().amax(dim=0).clamp(min=SMALLEST_RANGE) / WEIGHT_STEPS
    inputs = tokens.values, (weight / steps).round().to(torch.int8), tokens.steps, steps, tokens.zero
    return add("MatMulIntegerToFloat", *inputs, domain=RUNTIME_DOMAIN)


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
    quantized: dict[ir.Value, Tokens] = {}
    for node in products:
        states, weight = node.inputs[0], _stored_matrix(node.inputs[1])
        if weight is None:
            continue
        if states not in quantized:
            quantized[states] = _quantized_tokens(add, states, len(weight))
        ir.convenience.replace_all_uses_with(node.outputs[0], _product(add, quantized[states], weight))
    model.graph.sort()
    RemoveUnusedNodesPass()(model)
