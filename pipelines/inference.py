"""Running a model over requests: plan, run, decode. The pipeline, evaluation and distillation all come through here."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..processing.opinion_spans import decode_links, decode_opinions
from ..processing.processor import AspectSentimentProcessor
from ..processing.rows import Row, aspect_spans, opinion_spans, pair_spans
from ..processing.tagging import decode_tags
from ..processing.text_requests import Request
from ..processing.words import WHOLE_TEXT, Span, overlaps
from .batching import batches_by_length
from .judgements import Judgement
from .model_protocol import SentimentModel

Batch = dict[str, Tensor]


class Job(NamedTuple):
    text: str
    spans: tuple[Span, ...] | None  # the mentions to judge, or `None` to find them
    question: str | None


class Scores(NamedTuple):
    """What the model made of a batch: the logits of its rows' aspects, and with opinions their `PairReadings`."""

    aspects: Tensor
    pairs: Any | None


def batches(model: SentimentModel, rows: Sequence[Row], size: int | None) -> Iterator[tuple[list[int], Batch]]:
    """For each batch: its indices into `rows`, and its tensors."""
    device = model.device
    for indices in batches_by_length([len(row.input_ids) for row in rows], device.type, size):
        batch = model.processor.collate([rows[index] for index in indices])
        yield indices, {name: tensor.to(device, non_blocking=device.type == "cuda") for name, tensor in batch.items()}


def encode(model: SentimentModel, batch: Batch) -> Tensor:
    return model.encode(batch["input_ids"], batch["attention_mask"], batch.get("token_type_ids"))


def calibrated(logits: Tensor, model: SentimentModel) -> Tensor:
    return (logits.float() / model.config.temperature).softmax(dim=-1)


def _plan(processor: AspectSentimentProcessor, jobs: Sequence[Job]) -> dict[Job, list[Row]]:
    """The encoder inputs of each distinct job. A row without spans is one whose aspects are to be found."""
    distinct = [job for job in dict.fromkeys(jobs) if job.spans != ()]
    tokenized = processor.tokenize([job.text for job in distinct], [job.question for job in distinct])
    return {
        job: processor.rows(tokens, job.spans or (), keep_empty=job.spans is None)
        for job, tokens in zip(distinct, tokenized, strict=True)
    }


def _find_aspects(model: SentimentModel, rows: list[Row], states: Tensor, threshold: float) -> None:
    """Fill in the aspects of the rows that were given none."""
    for row, tags in zip(rows, model.tag(states).float().softmax(dim=2).tolist(), strict=True):
        row.spans = row.spans or decode_tags(row.tokens, row.window, tags[row.text_positions], threshold)


def _find_pairs(model: SentimentModel, rows: list[Row], states: Tensor, threshold: float) -> None:
    """Fill in each row's opinions, and its pairs: each aspect alone, each opinion, and perhaps the whole window."""
    for row, probabilities in zip(rows, model.score_opinions(states).float().sigmoid().cpu(), strict=True):
        row.opinions = decode_opinions(row, probabilities, threshold)
    for row, logits in zip(rows, model.link(states, opinion_spans(rows).to(states.device)).tolist(), strict=True):
        row.pairs = [*((span, None) for span in row.spans), *decode_links(row, logits)]
        if model.config.codes:
            row.pairs.append(WHOLE_TEXT)


def _score(model: SentimentModel, rows: list[Row], batch: Batch, threshold: float | None, opinions: bool) -> Scores:
    """Encode a batch once, find what its rows lack, and score all of it."""
    config, states, text_mask = model.config, encode(model, batch), batch["text_mask"]
    spans, pairs = batch["aspect_spans"], None
    if not all(row.spans for row in rows):
        _find_aspects(model, rows, states, threshold or config.tag_threshold)
        spans = aspect_spans(rows).to(states.device)
    if opinions:
        _find_pairs(model, rows, states, threshold or config.opinion_threshold)
        pairs = model.read_pairs(states, text_mask, pair_spans(rows).to(states.device))
    return Scores(model.classify(states, batch["input_ids"], text_mask, spans).logits, pairs)


def _without_praise(judgement: Judgement, labels: Sequence[str]) -> Judgement:
    """A request is never praise, however kindly it is put."""
    if not judgement.is_request:
        return judgement
    by_label = dict(zip(map(str.lower, labels), judgement.probabilities, strict=True))
    if not {"positive", "negative"} <= by_label.keys():
        return judgement
    by_label |= {"negative": by_label["negative"] + by_label["positive"], "positive": 0.0}
    return judgement._replace(probabilities=list(by_label.values()))


def _judgements(model: SentimentModel, rows: list[Row], scores: Scores) -> Iterator[list[Judgement]]:
    """Each row's judgements. An aspect as a whole is labelled by the architecture's own layers."""
    of_aspects, pairs, labels = calibrated(scores.aspects, model).tolist(), scores.pairs, model.config.labels
    if pairs is None:
        for row, own in zip(rows, of_aspects, strict=True):
            yield [Judgement(span, None, probabilities) for span, probabilities in zip(row.spans, own, strict=False)]
        return
    of_pairs = calibrated(pairs.logits, model).tolist()
    vectors = None if pairs.topic_vectors is None else pairs.topic_vectors.cpu().numpy()
    requests = None if pairs.request_logits is None else pairs.request_logits.float().sigmoid().tolist()
    for index, row in enumerate(rows):
        judgements = []
        for slot, (aspect, opinion) in enumerate(row.pairs):
            probabilities = of_aspects[index][slot] if slot < len(row.spans) else of_pairs[index][slot]
            vector = None if vectors is None else vectors[index, slot].copy()  # a view would keep the batch alive
            request = None if requests is None else requests[index][slot]
            judgements.append(_without_praise(Judgement(aspect, opinion, probabilities, vector, request), labels))
        yield judgements


def _run(
    model: SentimentModel, rows: Sequence[Row], batch_size: int | None, threshold: float | None, opinions: bool
) -> list[list[Judgement]]:
    """Each row's judgements, from one encoder pass."""
    pending = []
    for indices, batch in batches(model, rows, batch_size):
        members = [rows[index] for index in indices]
        pending.append((indices, members, _score(model, members, batch, threshold, opinions)))
    judged: dict[int, list[Judgement]] = {}
    for indices, members, scores in pending:  # fetched last, so that a GPU is not kept waiting
        judged.update(zip(indices, _judgements(model, members, scores), strict=True))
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


@torch.inference_mode()
def judge(
    model: SentimentModel,
    requests: Sequence[Request],
    batch_size: int | None = None,
    threshold: float | None = None,
    opinions: bool = False,
) -> list[list[Judgement]]:
    """For each request, a judgement of each aspect, and with `opinions` of each opinion. A repeated text is free."""
    jobs = [Job(request.text, request.spans, request.question) for request in requests]
    plan = _plan(model.processor, jobs)
    judged = iter(_run(model, [row for own in plan.values() for row in own], batch_size, threshold, opinions))
    decoded = {job: _decode([next(judged) for _ in own], job.spans is None) for job, own in plan.items()}
    return [decoded.get(job, []) for job in jobs]
