"""Examples to the padded tensors of a training batch."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..pipelines.topic_rules import OVERALL
from ..processing.opinion_spans import encode_links, encode_opinions
from ..processing.processor import AspectSentimentProcessor, pad
from ..processing.rows import opinion_spans, pair_spans
from ..processing.tagging import IGNORED
from .features import Example, Labels
from .topic_draws import Offer, draw_topics

SHORT_PHRASE_TOKENS = 8  # names are embedded apart from descriptions, which would pad them


def _has_topics(offer: Offer, marked: set[str]) -> list[bool]:
    return [not marked.isdisjoint(names) for names in offer.values()]


@dataclass
class Collator:
    processor: AspectSentimentProcessor

    def __call__(self, examples: Sequence[Example]) -> dict[str, Any]:
        config = self.processor.config
        batch: dict[str, Any] = self.processor.collate([example.row for example in examples])
        batch["labels"], soft_labels = self._labels([example.labels for example in examples])
        targets = {"soft_labels": soft_labels, "tags": pad([example.tags for example in examples], IGNORED)}
        if config.opinions:
            targets |= self._opinions(examples, batch["input_ids"].shape[1])
        if config.topics:
            targets |= self._topics(examples, targets["pair_spans"].shape[1])
        return batch | {"targets": targets}

    def _labels(self, rows: Sequence[Labels]) -> tuple[Tensor, Tensor]:
        no_label = [0.0] * len(self.processor.config.labels)
        return pad([row.ids for row in rows], IGNORED), pad([row.soft for row in rows], no_label)

    def _opinions(self, examples: Sequence[Example], length: int) -> dict[str, Tensor]:
        rows = [example.row for example in examples]
        labels, soft_labels = self._labels([example.pair_labels for example in examples])
        tags = [encode_opinions(example.row, example.has_all_opinions, length) for example in examples]
        return {
            "opinion_tags": torch.stack(list(map(torch.from_numpy, tags))),
            "opinion_spans": torch.from_numpy(opinion_spans(rows)),
            "links": pad([encode_links(each.row, each.links, length) for each in examples], [IGNORED] * length),
            "pair_spans": torch.from_numpy(pair_spans(rows)),
            "pair_labels": labels,
            "soft_pair_labels": soft_labels,
            "requests": pad([example.requests for example in examples], IGNORED),
        }

    def _topics(self, examples: Sequence[Example], pairs: int) -> dict[str, Any]:
        """The topics that this batch offers each text, which of them the text and its pairs have, and how near."""
        # The batch alone decides the draw, so a resumed run repeats it.
        rng = random.Random(repr([example.row.input_ids for example in examples]))
        offers = draw_topics([example.topics for example in examples], rng)
        taught = [example.cosines.phrases for example in examples if example.cosines]
        phrases = list(dict.fromkeys(chain([OVERALL], *offers, *taught)))
        tokens = dict(zip(phrases, (row.input_ids for row in self.processor.phrase_rows(phrases)), strict=True))
        phrases.sort(key=lambda phrase: len(tokens[phrase]))
        column = {phrase: index for index, phrase in enumerate(phrases)}

        offered = np.zeros((len(examples), len(phrases)), dtype=bool)
        offered[:, column[OVERALL]] = True
        of_texts = np.full((len(examples), 1, len(phrases)), IGNORED, dtype=np.float32)
        of_pairs, cosines = np.full((2, len(examples), pairs, len(phrases)), IGNORED, dtype=np.float32)
        for index, (example, offer) in enumerate(zip(examples, offers, strict=True)):
            if marks := example.topics:
                columns = [column[phrase] for phrase in offer]
                offered[index, columns] = True
                if marks.is_complete:
                    of_texts[index, 0, columns] = _has_topics(offer, marks.of_text)
                for slot, own in enumerate(marks.of_pairs):
                    if own:
                        of_pairs[index, slot, columns] = _has_topics(offer, own)
            if example.cosines:
                columns, thousandths = [column[each] for each in example.cosines.phrases], example.cosines.of_pairs
                cosines[index][: len(thousandths), columns] = np.divide(thousandths, 1000)
        arrays = {"offered_topics": offered, "text_topics": of_texts, "pair_topics": of_pairs, "cosines": cosines}
        targets = {name: torch.from_numpy(array) for name, array in arrays.items()}
        return targets | {"topic_phrases": self._phrase_batches([tokens[phrase] for phrase in phrases])}

    def _phrase_batches(self, phrases: Sequence[list[int]]) -> list[dict[str, Tensor]]:
        short = [ids for ids in phrases if len(ids) <= SHORT_PHRASE_TOKENS]
        long = [ids for ids in phrases if len(ids) > SHORT_PHRASE_TOKENS]
        padding = self.processor.tokenizer.pad_token_id or 0
        return [
            {"input_ids": pad(group, padding), "attention_mask": pad([[1] * len(ids) for ids in group], 0)}
            for group in (short, long)
            if group
        ]
