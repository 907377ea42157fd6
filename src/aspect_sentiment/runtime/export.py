"""Exporting a model's encoder to ONNX."""

import copy
import logging
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import onnx_ir as ir
import torch

from ..modeling.digests import weights_digest
from ..ready.cache import cached_folder
from .fused_graph import can_fuse, fused_graph
from .graph_building import OPSET
from .graph_network import GRAPH_FILE, WEIGHTS_FILE, head_file
from .head_graphs import can_trace, head_graphs
from .light_model import code_version
from .onnx_encoder import ENCODER_INPUTS, OnnxEncoder, OnnxEncoderConfig
from .quantization import quantize

logger = logging.getLogger(__name__)

MAX_INLINE_BYTES = 1_900_000_000  # of weights in the graph's own file, which cannot reach 2 GiB
SAMPLES = [{"text": "The soup was hot, and it came fast.", "aspects": "soup"}, {"text": "Fine tea", "aspects": "tea"}]


class _States(torch.nn.Module):
    def __init__(self, encoder: Any, names: list[str]) -> None:
        super().__init__()
        self.encoder, self.names = encoder, names

    def forward(self, inputs: list[torch.Tensor]) -> torch.Tensor:
        states: torch.Tensor = self.encoder(**dict(zip(self.names, inputs, strict=True))).last_hidden_state
        return states


def _graph(model: Any) -> ir.Model:
    batch = model.processor(SAMPLES)
    names = [name for name in ENCODER_INPUTS if name in batch]
    if can_fuse(model.encoder.config):
        return fused_graph(model.encoder, names)
    shapes = [[dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC) for _ in names]]
    module, inputs = _States(model.encoder, names).eval(), ([batch[name] for name in names],)
    program = torch.onnx.export(
        module, inputs, input_names=names, dynamic_shapes=shapes, opset_version=OPSET, verbose=False
    )
    assert program is not None
    return program.model


def _heads(model: Any) -> dict[str, bytes]:
    """Without graphs the heads run in PyTorch, to the same results. So losing the tracer stops nothing."""
    try:
        return head_graphs(model) if can_trace(model.config) else {}
    except (AttributeError, RuntimeError, TypeError) as error:
        logger.warning("The heads stay in PyTorch, which is slower, as this release cannot trace them: %.200s", error)
        return {}


def export_onnx(model: Any, folder: Path, int8: bool = False, overwrite: bool = False) -> None:
    """Save a checkpoint like `model`'s, whose encoder is an ONNX graph."""
    if isinstance(model.encoder, OnnxEncoder):
        raise ValueError("This model is an ONNX export already. Export the model that it came from.")
    if getattr(model.config, "uses_generator", False):
        raise ValueError("A guided RILGNet cannot be exported. Train with --guidance false, or `export --no-guidance`.")
    if model.dtype != torch.float32 or model.device.type != "cpu":
        model = copy.deepcopy(model).to("cpu", torch.float32)
    external = sum(weight.nbytes for weight in model.encoder.state_dict().values()) > MAX_INLINE_BYTES
    heads = _heads(model) if int8 else {}
    config = copy.deepcopy(model.config)
    config.encoder_config = OnnxEncoderConfig(
        hidden_size=model.width,
        int8=int8,
        token_scales=int8,
        external_weights=external,
        heads=list(heads),
        source_digest=weights_digest(model),
    )
    if int8 and config.provenance:
        config.provenance["results"] = []  # they were measured on other weights
    exported = type(model)(config).eval()
    exported.load_state_dict(
        {key: value for key, value in model.state_dict().items() if not key.startswith("encoder.")}
    )
    exported.processor = model.processor
    graph = _graph(model)
    if int8:
        quantize(graph)
    with tempfile.TemporaryDirectory() as scratch:
        ir.save(graph, Path(scratch, GRAPH_FILE), external_data=WEIGHTS_FILE if external else None)
        for name, content in heads.items():
            Path(scratch, head_file(name)).write_bytes(content)
        exported.encoder.load_files(scratch)
    exported.save_pretrained(folder, overwrite=overwrite)


def fast_export(model: Any) -> Path:
    """The folder of the model's int8 export, which is made once for each model."""
    if isinstance(model.encoder, OnnxEncoder):
        raise ValueError("--fast exports a model, and this one is an ONNX export already. Use it without --fast.")
    texts = code_version(), model.config.to_json_string(), model.processor.tokenizer.backend_tokenizer.to_str()
    content = map(str.encode, (*texts, weights_digest(model)))
    return cached_folder("int8", content, partial(export_onnx, model, int8=True))
