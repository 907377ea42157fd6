"""What `evaluate` shows: metrics, a confusion matrix and the wrong cases."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..corpora.records import Record, labelled
from ..evaluation.outcomes import Outcome, check_labels, gold_and_given, label_keys, predict_records
from ..evaluation.scoring import score_outcomes
from ..pipelines.judgements import best_label
from ..pipelines.model_protocol import SentimentModel
from ..tables.reading import Row
from ..tables.writing import write_rows
from .terminal import printable

CASE_TYPES: dict[str, set[type]] = {
    "text": {str}, "aspect": {str}, "start": {int}, "end": {int}, "label": {str}, "predicted": {str}, "score": {float},
}  # fmt: skip
NOT_SHARES = ("aspects", "loss", "hops_to_opinion")


def _cases(outcomes: Sequence[Outcome], labels: Sequence[str]) -> Iterator[Row]:
    for outcome in outcomes:
        text = outcome.record["text"]
        for aspect, probabilities in gold_and_given(outcome):
            verdict = {"predicted": best_label(probabilities, labels), "score": max(probabilities)}
            yield {"text": text, "aspect": text[aspect["start"] : aspect["end"]], **aspect, **verdict}


def evaluate_model(
    model: SentimentModel, records: list[Record], extract: bool, errors: Path | None, overwrite: bool = False
) -> dict[str, Any]:
    """The metrics, and `confusion[gold][predicted]`. The wrong cases go to `errors`, the surest first."""
    labels = label_keys(model.config)
    check_labels([aspect["label"] for record in records for aspect in labelled(record)], labels)
    if extract and not model.config.tagger:
        raise ValueError("--extract needs a model that can find aspects, and this one has no tagger.")
    outcomes = predict_records(model, records, extract)
    scores, cases = score_outcomes(outcomes, labels), list(_cases(outcomes, labels))
    if errors is not None:
        wrong = (case for case in cases if case["label"] != case["predicted"])
        write_rows(errors, CASE_TYPES, sorted(wrong, key=lambda case: -case["score"]), overwrite=overwrite)
    counts = Counter((case["label"], case["predicted"]) for case in cases)
    return {**scores, "confusion": {gold: {label: counts[gold, label] for label in labels} for gold in labels}}


def print_scores(scores: dict[str, Any]) -> None:
    kinds, confusion = ("precision", "recall", "f1"), scores["confusion"]
    overall = Table("metric", "value")
    for name, value in scores.items():
        if name != "confusion" and name.partition("_")[0] not in kinds:
            overall.add_row(name, f"{round(value, 3):g}" if name.endswith(NOT_SHARES) else f"{value:.2%}")
    by_class = Table("true \\ predicted")
    for name in (*confusion, *kinds):
        by_class.add_column(Text(printable(name)), justify="right")
    for label, counts in confusion.items():
        shares = [f"{scores.get(f'{kind}_{label}', 0):.1%}" for kind in kinds]
        by_class.add_row(Text(printable(label)), *map(str, counts.values()), *shares)
    Console().print(overall, by_class)
