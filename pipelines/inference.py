"""Running a model over requests: plan, run, decode. The pipeline, evaluation and distillation all come through here."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..processing.opinion_spans import decode_links, decode_opinions
from ..processing.row_builder import RowBuilder
from ..processing.rows import Row, opinion_spans, padded_integers, pair_spans
from ..processing.tagging import decode_tags
from ..processing.text_requests import Request
from ..processing.words import WHOLE_TEXT, Span, overlaps
from .batching import batches_by_length, before_batch, map_on_threads
from .judgements import Judgement
from .model_protocol import Network, Placed, SentimentModel

Batch = dict[str, Placed]


class Job(NamedTuple):
    text: str
    spans: tuple[Span, ...] | None  # the mentions to judge, or `None` to find them
    question: str | None


class Scores(NamedTuple):
    """What the network made of a batch. The fields of pairs are `None` without opinions, or without their head."""

    labelled: list[list[Span]]  # the aspects of each row that `aspect_logits` is about
    aspect_logits: Placed
    pair_logits: Placed | None = None
    topic_vectors: Placed | None = None
    request_logits: Placed | None = None


def batches(rows: Sequence[Row], network: Network, size: int | None) -> Iterator[list[int]]:
    """Each batch's indices into `rows`."""
    lengths = [len(row.input_ids) for row in rows]
    for indices in batches_by_length(lengths, network.device_type, size, network.takes_padding):
        before_batch.get()()
        yield indices


def placed_batch(processor: RowBuilder, network: Network, rows: Sequence[Row]) -> Batch:
    return {name: network.place(array) for name, array in processor.arrays(rows).items()}


def encode(network: Network, batch: Batch) -> Placed:
    return network.encode(batch["input_ids"], batch["attention_mask"], batch.get("token_type_ids"))


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def sigmoid(logits: NDArray[Any]) -> NDArray[Any]:
    return 1 / (1 + np.exp(-logits.clip(min=-80)))  # float32 would overflow below that


def _plan(processor: RowBuilder, jobs: Sequence[Job]) -> dict[Job, list[Row]]:
    """The encoder inputs of each distinct job. A row without spans is one whose aspects are to be found."""
    distinct = [job for job in dict.fromkeys(jobs) if job.spans != ()]
    tokenized = processor.tokenize([job.text for job in distinct], [job.question for job in distinct])
    return {
        job: processor.rows(tokens, job.spans or (), keep_empty=job.spans is None)
        for job, tokens in zip(distinct, tokenized, strict=True)
    }


def _without_praise(judgement: Judgement, labels: Sequence[str]) -> Judgement:
    """A request is never praise, however kindly it is put."""
    if not judgement.is_request:
        return judgement
    by_label = dict(zip(map(str.lower, labels), judgement.probabilities, strict=True))
    if not {"positive", "negative"} <= by_label.keys():
        return judgement
    by_label |= {"negative": by_label["negative"] + by_label["positive"], "positive": 0.0}
    return judgement._replace(probabilities=list(by_label.values()))


@dataclass
class _Reader:
    """One encoder pass over rows, with the arguments of `judge`."""

    model: SentimentModel
    network: Network
    threshold: float | None
    opinions: bool
    covered_aspects: bool

    def _find_aspects(self, rows: list[Row], states: Placed) -> None:
        """Fill in the aspects of the rows that were given none."""
        network, threshold = self.network, self.threshold or self.model.config.tag_threshold
        for row, tags in zip(rows, softmax(network.fetch(network.tag(states))), strict=True):
            row.spans = row.spans or decode_tags(row.tokens, row.window, tags[row.text_positions].tolist(), threshold)

    def _link_logits(self, rows: list[Row], states: Placed) -> list[list[dict[int, float]]]:
        """For each opinion of each row, the logits of the aspects' tokens by their positions."""
        network = self.network
        positions = [sorted({at for span in row.spans for at in range(*row.positions(span))}) for row in rows]
        placed = network.place(opinion_spans(rows)), network.place(padded_integers(positions, 0))
        logits = network.fetch(network.link(states, *placed)).tolist()
        return [
            [dict(zip(own, scores, strict=False)) for scores in of_row]
            for own, of_row in zip(positions, logits, strict=True)
        ]

    def _find_pairs(self, rows: list[Row], states: Placed) -> None:
        """Fill in each row's opinions, and its pairs: aspects alone, each opinion, and perhaps the whole window."""
        network, config = self.network, self.model.config
        for row, probabilities in zip(rows, sigmoid(network.fetch(network.score_opinions(states))), strict=True):
            row.opinions = decode_opinions(row, probabilities, self.threshold or config.opinion_threshold)
        for row, logits in zip(rows, self._link_logits(rows, states), strict=True):
            linked = decode_links(row, logits)
            left_out = set() if self.covered_aspects else {aspect for aspect, _ in linked}
            row.pairs = [*((span, None) for span in row.spans if span not in left_out), *linked]
            if config.codes:
                row.pairs.append(WHOLE_TEXT)

    def _to_label(self, row: Row) -> list[Span]:
        if self.opinions and self.model.config.judges_aspects_apart:
            return [aspect for aspect, opinion in row.pairs if aspect and not opinion]
        return row.spans

    def _score(self, rows: list[Row]) -> Scores:
        """Encode a batch once, find what its rows lack, and score all of it."""
        network = self.network
        batch = placed_batch(self.model.processor, network, rows)
        states, of_pairs = encode(network, batch), (None, None, None)
        if not all(row.spans for row in rows):
            self._find_aspects(rows, states)
        if self.opinions:
            self._find_pairs(rows, states)
            of_pairs = network.read_pairs(states, batch["text_mask"], network.place(pair_spans(rows)))
        labelled = list(map(self._to_label, rows))
        positions = [list(map(row.positions, spans)) for row, spans in zip(rows, labelled, strict=True)]
        spans = network.place(padded_integers(positions, (0, 0)))
        return Scores(labelled, network.label_aspects(states, batch["input_ids"], batch["text_mask"], spans), *of_pairs)

    def _calibrated(self, logits: Placed) -> list[list[list[float]]]:
        return softmax(self.network.fetch(logits) / self.model.config.temperature).tolist()

    def _judgements(self, rows: list[Row], scores: Scores) -> Iterator[list[Judgement]]:
        """Each row's judgements. An aspect as a whole is labelled by the architecture's own layers."""
        by_row = zip(scores.labelled, self._calibrated(scores.aspect_logits), strict=True)
        of_aspects = [dict(zip(spans, own, strict=False)) for spans, own in by_row]
        if scores.pair_logits is None:
            for row, own in zip(rows, of_aspects, strict=True):
                yield [Judgement(span, None, own[span]) for span in row.spans]
            return
        of_pairs, labels, fetch = self._calibrated(scores.pair_logits), self.model.config.labels, self.network.fetch
        vectors = None if scores.topic_vectors is None else fetch(scores.topic_vectors)
        requests = None if scores.request_logits is None else sigmoid(fetch(scores.request_logits)).tolist()
        for index, row in enumerate(rows):
            judgements = []
            for slot, (aspect, opinion) in enumerate(row.pairs):
                probabilities = of_aspects[index][aspect] if aspect and not opinion else of_pairs[index][slot]
                vector = None if vectors is None else vectors[index, slot].copy()  # a view would keep the batch alive
                request = None if requests is None else requests[index][slot]
                judgements.append(_without_praise(Judgement(aspect, opinion, probabilities, vector, request), labels))
            yield judgements

    def read(self, rows: Sequence[Row], batch_size: int | None) -> list[list[Judgement]]:
        """Each row's judgements."""

        def score(indices: list[int]) -> tuple[list[int], Scores]:
            return indices, self._score([rows[index] for index in indices])

        network, judged = self.network, dict[int, list[Judgement]]()
        scored = map_on_threads(score, batches(rows, network, batch_size), min(network.workers, len(rows)))
        if network.device_type != "cpu":
            scored = iter(list(scored))  # fetched last, so that a GPU is not kept waiting
        for indices, scores in scored:
            judged.update(zip(indices, self._judgements([rows[index] for index in indices], scores), strict=True))
        return [judged[index] for index in range(len(rows))]


def _without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """Two neighbouring windows can each find a part of one span; the one that saw it begin wins."""
    kept: list[Span] = []
    for span in sorted(spans):
        if not kept or span[0] >= kept[-1][1]:
            kept.append(span)
    return kept


def _decode(by_row: Sequence[list[Judgement]], found: bool) -> list[Judgement]:
    """A text's judgements in order. Unless the aspects were `found`, only those about the given ones."""
    judgements = sorted((each for row in by_row for each in row), key=lambda each: each.place)
    if not found:
        return [each for each in judgements if each.aspect]
    aspects = set(_without_overlaps({each.aspect for each in judgements if each.aspect}))
    # An opinion names no aspect only if no window has linked it to one.
    linked = _without_overlaps({each.opinion for each in judgements if each.opinion and each.aspect in aspects})
    unlinked = [
        span
        for span in (each.opinion for each in judgements if each.opinion and not each.aspect)
        if not (linked and overlaps(span, linked[bisect_left(linked, (span[1],)) - 1]))
    ]
    unnamed = {None, *_without_overlaps(unlinked)}  # `None` keeps the whole text
    return [each for each in judgements if (each.aspect in aspects if each.aspect else each.opinion in unnamed)]


def judge(
    model: SentimentModel,
    requests: Sequence[Request],
    batch_size: int | None = None,
    threshold: float | None = None,
    opinions: bool = False,
    covered_aspects: bool = True,
) -> list[list[Judgement]]:
    """For each request, a judgement of each aspect, and with `opinions` of each opinion. A repeated text is free.

    Without `covered_aspects`, an aspect that an opinion is about gets no judgement of its own, which saves its tree.
    """
    jobs = [Job(request.text, request.spans, request.question) for request in requests]
    plan = _plan(model.processor, jobs)
    reader = _Reader(model, model.network(), threshold, opinions, covered_aspects)
    with reader.network.running():
        judged = iter(reader.read([row for own in plan.values() for row in own], batch_size))
    decoded = {job: _decode([next(judged) for _ in own], job.spans is None) for job, own in plan.items()}
    return [decoded.get(job, []) for job in jobs]
