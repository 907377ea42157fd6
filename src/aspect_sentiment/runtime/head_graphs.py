"""Tracing the layers above the encoder into ONNX graphs, so that they are written once and can run without torch.

This uses PyTorch's TorchScript tracer. The exporter that succeeds it takes ten times as long, on a user's first run.
"""

import io
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..modeling.span_pooling import span_mask
from ..modeling.topic_head import phrase_vectors
from .graph_building import RUNTIME_DOMAIN

TRACED_OPSET = 20  # the tracer's last
INVERSE = "aten::linalg_inv_ex"
FREE_AXES = {
    "states": ("batch", "tokens"),
    "attention_mask": ("batch", "tokens"),
    "text_mask": ("batch", "tokens"),
    "opinion_spans": ("batch", "opinions"),
    "positions": ("batch", "positions"),
    "pair_spans": ("batch", "pairs"),
    "rows": ("trees",),
    "spans": ("trees",),
}


class Head(NamedTuple):
    run: Callable[..., Any]
    inputs: tuple[str, ...]


class _Traced(torch.nn.Module):
    """Holds the model's layers, but for the encoder, so that the tracer knows their weights."""

    def __init__(self, model: Any, head: Head) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleList(layer for layer in model.children() if layer is not model.encoder)
        self.head = head

    def named_outputs(self, *inputs: Tensor) -> dict[str, Tensor]:
        outputs = self.head.run(*inputs)
        named = {"output": outputs} if isinstance(outputs, Tensor) else outputs._asdict()
        return {name: output for name, output in named.items() if output is not None}

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.named_outputs(*inputs).values())


def can_trace(config: Any) -> bool:
    """RILGNet's rounds, and the variants of ACLT that only ablations use, stay in PyTorch."""
    if config.model_type != "aclt":
        return False
    return config.tree_encoder == "attention" and not (config.fixed_root or config.single_root or config.prune_order)


def _heads(model: Any) -> dict[str, Head]:
    def label_trees(states: Tensor, text_mask: Tensor, rows: Tensor, spans: Tensor) -> Tensor:
        features, _, _ = model.read_trees(model.forest(states, text_mask), rows, span_mask(spans, states.shape[1]))
        return model.classifier(features)

    heads = {
        "trees": Head(label_trees, ("states", "text_mask", "rows", "spans")),
        "phrases": Head(phrase_vectors, ("states", "attention_mask")),
    }
    if model.config.tagger:
        heads["tags"] = Head(model.tag, ("states",))
    if model.config.opinions:
        heads["opinions"] = Head(model.score_opinions, ("states",))
        heads["links"] = Head(model.link, ("states", "opinion_spans", "positions"))
        heads["pairs"] = Head(model.read_pairs, ("states", "text_mask", "pair_spans"))
    return heads


def _samples(width: int) -> dict[str, Tensor]:
    span = torch.tensor([1, 3])
    return {
        "states": torch.ones(2, 7, width),
        "attention_mask": torch.ones(2, 7, dtype=torch.long),
        "text_mask": torch.ones(2, 7, dtype=torch.bool),
        "opinion_spans": span.repeat(2, 3, 1),
        "positions": span.repeat(2, 2),
        "pair_spans": span.repeat(2, 3, 2, 1),
        "rows": torch.tensor([0, 0, 1]),
        "spans": span.repeat(3, 1),
    }


def _inverse(graph: Any, matrices: Any, check_errors: Any) -> tuple[Any, Any]:
    """ONNX has no matrix inverse, but its runtime does. The second output, of error codes, is not used."""
    inverse = graph.op(f"{RUNTIME_DOMAIN}::Inverse", matrices).setType(matrices.type())
    return inverse, graph.op("Constant", value_t=torch.tensor(0))


def _trace(model: Any, head: Head) -> bytes:
    module, samples, file = _Traced(model, head), _samples(model.width), io.BytesIO()
    inputs = tuple(samples[name] for name in head.inputs)
    torch.onnx.export(
        module.eval(),
        inputs,
        file,  # type: ignore[arg-type]
        input_names=list(head.inputs),
        output_names=list(module.named_outputs(*inputs)),
        dynamic_axes={name: dict(enumerate(FREE_AXES[name])) for name in head.inputs},
        opset_version=TRACED_OPSET,
        dynamo=False,
    )
    return file.getvalue()


@torch.no_grad()
def head_graphs(model: Any) -> dict[str, bytes]:
    """The graph of each head of a model that `can_trace`."""
    with warnings.catch_warnings(action="ignore"):  # that the tracer is deprecated
        torch.onnx.register_custom_op_symbolic(INVERSE, _inverse, TRACED_OPSET)
        try:
            return {name: _trace(model, head) for name, head in _heads(model).items()}
        finally:
            torch.onnx.unregister_custom_op_symbolic(INVERSE, TRACED_OPSET)
