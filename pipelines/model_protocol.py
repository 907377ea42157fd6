"""What inference needs of a model. Protocols, because a remote pipeline may wrap an installed model's class."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

from numpy.typing import NDArray

from ..processing.row_builder import RowBuilder

Placed = Any  # an array of the network's own kind, where it computes


class Network(Protocol):
    """A model's layers, in PyTorch or in ONNX Runtime. The callables are those of `AspectSentimentModel`."""

    device_type: str
    takes_padding: bool  # otherwise it is quickest on rows of one length
    workers: int  # how many batches it is worth running at once, each on a thread

    encode: Callable[..., Placed]
    embed: Callable[..., Placed]
    tag: Callable[..., Placed]
    score_opinions: Callable[..., Placed]
    link: Callable[..., Placed]
    read_pairs: Callable[..., tuple[Placed, Placed | None, Placed | None]]
    label_aspects: Callable[..., Placed]  # the logits of `classify`

    def running(self) -> AbstractContextManager[Any]: ...

    def place(self, array: NDArray[Any]) -> Placed: ...

    def fetch(self, placed: Placed) -> NDArray[Any]:
        """As float32. This waits for a GPU."""


class SentimentModel(Protocol):
    config: Any
    processor: RowBuilder

    def network(self) -> Network: ...
