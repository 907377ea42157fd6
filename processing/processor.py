"""Texts and character spans as the tensors that both models read."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer, BatchEncoding

from .row_builder import RowBuilder
from .rows import Row, filled
from .text_requests import as_aspect_list, parse_request


def pad(rows: Sequence[Sequence[Any]], value: Any, width: int = 1) -> torch.Tensor:
    """Stack ragged rows, filled on the right with `value` to the longest one or to `width`."""
    return torch.tensor(filled(rows, value, width))


class Batch(BatchEncoding):
    """Tensors, and `slots`: `(text number, start, end)` for each row's aspects."""

    slots: list[list[tuple[int, int, int]]]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)


class AspectSentimentProcessor(RowBuilder):
    """Builds the inputs of `AcltForAspectSentiment` and `RilgnetForAspectSentiment`.

    Example:
        >>> batch = model.processor("The pasta was great but the service was slow.", aspects=["pasta", "service"])
        >>> model(**batch).logits.shape
        torch.Size([1, 2, 3])
    """

    @classmethod
    def from_pretrained(cls, name_or_path: Any, **kwargs: Any) -> "AspectSentimentProcessor":
        """Load the processor of a checkpoint. A loaded model has it already, as `model.processor`."""
        config = AutoConfig.from_pretrained(name_or_path, **kwargs)
        return cls(AutoTokenizer.from_pretrained(name_or_path, config=config.encoder_config, **kwargs), config)

    def __call__(self, texts: Any, aspects: Any = None) -> Batch:
        """Tensors for a text, a record or a list of them, with aspects as the pipeline takes them.

        A short text is one row, with its mentions along the aspect axis in the order given. Long texts and the pair
        encoding take several rows, so the result's `slots` says which aspect is where.
        """
        items = [texts] if isinstance(texts, str | Mapping) else list(texts)
        shared = as_aspect_list(aspects)
        requests = [parse_request(item, shared, number) for number, item in enumerate(items)]
        rows, slots = [], []
        tokenized = self.tokenize([request.text for request in requests], [request.question for request in requests])
        for number, tokens in enumerate(tokenized):
            asked = requests[number].aspects or []
            if absent := [aspect.name for aspect in asked if not aspect.mentions]:
                raise ValueError(f"Item {number}: the text does not mention {absent[0]!r}.")
            for row in self.rows(tokens, [span for aspect in asked for span in aspect.mentions], keep_empty=not asked):
                rows.append(row)
                slots.append([(number, *span) for span in row.spans])
        if not rows:
            raise ValueError("There is nothing to encode: every text is blank or lacks the aspects that pairs need.")
        batch = Batch(self.collate(rows))
        batch.slots = slots
        return batch

    def collate(self, rows: Sequence[Row]) -> dict[str, torch.Tensor]:
        """`arrays` as tensors."""
        return {name: torch.from_numpy(array) for name, array in self.arrays(rows).items()}
