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
WEIGHTS_FILE = f"{GRAPH_FILE}.data"
MISSING_EXTRA = "ONNX models need the `onnx` extra. In a clone of aspect-sentiment, run: pip install '.[onnx]'"


class OnnxEncoderConfig(PreTrainedConfig):
    model_type = "aspect-sentiment-onnx"

    hidden_size: int = 768
    int8: bool = False
    token_scales: bool = False  # whether int8 activations have a scale for each token, and not one for a batch
    external_weights: bool = False  # whether they are in a file of their own


class OnnxEncoder(PreTrainedModel):
    """Has no PyTorch weights, and so cannot be trained. It runs on the CPU.

    It keeps the content of its files, so it can be saved or sent to another machine whatever becomes of their folder.
    """

    like_heads: torch.Tensor  # empty: it follows the dtype and the device that the model is given

    config_class = OnnxEncoderConfig
    _supports_sdpa = True

    def __init__(self, config: OnnxEncoderConfig) -> None:
        super().__init__(config)
        self.files: dict[str, bytes] = {}
        self.session: Any = None
        self.register_buffer("like_heads", torch.empty(0), persistent=False)
        self.post_init()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"session": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self.files:
            self._start_session("a copied model")

    def load_files(self, source: Any, **hub_arguments: Any) -> None:
        names = [GRAPH_FILE, WEIGHTS_FILE] if self.config.external_weights else [GRAPH_FILE]
        self.files = {name: Path(str(cached_file(source, name, **hub_arguments))).read_bytes() for name in names}
        self._start_session(source)

    def _start_session(self, source: Any) -> None:
        try:
            import onnxruntime
        except ImportError:
            raise ImportError(MISSING_EXTRA) from None

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        # Threads that spin after a run would take the cores from the PyTorch layers that come next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if (weights := self.files.get(WEIGHTS_FILE)) is not None:
            options.add_external_initializers_from_files_in_memory([WEIGHTS_FILE], [weights], [len(weights)])
        onnxruntime.disable_telemetry_events()
        try:
            self.session = onnxruntime.InferenceSession(self.files[GRAPH_FILE], options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no other base class
            raise OSError(f"The ONNX encoder of {source} is damaged or cut short: {error}") from error

    def save_files(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).write_bytes(content)

    def get_input_embeddings(self) -> Any:
        raise ValueError("An ONNX export cannot be trained. Train the model that it was exported from.")

    def forward(self, **inputs: Any) -> BaseModelOutput:
        if inputs.get("output_hidden_states") or inputs.get("output_attentions"):
            raise ValueError("An ONNX export gives neither the encoder's inner states nor its attention.")
        run = self._run_by_length if self.config.token_scales else self._run
        states: Any = run({entry.name: inputs[entry.name].cpu() for entry in self.session.get_inputs()})
        return BaseModelOutput(last_hidden_state=states.to(self.like_heads))

    def _run(self, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        return torch.from_numpy(self.session.run(None, {name: tensor.numpy() for name, tensor in inputs.items()})[0])

    def _run_by_length(self, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        """Without padding, which may change the last bit of a sum. Rounding to int8 would make much more of that."""
        lengths = inputs["attention_mask"].sum(dim=1)
        states = torch.zeros(*inputs["attention_mask"].shape, self.config.hidden_size)
        for length in lengths.unique().tolist():
            rows = lengths == length
            states[rows, :length] = self._run({name: tensor[rows, :length] for name, tensor in inputs.items()})
        return states
