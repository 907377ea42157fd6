"""Writing the nodes of an ONNX graph as nested calls, on ONNX's IR."""

from typing import Any

import onnx_ir as ir
import torch

RUNTIME_DOMAIN = "com.microsoft"
OPSET = 21


class Nodes:
    """Each call appends a node to `graph`, and returns its output. A tensor among the inputs becomes a weight."""

    def __init__(self, graph: ir.Graph, prefix: str = "") -> None:
        self.graph, self.prefix, self.tape = graph, prefix, ir.tape.Tape(graph)
        graph.opset_imports[RUNTIME_DOMAIN] = 1

    def _value(self, given: ir.Value | torch.Tensor | None) -> ir.Value | None:
        if given is None or isinstance(given, ir.Value):
            return given
        name = f"{self.prefix}weight_{len(self.graph.initializers)}"
        return self.tape.initializer(ir.tensor(given.detach().numpy(), name=name))

    def __call__(
        self, operator: str, *inputs: ir.Value | torch.Tensor | None, domain: str = "", **attributes: Any
    ) -> ir.Value:
        return self.tape.op(operator, list(map(self._value, inputs)), attributes, domain=domain)
