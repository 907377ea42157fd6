"""The scores of aspect sentiment, as an `evaluate` metric that needs no network."""

from collections.abc import Sequence
from typing import Any

import datasets
import evaluate
import numpy as np
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

CALIBRATION_BINS = 10


def f1(hits: int, predicted: int, gold: int) -> float:
    return 2 * hits / (predicted + gold) if predicted + gold else 0.0


def _scores(pairs: Sequence[tuple[str, str]]) -> tuple[dict[str, float], dict[str, float]]:
    """Overall and per-class scores of (gold, predicted) pairs. Macro-F1 is over the labels on either side."""
    gold, predicted = zip(*pairs, strict=True)
    labels = sorted({*gold, *predicted})
    precisions, recalls, f1s, _ = precision_recall_fscore_support(gold, predicted, labels=labels, zero_division=0)
    by_class = {
        f"{kind}_{label}": float(values[index])
        for index, label in enumerate(labels)
        for kind, values in (("precision", precisions), ("recall", recalls), ("f1", f1s))
    }
    return {"aspects": len(pairs), "accuracy": accuracy_score(gold, predicted), "macro_f1": float(f1s.mean())}, by_class


def calibration_error(confidences: Sequence[float], correct: Sequence[bool]) -> float:
    """Expected calibration error: the gap between confidence and accuracy, averaged over equal-width bins."""
    confidence = np.asarray(confidences)
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, weights=confidence - np.asarray(correct))).sum() / len(confidence))


class AspectSentimentMetric(evaluate.Metric):
    """Accuracy, macro-F1 and per-class scores. Each prediction and reference is the list of one text's labels."""

    def __init__(self) -> None:
        super().__init__(keep_in_memory=True)

    def _info(self) -> Any:
        labels = datasets.List(datasets.Value("string"))
        features = datasets.Features(predictions=labels, references=labels)
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=features)

    def _compute(self, predictions: list[list[str]], references: list[list[str]]) -> dict[str, float]:
        texts = [list(zip(gold, given, strict=True)) for gold, given in zip(references, predictions, strict=True)]
        overall, by_class = _scores([pair for text in texts for pair in text])
        if several := [pair for text in texts if len(text) > 1 for pair in text]:
            overall |= {f"multi_{name}": value for name, value in _scores(several)[0].items()}
        return overall | by_class
