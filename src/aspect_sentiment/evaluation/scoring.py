"""The metrics of a model's outcomes."""

import math
from collections.abc import Mapping, Sequence

from ..corpora.records import Record, labelled, span_of
from ..pipelines.judgements import best_label
from ..processing.words import Span
from .metrics import AspectSentimentMetric, calibration_error, f1
from .opinion_scores import score_opinions
from .outcomes import Outcome, check_labels, gold_and_given


def extraction_scores(records: Sequence[Record], aspects: Sequence[Mapping[Span, str]]) -> dict[str, float]:
    """Exact-span F1 of each record's found `aspects`, without and with the label.

    A span with no usable polarity counts neither way.
    """
    spans = both = predicted = total = 0
    for record, own in zip(records, aspects, strict=True):
        gold = {span_of(aspect): aspect["label"] for aspect in record["aspects"]}
        found = {span: label for span, label in own.items() if gold.get(span, "") is not None}
        spans += len(found.keys() & gold.keys())
        both += len(found.items() & gold.items())
        predicted += len(found)
        total += len(labelled(record))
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
        found = [{span: best_label(p, labels) for span, p in (outcome.found or {}).items()} for outcome in raw]
        scores |= extraction_scores([outcome.record for outcome in raw], found)
    return scores | score_opinions(outcomes, labels)
