"""Exporting a model's encoder to ONNX."""

import copy
import tempfile
from pathlib import Path
from typing import Any

import torch

from .onnx_encoder import GRAPH_FILE, MISSING_EXTRA, WEIGHTS_FILE, OnnxEncoder, OnnxEncoderConfig

try:
    import onnx
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from onnxruntime.quantization.quant_utils import add_pre_process_metadata

    from .fused_graph import can_fuse, fused_graph
except ImportError as error:
    raise ImportError(MISSING_EXTRA) from error

MAX_INLINE_BYTES = 1_900_000_000  # of weights in the graph's own file, which cannot reach 2 GiB
SAMPLES = [{"text": "The soup was hot, and it came fast.", "aspects": "soup"}, {"text": "Fine tea", "aspects": "tea"}]


class _States(torch.nn.Module):
    def __init__(self, encoder: Any, names: list[str]) -> None:
        super().__init__()
        self.encoder, self.names = encoder, names

    def forward(self, inputs: list[torch.Tensor]) -> torch.Tensor:
        states: torch.Tensor = self.encoder(**dict(zip(self.names, inputs, strict=True))).last_hidden_state
        return states


def _graph(model: Any) -> onnx.ModelProto:
    batch = model.processor(SAMPLES)
    names = [name for name in ("input_ids", "attention_mask", "token_type_ids") if name in batch]
    if can_fuse(model.encoder.config):
        return fused_graph(model.encoder, names)
    shapes = [[dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC) for _ in names]]
    module, inputs = _States(model.encoder, names).eval(), ([batch[name] for name in names],)
    program = torch.onnx.export(module, inputs, input_names=names, dynamic_shapes=shapes, verbose=False)
    assert program is not None
    graph = program.model_proto
    del graph.graph.value_info[:]  # the quantizer transposes weights, and then trips over their recorded shapes
    return graph


def _write_graph(model: Any, folder: Path, external: bool) -> None:
    graph = _graph(model)
    add_pre_process_metadata(graph)  # or the quantizer advises, on the root logger, a fusion pass that is not needed
    folder.mkdir()
    onnx.save(graph, folder / GRAPH_FILE, save_as_external_data=external, location=WEIGHTS_FILE)


def _quantize(source: Path, target: Path, external: bool) -> None:
    """Weights get 7 bits and a scale for each channel: with 8, sums overflow on x86 processors without VNNI."""
    target.mkdir()
    quantize_dynamic(
        source / GRAPH_FILE,
        target / GRAPH_FILE,
        ["MatMul", "Attention"],
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,
        use_external_data_format=external,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )


def export_onnx(model: Any, folder: Path, int8: bool = False) -> None:
    """Save a checkpoint like `model`'s, whose encoder is an ONNX graph."""
    if isinstance(model.encoder, OnnxEncoder):
        raise ValueError("This model is an ONNX export already. Export the model that it came from.")
    if getattr(model.config, "uses_generator", False):
        raise ValueError("A guided RILGNet cannot be exported. Train one with --guidance false, or pass --no-guidance.")
    if model.dtype != torch.float32 or model.device.type != "cpu":
        model = copy.deepcopy(model).to("cpu", torch.float32)
    external = sum(weight.nbytes for weight in model.encoder.state_dict().values()) > MAX_INLINE_BYTES
    config = copy.deepcopy(model.config)
    config.encoder_config = OnnxEncoderConfig(hidden_size=model.width, int8=int8, external_weights=external)
    if int8 and config.provenance:
        config.provenance["results"] = []  # they were measured on other weights
    exported = type(model)(config).eval()
    exported.load_state_dict(
        {key: value for key, value in model.state_dict().items() if not key.startswith("encoder.")}
    )
    exported.processor = model.processor
    with tempfile.TemporaryDirectory() as scratch:
        plain, quantized = Path(scratch, "float32"), Path(scratch, "int8")
        _write_graph(model, plain, external)
        if int8:
            _quantize(plain, quantized, external)
        exported.encoder.load_files(quantized if int8 else plain)
    exported.save_pretrained(folder)
