"""Records to encoder inputs with their targets. A record teaches only the heads that it annotates."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from torch import Tensor

from ..corpora.records import Aspect, Opinion, Record, labelled, labels_in, opinions_of, pair_of, span_of
from ..evaluation.outcomes import check_labels, label_keys
from ..processing.processor import AspectSentimentProcessor
from ..processing.rows import Row
from ..processing.tagging import IGNORED, encode_tags
from ..processing.words import Pair
from .anchors import Anchors, pair_phrase


@dataclass
class Labels:
    """Label ids, `IGNORED` where there is none, and the distributions that are learnt in their place."""

    ids: list[int] = field(default_factory=list)
    soft: list[list[float]] = field(default_factory=list)

    def add(self, mark: Aspect | Opinion, names: Sequence[str], known: bool = True) -> None:
        self.ids.append(names.index(mark["label"]) if known and mark["label"] else IGNORED)
        self.soft.append(mark.get("probabilities") or [float(name == mark["label"]) for name in names])


@dataclass
class Example:
    """One encoder input with its targets."""

    row: Row
    tags: list[int]
    labels: Labels = field(default_factory=Labels)  # of `row.spans`
    pair_labels: Labels = field(default_factory=Labels)  # of `row.pairs`
    links: list[Pair] = field(default_factory=list)  # all pairs of `row.opinions`, those that another row owns too
    has_all_opinions: bool = False
    topic_names: list[Tensor] = field(default_factory=list)
    topic_labels: list[int] = field(default_factory=list)
    pair_anchors: list[Tensor] = field(default_factory=list)
    held_phrase: tuple[list[int], Tensor] | None = None  # its tokens and its anchor


def _add_opinions(example: Example, record: Record, labels: Sequence[str], anchors: Anchors | None) -> None:
    row, names = example.row, record.get("topics")
    marked = [(pair_of(opinion), opinion) for opinion in opinions_of(record)]
    example.links = [(aspect, words) for (aspect, words), _ in marked if words and row.sees(words)]
    row.opinions = sorted({words for _, words in example.links if words})
    for pair, opinion in marked:
        if row.owns(pair) and (pair[1] is None or row.sees(pair[1])):
            row.pairs.append(pair)
            example.pair_labels.add(opinion, labels, known=pair[1] is not None)
            if anchors and names:
                example.topic_labels.append([None, *names].index(opinion["topic"]))
                example.pair_anchors.append(anchors.vectors[pair_phrase(record["text"], opinion)])
    if anchors and names and row.pairs:
        example.topic_names = [anchors.vectors[name] for name in names]


def _hold_phrases(examples: list[Example], anchors: Anchors, processor: AspectSentimentProcessor) -> None:
    """Give each example a phrase. Long ones go to long examples, so that a batch's phrases need little padding."""
    phrases = random.Random(0).choices(anchors.held, k=len(examples))
    rows = sorted(zip(processor.phrase_rows(phrases), phrases, strict=True), key=lambda each: len(each[0].input_ids))
    for example, (row, phrase) in zip(sorted(examples, key=lambda each: len(each.row.input_ids)), rows, strict=True):
        example.held_phrase = row.input_ids, anchors.vectors[phrase]


def make_examples(
    records: Iterable[Record], processor: AspectSentimentProcessor, anchors: Anchors | None = None
) -> list[Example]:
    """The rows that teach something. With `anchors` that are prepared for these records, they teach topics too."""
    records, config = list(records), processor.config
    check_labels(labels_in(records), labels := label_keys(config))
    # Opinions without an aspect are not absent for being unmarked, unless no record at all marks them.
    complete = "all" if any(record.get("opinion_coverage") == "all" for record in records) else "named"
    examples = []
    for record, tokens in zip(records, processor.tokenize([record["text"] for record in records]), strict=True):
        aspects = {span_of(aspect): aspect for aspect in labelled(record)}
        teaches_tagger = bool(config.tagger and record.get("exhaustive") is not False and tokens.ids)
        teaches_opinions = config.opinions and record.get("opinions") is not None
        tags = encode_tags(tokens, map(span_of, record["aspects"])) if teaches_tagger else None
        for row in processor.rows(tokens, sorted(aspects), keep_empty=teaches_tagger or teaches_opinions):
            example = Example(row, [IGNORED] * len(row.input_ids))
            if tags:
                first, stop = row.window.own_first, row.window.own_stop
                example.tags[row.position(first) : row.position(stop)] = tags[first:stop]
            for span in row.spans:
                example.labels.add(aspects[span], labels)
            if teaches_opinions:
                example.has_all_opinions = record.get("opinion_coverage") == complete
                _add_opinions(example, record, labels, anchors)
            examples.append(example)
    if anchors:
        _hold_phrases(examples, anchors, processor)
    return examples
