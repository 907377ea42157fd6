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
from ..evaluation.topic_scores import ERROR_TYPES, Compared, score_topics, topic_errors
from ..pipelines.judgements import best_label
from ..pipelines.model_protocol import SentimentModel
from ..tables.reading import Row
from ..tables.writing import write_rows
from .terminal import printable

CASE_TYPES: dict[str, set[type]] = {
    "text": {str}, "aspect": {str}, "start": {int}, "end": {int}, "label": {str}, "predicted": {str}, "score": {float},
}  # fmt: skip
KINDS = ("precision", "recall", "f1")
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


def evaluate_topics(
    compared: Sequence[Compared], names: Sequence[str], errors: Path | None, overwrite: bool = False
) -> dict[str, Any]:
    if errors is not None:
        write_rows(errors, ERROR_TYPES, topic_errors(compared), overwrite=overwrite)
    return score_topics(compared, names)


def _by_class(scores: dict[str, Any]) -> Table:
    table = Table("true \\ predicted")
    for name in (*scores["confusion"], *KINDS):
        table.add_column(Text(printable(name)), justify="right")
    for label, counts in scores["confusion"].items():
        shares = [f"{scores.get(f'{kind}_{label}', 0):.1%}" for kind in KINDS]
        table.add_row(Text(printable(label)), *map(str, counts.values()), *shares)
    return table


def _by_topic(scores: dict[str, Any]) -> Table:
    table = Table("topic")
    for name in ("codes", *KINDS):
        table.add_column(name, justify="right")
    for topic, own in scores["topics"].items():
        table.add_row(Text(printable(topic)), str(own["codes"]), *(f"{own[kind]:.1%}" for kind in KINDS))
    return table


def print_scores(scores: dict[str, Any]) -> None:
    overall, parts = Table("metric", "value"), {"confusion": _by_class, "topics": _by_topic}
    for name, value in scores.items():
        if name not in parts and name.partition("_")[0] not in KINDS:
            overall.add_row(name, f"{round(value, 3):g}" if name.endswith(NOT_SHARES) else f"{value:.2%}")
    Console().print(overall, *(table(scores) for name, table in parts.items() if name in scores))
