"""Writing an ONNX graph as nested calls."""

import copy
from typing import Any

import onnx
import torch
from onnx import helper, numpy_helper

RUNTIME_DOMAIN = "com.microsoft"
OPSET = 18


class Graph:
    """Each call adds a node, and returns the name of its output. Its names begin with `prefix`."""

    def __init__(self, prefix: str = "") -> None:
        self.prefix = prefix
        self.nodes: list[onnx.NodeProto] = []
        self.weights: dict[str, torch.Tensor] = {}

    def _name(self, value: str | torch.Tensor) -> str:
        if isinstance(value, str):
            return value
        name = f"{self.prefix}weight_{len(self.weights)}"
        self.weights[name] = value.detach()
        return name

    def __call__(self, operator: str, *inputs: str | torch.Tensor, **attributes: Any) -> str:
        output = f"{self.prefix}{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, list(map(self._name, inputs)), [output], output, **attributes))
        return output

    def write_into(self, model: onnx.ModelProto) -> None:
        """Make these the model's nodes, and drop the nodes and weights that its output then does not need."""
        graph, nodes = model.graph, list[onnx.NodeProto]()
        needed = {output.name for output in graph.output}
        for node in reversed(self.nodes):
            if needed.intersection(node.output):
                nodes.append(copy.deepcopy(node))
                needed.update(node.input)
        del graph.node[:]
        graph.node.extend(reversed(nodes))
        for index in reversed(range(len(graph.initializer))):
            if graph.initializer[index].name not in needed:
                del graph.initializer[index]
        for name, weight in self.weights.items():  # one by one, because each helper copies all that it is given
            graph.initializer.add().CopyFrom(numpy_helper.from_array(weight.numpy(), name))
        if all(entry.domain != RUNTIME_DOMAIN for entry in model.opset_import):
            model.opset_import.append(helper.make_opsetid(RUNTIME_DOMAIN, 1))
