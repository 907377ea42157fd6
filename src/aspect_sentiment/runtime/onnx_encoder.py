"""An encoder that runs through ONNX Runtime, in the place of a PyTorch one.

The graph ends at the encoder's states. ONNX has no matrix inverse, and the layers above the encoder are a small share
of the work, so they stay in PyTorch and every feature of the pipeline works unchanged.
"""

from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import cached_file

GRAPH_FILE = "encoder.onnx"
MISSING_EXTRA = "ONNX models need the `onnx` extra. In a clone of aspect-sentiment, run: pip install '.[onnx]'"


class OnnxEncoderConfig(PreTrainedConfig):
    model_type = "aspect-sentiment-onnx"

    hidden_size: int = 768
    int8: bool = False


class OnnxEncoder(PreTrainedModel):
    """Has no PyTorch weights, and so cannot be trained. It runs on the CPU."""

    config_class = OnnxEncoderConfig
    _supports_sdpa = True

    def __init__(self, config: OnnxEncoderConfig) -> None:
        super().__init__(config)
        self.graph_path: Path | None = None
        self.session: Any = None
        self.post_init()

    def load_files(self, source: Any, **hub_arguments: Any) -> None:
        try:
            import onnxruntime
        except ImportError:
            raise ImportError(MISSING_EXTRA) from None

        self.graph_path = Path(str(cached_file(source, GRAPH_FILE, **hub_arguments)))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        # Threads that spin after a run would take the cores from the PyTorch layers that come next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        onnxruntime.disable_telemetry_events()
        try:
            self.session = onnxruntime.InferenceSession(self.graph_path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no other base class
            raise OSError(f"{self.graph_path} is damaged or cut short: {error}") from error

    def save_files(self, folder: Path) -> None:
        assert self.graph_path is not None
        (folder / GRAPH_FILE).write_bytes(self.graph_path.read_bytes())

    def get_input_embeddings(self) -> Any:
        raise ValueError("An ONNX export cannot be trained. Train the model that it was exported from.")

    def forward(self, **inputs: Any) -> BaseModelOutput:
        if inputs.get("output_hidden_states") or inputs.get("output_attentions"):
            raise ValueError("An ONNX export gives neither the encoder's inner states nor its attention.")
        arrays = {entry.name: inputs[entry.name].cpu().numpy() for entry in self.session.get_inputs()}
        states: Any = torch.from_numpy(self.session.run(None, arrays)[0]).to(inputs["input_ids"].device)
        return BaseModelOutput(last_hidden_state=states)
