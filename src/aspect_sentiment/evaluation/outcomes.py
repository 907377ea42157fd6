"""What a model says of labelled records, by the same road that the pipeline takes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ..configuration.configuration_base import AspectSentimentConfig
from ..corpora.records import Aspect, Record, labelled, span_of
from ..pipelines.batching import pools
from ..pipelines.inference import judge
from ..pipelines.model_protocol import SentimentModel
from ..processing.text_requests import AskedAspect, Request
from ..processing.words import Span

Verdicts = dict[Span, list[float]]  # label probabilities for each aspect


@dataclass
class Outcome:
    """What a model said of a record: of its labelled aspects, and of the raw text if that can be scored."""

    record: Record
    given: Verdicts
    found: Verdicts | None = None


def best_label(probabilities: list[float], labels: Sequence[str]) -> str:
    return labels[probabilities.index(max(probabilities))]


def gold_request(record: Record) -> Request:
    """Asks about a record's labelled aspects."""
    return Request(record["text"], [AskedAspect("", [span_of(aspect)]) for aspect in labelled(record)])


def run_requests(
    model: SentimentModel, requests: Sequence[Request], on_progress: Callable[[int], Any] | None = None
) -> list[Verdicts]:
    verdicts: list[Verdicts] = []
    for pool in pools(requests):
        verdicts += map(dict, judge(model, pool))
        if on_progress:
            on_progress(len(pool))
    return verdicts


def predict_records(model: SentimentModel, records: Sequence[Record], extract: bool = True) -> list[Outcome]:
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


def label_keys(config: AspectSentimentConfig) -> list[str]:
    """A model's labels as records spell them."""
    return [label.lower() for label in config.labels]


def check_labels(found: Iterable[str | None], labels: Sequence[str]) -> None:
    if unknown := sorted(set(filter(None, found)) - set(labels)):
        raise ValueError(f"The data has the label {unknown[0]!r}, but the model's labels are {', '.join(labels)}.")
