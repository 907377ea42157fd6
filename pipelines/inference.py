"""Running a model over requests. The pipeline, evaluation and distillation all come through here."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from ..processing.processor import Row
from ..processing.tagging import decode_tags
from ..processing.text_requests import Request
from ..processing.words import Span
from .batching import batches_by_length

Verdicts = dict[Span, list[float]]  # label probabilities for each span, in text order


def encoded_batches(model: Any, rows: Sequence[Row], batch_size: int | None) -> Iterator[tuple[list[int], Any, Tensor]]:
    """For each batch: its indices into `rows`, its tensors, and the encoder's states."""
    device = model.device
    for indices in batches_by_length([len(row.input_ids) for row in rows], device.type, batch_size):
        batch = model.processor.collate([rows[index] for index in indices])
        batch = {name: tensor.to(device, non_blocking=device.type == "cuda") for name, tensor in batch.items()}
        yield indices, batch, model.encode(batch["input_ids"], batch["attention_mask"], batch.get("token_type_ids"))


def calibrated(logits: Tensor, model: Any) -> Tensor:
    return (logits.float() / model.config.temperature).softmax(dim=-1)


def _without_overlaps(verdicts: Verdicts) -> Verdicts:
    """Two neighbouring windows can each find a part of one aspect; the one that saw it begin wins."""
    kept, end = {}, 0
    for span, probabilities in verdicts.items():
        if span[0] >= end:
            kept[span], end = probabilities, span[1]
    return kept


@torch.inference_mode()
def judge(
    model: Any, requests: Sequence[Request], batch_size: int | None = None, threshold: float | None = None
) -> list[Verdicts]:
    """The verdicts for each request. One encoder pass both finds and judges aspects, and a repeated text costs none."""
    processor = model.processor
    threshold = model.config.tag_threshold if threshold is None else threshold
    keys = [(request.text, request.spans) for request in requests]
    jobs = [key for key in dict.fromkeys(keys) if key[1] != ()]
    rows: list[Row] = []
    owners: list[int] = []
    for number, tokens in enumerate(processor.tokenize([text for text, _ in jobs])):
        spans = jobs[number][1]
        new_rows = processor.rows(tokens, spans or (), keep_empty=spans is None)
        rows += new_rows
        owners += [number] * len(new_rows)

    pending = []
    for indices, batch, states in encoded_batches(model, rows, batch_size):
        members = [rows[index] for index in indices]
        if not all(row.spans for row in members):
            for row, tags in zip(members, model.tagger(states).float().softmax(dim=2).tolist(), strict=True):
                row.spans = row.spans or decode_tags(row.tokens, row.window, tags[row.text_positions], threshold)
            batch["aspect_spans"] = processor.collate_aspects(members).to(states.device)
        logits = model.classify(states, batch["input_ids"], batch["text_mask"], batch["aspect_spans"]).logits
        pending.append((indices, calibrated(logits, model)))

    found: list[Verdicts] = [{} for _ in jobs]
    for indices, probabilities in pending:  # fetched last, so that a GPU is never kept waiting for this loop
        for index, values in zip(indices, probabilities.tolist(), strict=True):
            found[owners[index]].update(zip(rows[index].spans, values, strict=False))
    results = {}
    for job, verdicts in zip(jobs, found, strict=True):
        ordered = dict(sorted(verdicts.items()))
        results[job] = _without_overlaps(ordered) if job[1] is None else ordered
    return [results.get(key, {}) for key in keys]
