"""Running a model over requests: plan, run, decode. The pipeline, evaluation and distillation all come through here."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..processing.processor import AspectSentimentProcessor, Row
from ..processing.tagging import decode_tags
from ..processing.text_requests import Request
from ..processing.words import Span
from .batching import batches_by_length
from .model_protocol import SentimentModel

Job = tuple[str, tuple[Span, ...] | None]  # a text, and the mentions to judge or `None` to find them


class Judgement(NamedTuple):
    """What a model says of one thing in a text."""

    aspect: Span
    probabilities: list[float]


def batches(
    model: SentimentModel, rows: Sequence[Row], size: int | None
) -> Iterator[tuple[list[int], dict[str, Tensor]]]:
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


def _run(model: SentimentModel, rows: Sequence[Row], batch_size: int | None, threshold: float) -> list[list[Judgement]]:
    """Each row's judgements. One encoder pass both finds and judges aspects."""
    pending = []
    for indices, batch in batches(model, rows, batch_size):
        members = [rows[index] for index in indices]
        if not all(row.spans for row in members):
            read = model(**batch | {"aspect_spans": None}, return_dict=True)
            for row, tags in zip(members, read.tag_logits.float().softmax(dim=2).tolist(), strict=True):
                row.spans = row.spans or decode_tags(row.tokens, row.window, tags[row.text_positions], threshold)
            spans = model.processor.collate_aspects(members).to(model.device)
            batch |= {"aspect_spans": spans, "encoder_states": read.encoder_states}
        pending.append((indices, calibrated(model(**batch, return_dict=True).logits, model)))
    judged: list[list[Judgement]] = [[] for _ in rows]
    for indices, probabilities in pending:  # fetched last, so that a GPU is never kept waiting for this loop
        for index, values in zip(indices, probabilities.tolist(), strict=True):
            judged[index] = list(map(Judgement, rows[index].spans, values))
    return judged


def _decode(by_row: Sequence[list[Judgement]], found: bool) -> list[Judgement]:
    """A text's judgements in order. Where two windows each `found` a part of an aspect, the one that begins it wins."""
    kept: list[Judgement] = []
    for judgement in sorted(judgement for row in by_row for judgement in row):
        if not (found and kept and judgement.aspect[0] < kept[-1].aspect[1]):
            kept.append(judgement)
    return kept


@torch.inference_mode()
def judge(
    model: SentimentModel, requests: Sequence[Request], batch_size: int | None = None, threshold: float | None = None
) -> list[list[Judgement]]:
    """The judgements for each request. A repeated text costs nothing."""
    jobs = [(request.text, request.spans) for request in requests]
    plan = _plan(model.processor, jobs)
    rows = [row for own in plan.values() for row in own]
    judged = iter(_run(model, rows, batch_size, threshold or model.config.tag_threshold))
    decoded = {job: _decode([next(judged) for _ in own], job[1] is None) for job, own in plan.items()}
    return [decoded.get(job, []) for job in jobs]
