"""Records to training batches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from torch import Tensor

from ..corpora.records import Record, labelled, span_of
from ..evaluation.outcomes import check_labels, label_keys
from ..processing.processor import AspectSentimentProcessor, Row, pad
from ..processing.tagging import IGNORED, encode_tags


@dataclass
class Example:
    """One encoder input with its targets."""

    row: Row
    labels: list[int]
    soft_labels: list[list[float]]
    tags: list[int]


def make_examples(records: Iterable[Record], processor: AspectSentimentProcessor) -> list[Example]:
    """The rows that teach something. An aspect's `probabilities`, if it has them, are learnt in place of its label."""
    records, labels = list(records), label_keys(processor.config)
    check_labels([aspect["label"] for record in records for aspect in labelled(record)], labels)
    examples = []
    for record, tokens in zip(records, processor.tokenize([record["text"] for record in records]), strict=True):
        aspects = {span_of(aspect): aspect for aspect in labelled(record)}
        teaches_tagger = bool(processor.config.tagger and record.get("exhaustive") is not False and tokens.ids)
        tags = encode_tags(tokens, map(span_of, record["aspects"])) if teaches_tagger else None
        for row in processor.rows(tokens, sorted(aspects), keep_empty=teaches_tagger):
            row_tags = [IGNORED] * len(row.input_ids)
            if tags:
                first, stop = row.window.own_first, row.window.own_stop
                row_tags[row.position(first) : row.position(stop)] = tags[first:stop]
            own = [aspects[span] for span in row.spans]
            soft = [a.get("probabilities") or [float(label == a["label"]) for label in labels] for a in own]
            examples.append(Example(row, [labels.index(str(aspect["label"])) for aspect in own], soft, row_tags))
    return examples


@dataclass
class Collator:
    processor: AspectSentimentProcessor

    def __call__(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        no_label = [0.0] * len(self.processor.config.labels)
        return self.processor.collate([example.row for example in examples]) | {
            "labels": pad([example.labels for example in examples], IGNORED),
            "soft_labels": pad([example.soft_labels for example in examples], no_label),
            "tags": pad([example.tags for example in examples], IGNORED),
        }
