"""Running a model over requests: plan, run, decode. The pipeline, evaluation and distillation all come through here."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

import torch
from torch import Tensor

from ..processing.opinion_spans import decode_links, decode_opinions
from ..processing.processor import AspectSentimentProcessor
from ..processing.rows import Row, aspect_spans, opinion_spans, pair_spans
from ..processing.tagging import decode_tags
from ..processing.text_requests import Request
from ..processing.words import Pair, Span, overlaps
from .batching import batches_by_length
from .model_protocol import SentimentModel

Batch = dict[str, Tensor]
Job = tuple[str, tuple[Span, ...] | None]  # a text, and the mentions to judge or `None` to find them


class Judgement(NamedTuple):
    """What a model says of an aspect as a whole, or of one opinion about it, or of an opinion that names no aspect."""

    aspect: Span | None
    opinion: Span | None
    probabilities: list[float]
    topic_vector: Tensor | None = None

    @property
    def pair(self) -> Pair:
        return self.aspect, self.opinion

    @property
    def place(self) -> tuple[Span, ...]:
        """Sorts judgements into text order."""
        return tuple(sorted(filter(None, self.pair)))


def by_aspect(judgements: Sequence[Judgement]) -> dict[Span, list[float]]:
    """The label probabilities of each aspect as a whole."""
    return {each.aspect: each.probabilities for each in judgements if each.aspect and not each.opinion}


def by_opinion(judgements: Sequence[Judgement]) -> list[Judgement]:
    """The judgements of opinions, and those of the aspects that have none."""
    covered = {each.aspect for each in judgements if each.opinion}
    return [each for each in judgements if each.opinion or each.aspect not in covered]


def batches(model: SentimentModel, rows: Sequence[Row], size: int | None) -> Iterator[tuple[list[int], Batch]]:
    """For each batch: its indices into `rows`, and its tensors."""
    device = model.device
    for indices in batches_by_length([len(row.input_ids) for row in rows], device.type, size):
        batch = model.processor.collate([rows[index] for index in indices])
        yield indices, {name: tensor.to(device, non_blocking=device.type == "cuda") for name, tensor in batch.items()}


def calibrated(logits: Tensor, model: SentimentModel) -> Tensor:
    return (logits.float() / model.config.temperature).softmax(dim=-1)


def _plan(processor: AspectSentimentProcessor, jobs: Sequence[Job]) -> dict[Job, list[Row]]:
    """The encoder inputs of each distinct job. A row without spans is one whose aspects are to be found."""
    distinct = [job for job in dict.fromkeys(jobs) if job[1] != ()]
    texts = zip(distinct, processor.tokenize([text for text, _ in distinct]), strict=True)
    return {job: processor.rows(tokens, job[1] or (), keep_empty=job[1] is None) for job, tokens in texts}


def _find(model: SentimentModel, rows: list[Row], batch: Batch, threshold: float | None, opinions: bool) -> Batch:
    """Encode a batch, and put what is found into its rows. Returns the inputs that judge it."""
    config, batch = model.config, {name: tensor for name, tensor in batch.items() if name != "aspect_spans"}
    read = model(**batch, output_opinions=opinions, return_dict=True)
    batch["encoder_states"] = read.encoder_states
    if not all(row.spans for row in rows):
        for row, tags in zip(rows, read.tag_logits.float().softmax(dim=2).tolist(), strict=True):
            own = tags[row.text_positions]
            row.spans = row.spans or decode_tags(row.tokens, row.window, own, threshold or config.tag_threshold)
    if opinions:
        for row, probabilities in zip(rows, read.opinion_logits.float().sigmoid().cpu(), strict=True):
            row.opinions = decode_opinions(row, probabilities, threshold or config.opinion_threshold)
        links = model(**batch, opinion_spans=opinion_spans(rows).to(model.device), return_dict=True).link_logits
        for row, logits in zip(rows, links.tolist(), strict=True):
            row.pairs = [*((span, None) for span in row.spans), *decode_links(row, logits)]
        batch["pair_spans"] = pair_spans(rows).to(model.device)
    return batch | {"aspect_spans": aspect_spans(rows).to(model.device)}


def _run(
    model: SentimentModel, rows: Sequence[Row], batch_size: int | None, threshold: float | None, opinions: bool
) -> list[list[Judgement]]:
    """Each row's judgements, from one encoder pass."""
    pending = []
    for indices, batch in batches(model, rows, batch_size):
        members = [rows[index] for index in indices]
        if opinions or not all(row.spans for row in members):
            batch = _find(model, members, batch, threshold, opinions)
        output = model(**batch, return_dict=True)
        logits = torch.cat([output.logits, output.pair_logits], dim=1) if opinions else output.logits
        pending.append((indices, calibrated(logits, model), output.logits.shape[1], output.topic_vectors))
    judged: list[list[Judgement]] = [[] for _ in rows]
    for indices, probabilities, first_pair, vectors in pending:  # fetched last, so that a GPU is not kept waiting
        topics = repeat(repeat(None)) if vectors is None else vectors.cpu()
        for index, values, own in zip(indices, probabilities.tolist(), topics, strict=False):
            row = rows[index]
            # The aspects come first, and as a whole each is labelled by the architecture's own layers.
            pairs = row.pairs or [(span, None) for span in row.spans]
            values = values[: len(row.spans)] + values[first_pair + len(row.spans) :]
            judged[index] = [Judgement(*pair, p, vector) for pair, p, vector in zip(pairs, values, own, strict=False)]
    return judged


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
    unnamed = set(_without_overlaps(unlinked))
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
    jobs = [(request.text, request.spans) for request in requests]
    plan = _plan(model.processor, jobs)
    judged = iter(_run(model, [row for own in plan.values() for row in own], batch_size, threshold, opinions))
    decoded = {job: _decode([next(judged) for _ in own], job[1] is None) for job, own in plan.items()}
    return [decoded.get(job, []) for job in jobs]
