"""Scoring a model on records, by the same road that the pipeline takes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from ..corpora.records import Aspect, Record, labelled
from ..pipelines.batching import pools
from ..pipelines.inference import Verdicts, judge
from ..processing.text_requests import AskedAspect, Request
from ..processing.words import Span
from .metrics import AspectSentimentMetric, calibration_error, f1


@dataclass
class Outcome:
    """What a model said of a record: of its labelled aspects, and of the raw text if that can be scored."""

    record: Record
    given: Verdicts
    found: Verdicts | None = None


def span_of(aspect: Aspect) -> Span:
    return aspect["start"], aspect["end"]


def best_label(probabilities: list[float], labels: Sequence[str]) -> str:
    return labels[probabilities.index(max(probabilities))]


def with_temperature(probabilities: Sequence[float], temperature: float) -> list[float]:
    """The probabilities that the same logits give when divided by `temperature`."""
    powers = [probability ** (1 / temperature) for probability in probabilities]
    return [power / sum(powers) for power in powers]


def gold_request(record: Record) -> Request:
    """Asks about a record's labelled aspects."""
    return Request(record["text"], [AskedAspect("", [span_of(aspect)]) for aspect in labelled(record)])


def run_requests(
    model: Any, requests: Sequence[Request], on_progress: Callable[[int], Any] | None = None
) -> list[Verdicts]:
    verdicts: list[Verdicts] = []
    for pool in pools(requests):
        verdicts += judge(model, pool)
        if on_progress:
            on_progress(len(pool))
    return verdicts


def predict_records(model: Any, records: Sequence[Record], extract: bool = True) -> list[Outcome]:
    """Judge each record's labelled aspects. With `extract` and a tagger, also read exhaustive records from raw text."""
    given = [gold_request(record) for record in records]
    outcomes = [Outcome(record, verdicts) for record, verdicts in zip(records, run_requests(model, given), strict=True)]
    if extract and model.config.tagger:
        raw = [outcome for outcome in outcomes if outcome.record.get("exhaustive") is not False]
        requests = [Request(outcome.record["text"], None) for outcome in raw]
        for outcome, found in zip(raw, run_requests(model, requests), strict=True):
            outcome.found = found
    return outcomes


def gold_and_given(outcome: Outcome) -> list[tuple[Aspect, list[float]]]:
    """Each labelled aspect with its probabilities. One that the tokenizer sees nothing of has none, and is left out."""
    return [(a, outcome.given[span_of(a)]) for a in labelled(outcome.record) if span_of(a) in outcome.given]


def _extraction_scores(outcomes: Sequence[Outcome], labels: Sequence[str]) -> dict[str, float]:
    """Exact-span F1, without and with the label. A span with no usable polarity counts neither way."""
    spans = both = predicted = total = 0
    for outcome in outcomes:
        gold = {span_of(aspect): aspect["label"] for aspect in outcome.record["aspects"]}
        found = {s: best_label(p, labels) for s, p in (outcome.found or {}).items() if gold.get(s, "") is not None}
        spans += len(found.keys() & gold.keys())
        both += len(found.items() & gold.items())
        predicted += len(found)
        total += len(labelled(outcome.record))
    return {"span_f1": f1(spans, predicted, total), "end_to_end_f1": f1(both, predicted, total)}


def _group_accuracy(outcomes: Sequence[Outcome], labels: Sequence[str]) -> float:
    """ARTS's robustness score: the share of aspects that are right in every variant of their sentence."""
    right: dict[str, bool] = {}
    for outcome in outcomes:
        hits = all(best_label(p, labels) == aspect["label"] for aspect, p in gold_and_given(outcome))
        right[outcome.record["group"]] = right.get(outcome.record["group"], True) and hits
    return sum(right.values()) / len(right)


def score_outcomes(outcomes: Sequence[Outcome], labels: Sequence[str]) -> dict[str, float]:
    """All metrics, as fractions. `loss` is the mean cross-entropy of the gold labels."""
    texts = [pairs for pairs in map(gold_and_given, outcomes) if pairs]
    if not texts:
        raise ValueError("There is no labelled aspect to evaluate on.")
    flat = [(aspect["label"], probabilities) for text in texts for aspect, probabilities in text]
    check_labels([gold for gold, _ in flat], labels)
    scores: dict[str, float] = AspectSentimentMetric().compute(
        predictions=[[best_label(probabilities, labels) for _, probabilities in text] for text in texts],
        references=[[aspect["label"] for aspect, _ in text] for text in texts],
    )
    scores["loss"] = -sum(math.log(max(p[labels.index(gold)], 1e-12)) for gold, p in flat) / len(flat)
    correct = [best_label(p, labels) == gold for gold, p in flat]
    scores["calibration_error"] = calibration_error([max(p) for _, p in flat], correct)
    if all("group" in outcome.record for outcome in outcomes):
        scores["group_accuracy"] = _group_accuracy(outcomes, labels)
    if raw := [outcome for outcome in outcomes if outcome.found is not None]:
        scores |= _extraction_scores(raw, labels)
    return scores


def label_keys(config: Any) -> list[str]:
    """A model's labels as records spell them."""
    return [label.lower() for label in config.labels]


def check_labels(found: Sequence[str], labels: Sequence[str]) -> None:
    if unknown := sorted(set(found) - set(labels)):
        raise ValueError(f"The data has the label {unknown[0]!r}, but the model's labels are {', '.join(labels)}.")


def fit_temperature(outcomes: Sequence[Outcome], labels: Sequence[str]) -> float:
    """The factor on the temperature, from 1/4 to 8, that gives the gold labels the highest likelihood."""
    pairs = [pair for outcome in outcomes for pair in gold_and_given(outcome)]
    logits = torch.tensor([probabilities for _, probabilities in pairs]).clamp(min=1e-30).log()
    gold = torch.tensor([labels.index(aspect["label"]) for aspect, _ in pairs])
    factors = torch.logspace(-2, 3, 201, base=2).tolist()
    return float(min(factors, key=lambda factor: float(torch.nn.functional.cross_entropy(logits / factor, gold))))


def rescale(outcomes: Sequence[Outcome], factor: float) -> list[Outcome]:
    """The outcomes as they would be with the temperature multiplied by `factor`."""
    return [
        Outcome(o.record, {span: with_temperature(p, factor) for span, p in o.given.items()}, o.found) for o in outcomes
    ]
