"""Exporting a model's encoder to ONNX."""

import copy
import tempfile
from pathlib import Path
from typing import Any

import torch

from .onnx_encoder import GRAPH_FILE, MISSING_EXTRA, OnnxEncoder, OnnxEncoderConfig

try:
    import onnx
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from onnxruntime.quantization.quant_utils import add_pre_process_metadata

    from .fused_graph import can_fuse, fused_graph
except ImportError as error:
    raise ImportError(MISSING_EXTRA) from error

SAMPLES = [{"text": "The soup was hot, and it came fast.", "aspects": "soup"}, {"text": "Fine tea", "aspects": "tea"}]


class _States(torch.nn.Module):
    def __init__(self, encoder: Any, names: list[str]) -> None:
        super().__init__()
        self.encoder, self.names = encoder, names

    def forward(self, inputs: list[torch.Tensor]) -> torch.Tensor:
        states: torch.Tensor = self.encoder(**dict(zip(self.names, inputs, strict=True))).last_hidden_state
        return states


def _write_graph(model: Any, path: Path) -> None:
    batch = model.processor(SAMPLES)
    names = [name for name in ("input_ids", "attention_mask", "token_type_ids") if name in batch]
    if can_fuse(model.encoder.config):
        onnx.save(fused_graph(model.encoder, names), path)
        return
    shapes = [[dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC) for _ in names]]
    module, inputs = _States(model.encoder, names).eval(), ([batch[name] for name in names],)
    program = torch.onnx.export(module, inputs, input_names=names, dynamic_shapes=shapes, verbose=False)
    assert program is not None
    graph = program.model_proto
    del graph.graph.value_info[:]  # the quantizer transposes weights, and then trips over their recorded shapes
    onnx.save(graph, path)


def _quantize(path: Path) -> None:
    """Weights get 7 bits and a scale for each channel: with 8, sums overflow on x86 processors without VNNI."""
    graph = onnx.load(path)
    add_pre_process_metadata(graph)  # or it advises, on the root logger, a fusion pass that is not needed here
    settings = {
        "per_channel": True,
        "reduce_range": True,
        "extra_options": {"DefaultTensorType": onnx.TensorProto.FLOAT},
    }
    quantize_dynamic(graph, path, ["MatMul", "Attention"], weight_type=QuantType.QInt8, **settings)


def export_onnx(model: Any, folder: Path, int8: bool = False) -> None:
    """Save a checkpoint like `model`'s, whose encoder is an ONNX graph."""
    if isinstance(model.encoder, OnnxEncoder):
        raise ValueError("This model is an ONNX export already. Export the model that it came from.")
    if getattr(model.config, "uses_generator", False):
        raise ValueError("A guided RILGNet cannot be exported. Train one with --guidance false, or pass --no-guidance.")
    config = copy.deepcopy(model.config)
    config.encoder_config = OnnxEncoderConfig(hidden_size=model.width, int8=int8)
    if int8 and config.provenance:
        config.provenance["results"] = []  # they were measured on other weights
    exported = type(model)(config).eval()
    exported.load_state_dict(
        {key: value for key, value in model.state_dict().items() if not key.startswith("encoder.")}
    )
    exported.processor = model.processor
    with tempfile.TemporaryDirectory() as scratch:
        _write_graph(model, Path(scratch, GRAPH_FILE))
        if int8:
            _quantize(Path(scratch, GRAPH_FILE))
        exported.encoder.load_files(scratch)
        exported.save_pretrained(folder)
