"""A model as inference sees it, on the model's own device."""

from contextlib import AbstractContextManager
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor


class TorchNetwork:
    """The `Network` of `pipelines.model_protocol`, in PyTorch."""

    takes_padding = True
    workers = 1  # PyTorch has threads of its own

    def __init__(self, model: Any) -> None:
        self.model, self.device = model, model.device
        self.device_type: str = self.device.type
        self.encode, self.embed, self.tag = model.encode, model.embed, model.tag
        self.score_opinions, self.link, self.read_pairs = model.score_opinions, model.link, model.read_pairs

    def running(self) -> AbstractContextManager[Any]:
        return torch.inference_mode()

    def place(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=self.device_type == "cuda")

    def fetch(self, tensor: Tensor) -> NDArray[Any]:
        return tensor.float().cpu().numpy()

    def label_aspects(self, states: Tensor, input_ids: Tensor, text_mask: Tensor, aspect_spans: Tensor) -> Tensor:
        return self.model.classify(states, input_ids, text_mask, aspect_spans).logits
