"""Examples to the padded tensors of a training batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ..processing.opinion_spans import encode_links, encode_opinions
from ..processing.processor import AspectSentimentProcessor
from ..processing.rows import opinion_spans, pad, pair_spans
from ..processing.tagging import IGNORED
from .features import Example, Labels


@dataclass
class Collator:
    processor: AspectSentimentProcessor

    def __call__(self, examples: Sequence[Example]) -> dict[str, Any]:
        rows = [example.row for example in examples]
        batch: dict[str, Any] = self.processor.collate(rows)
        batch["labels"], batch["soft_labels"] = self._labels([example.labels for example in examples])
        batch["tags"] = pad([example.tags for example in examples], IGNORED)
        if self.processor.config.opinions:
            batch |= {"opinion_spans": opinion_spans(rows), "pair_spans": pair_spans(rows)}
            batch["opinion_targets"] = self._opinions(examples, batch["input_ids"].shape[1])
            if examples[0].held_phrase:
                batch["opinion_targets"] |= self._topics(examples, batch["pair_spans"].shape[1])
        return batch

    def _labels(self, rows: Sequence[Labels]) -> tuple[Tensor, Tensor]:
        no_label = [0.0] * len(self.processor.config.labels)
        return pad([row.ids for row in rows], IGNORED), pad([row.soft for row in rows], no_label)

    def _opinions(self, examples: Sequence[Example], length: int) -> dict[str, Tensor]:
        labels, soft_labels = self._labels([example.pair_labels for example in examples])
        return {
            "opinion_tags": torch.stack(
                [encode_opinions(each.row, each.has_all_opinions, length) for each in examples]
            ),
            "links": pad([encode_links(each.row, each.links, length) for each in examples], [IGNORED] * length),
            "pair_labels": labels,
            "soft_pair_labels": soft_labels,
        }

    def _topics(self, examples: Sequence[Example], pairs: int) -> dict[str, Tensor]:
        phrases, anchors = zip(*(example.held_phrase for example in examples if example.held_phrase), strict=True)

        def stacked(rows: Sequence[list[Tensor]], count: int) -> Tensor:
            return torch.stack([torch.stack(row + [torch.zeros_like(anchors[0])] * (count - len(row))) for row in rows])

        names = [example.topic_names for example in examples]
        return {
            "topic_names": stacked(names, max(1, *map(len, names))),
            "topic_labels": pad([example.topic_labels for example in examples], IGNORED, pairs),
            "pair_anchors": stacked([example.pair_anchors for example in examples], pairs),
            "phrase_ids": pad(phrases, self.processor.tokenizer.pad_token_id or 0),
            "phrase_mask": pad([[1] * len(phrase) for phrase in phrases], 0),
            "phrase_anchors": torch.stack(anchors)[:, None],
        }
