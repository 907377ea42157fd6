"""An encoder that runs through ONNX Runtime, in the place of a PyTorch one.

The graph ends at the encoder's states, so every feature of the pipeline works unchanged on the layers above it. An int8
export may also have graphs of those layers, which inference then prefers.
"""

from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import cached_file

from .graph_network import EncoderGraph, GraphNetwork, file_names

ENCODER_INPUTS = ("input_ids", "attention_mask", "token_type_ids")


class OnnxEncoderConfig(PreTrainedConfig):
    model_type = "aspect-sentiment-onnx"

    hidden_size: int = 768
    int8: bool = False
    token_scales: bool = False  # whether int8 activations have a scale for each token, and not one for a batch
    external_weights: bool = False  # whether they are in a file of their own
    heads: list[str] | None = None  # the layers above the encoder that have graphs too
    source_digest: str | None = None  # of the weights that it was made from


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
        self.graph: Any = None
        self.network: GraphNetwork | None = None
        self.register_buffer("like_heads", torch.empty(0), persistent=False)
        self.post_init()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"graph": None, "network": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self.files:
            self._start("a copied model")

    def load_files(self, source: Any, **hub_arguments: Any) -> None:
        names = file_names(self.config)
        self.files = {name: Path(str(cached_file(source, name, **hub_arguments))).read_bytes() for name in names}
        self._start(source)

    def _start(self, source: Any) -> None:
        self.graph = EncoderGraph(self.files, self.config, source)
        if self.config.heads:
            self.network = GraphNetwork(self.graph, self.files, source)

    def save_files(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).write_bytes(content)

    def get_input_embeddings(self) -> Any:
        raise ValueError("An ONNX export cannot be trained. Train the model that it was exported from.")

    def forward(self, **inputs: Any) -> BaseModelOutput:
        if inputs.get("output_hidden_states") or inputs.get("output_attentions"):
            raise ValueError("An ONNX export gives neither the encoder's inner states nor its attention.")
        arrays = {name: inputs[name].cpu().numpy() for name in ENCODER_INPUTS if inputs.get(name) is not None}
        states: Any = torch.from_numpy(self.graph(**arrays))
        return BaseModelOutput(last_hidden_state=states.to(self.like_heads))
