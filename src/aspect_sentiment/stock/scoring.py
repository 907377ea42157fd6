"""Measuring a stock model through transformers' own pipeline, beside the model that it learnt from."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import pipeline

from ..corpora.records import Record, labelled
from ..evaluation.metrics import f1
from ..evaluation.outcomes import label_keys, run_requests
from ..evaluation.scoring import extraction_scores
from ..modeling.cpu_kernels import fast_products
from ..pipelines.judgements import best_label, by_aspect
from ..processing.text_requests import Request
from ..processing.words import Span

Found = dict[Span, str]  # the label of each aspect of a text


def _stock_aspects(student: Any, tokenizer: Any, texts: Sequence[str]) -> list[Found]:
    pipe = pipeline("token-classification", student, tokenizer=tokenizer, aggregation_strategy="simple", device="cpu")
    by_length = sorted(set(texts), key=lambda text: (len(text), text))
    with torch.no_grad(), fast_products(student.device):
        entities: dict[str, Any] = dict(zip(by_length, pipe(by_length, batch_size=16), strict=True))

    def span(text: str, entity: Any) -> Span:
        """Some tokenizers count the blank before a word."""
        return entity["end"] - len(text[entity["start"] : entity["end"]].lstrip()), entity["end"]

    return [{span(text, each): each["entity_group"].lower() for each in entities[text]} for text in texts]


def _full_aspects(teacher: Any, texts: Sequence[str]) -> list[Found]:
    labels, judged = label_keys(teacher.config), run_requests(teacher, [Request(text, None) for text in texts])
    return [{span: best_label(p, labels) for span, p in by_aspect(own).items()} for own in judged]


def _f1(found: Sequence[Found], wanted: Sequence[Found]) -> float:
    hits = sum(len(one.items() & other.items()) for one, other in zip(found, wanted, strict=True))
    return f1(hits, sum(map(len, found)), sum(map(len, wanted)))


def measure(teacher: Any, student: Any, tokenizer: Any, records: Sequence[Record]) -> dict[str, float]:
    """How far the two agree, and where the records are labelled, the end-to-end F1 of each."""
    texts = [record["text"] for record in records]
    stock, full = _stock_aspects(student, tokenizer, texts), _full_aspects(teacher, texts)
    scores = {"aspects": sum(map(len, full)), "agreement_f1": _f1(stock, full)}
    if marked := sum(len(labelled(record)) for record in records):
        scores["aspects"] = marked
        scores["end_to_end_f1"] = extraction_scores(records, stock)["end_to_end_f1"]
        scores["full_end_to_end_f1"] = extraction_scores(records, full)["end_to_end_f1"]
    return scores
