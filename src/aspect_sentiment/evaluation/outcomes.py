"""What a model says of labelled records, by the same road that the pipeline takes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import Any

from ..configuration.configuration_base import AspectSentimentConfig
from ..corpora.records import Aspect, Record, labelled, span_of
from ..pipelines.batching import pools
from ..pipelines.inference import judge
from ..pipelines.judgements import Judgement, by_aspect, by_opinion, worth_showing
from ..pipelines.model_protocol import SentimentModel
from ..pipelines.phrases import topic_assigner
from ..pipelines.topic_rules import OVERALL
from ..processing.text_requests import AskedAspect, Request
from ..processing.topic_requests import Topic
from ..processing.words import Span

Verdicts = dict[Span, list[float]]  # label probabilities for each aspect


@dataclass
class Outcome:
    """What a model said of a record: of its labelled aspects, and of the raw text if that can be scored."""

    record: Record
    given: Verdicts
    found: Verdicts | None = None
    opinions: list[Judgement] | None = None
    topics: list[str | None] | None = None  # of each of `opinions`, among the record's own


def raw_request(record: Record) -> Request:
    """Asks the model to find what is in a record's text."""
    return Request(record["text"], None, record.get("question"))


def gold_request(record: Record) -> Request:
    """Asks about a record's labelled aspects."""
    aspects = [AskedAspect("", [span_of(aspect)]) for aspect in labelled(record)]
    return Request(record["text"], aspects, record.get("question"))


def run_requests(
    model: SentimentModel,
    requests: Sequence[Request],
    on_progress: Callable[[int], Any] | None = None,
    opinions: bool = False,
) -> Iterator[list[Judgement]]:
    for pool in pools(requests):
        yield from judge(model, pool, opinions=opinions)
        if on_progress:
            on_progress(len(pool))


def predict_records(model: SentimentModel, records: Sequence[Record], extract: bool = True) -> list[Outcome]:
    """Judge each record's labelled aspects, and read from raw text what both the model and the record can speak for.

    That is opinions and topics, and with `extract` the aspects of exhaustive records.
    """
    config, given = model.config, run_requests(model, list(map(gold_request, records)))
    outcomes = [Outcome(record, by_aspect(judged)) for record, judged in zip(records, given, strict=True)]
    if not config.tagger:
        return outcomes

    def has_opinions(record: Record) -> bool:
        return config.opinions and record.get("opinions") is not None

    def has_aspects(record: Record) -> bool:
        return extract and record.get("exhaustive") is not False

    assigner = cache(lambda names: topic_assigner(model, dict.fromkeys(names, Topic())))
    raw = [outcome for outcome in outcomes if has_aspects(outcome.record) or has_opinions(outcome.record)]
    requests = [raw_request(outcome.record) for outcome in raw]
    for outcome, judged in zip(raw, run_requests(model, requests, opinions=config.opinions), strict=True):
        outcome.found = by_aspect(judged) if has_aspects(outcome.record) else None
        if has_opinions(outcome.record):
            opinions, topics = by_opinion(judged), None
            if config.topics and (names := scored_topics(outcome.record)):
                topics = [match.topic for match in assigner(names).matches([opinions])[0]]
            shown = worth_showing(opinions, label_keys(config), topics)
            outcome.opinions = list(compress(opinions, shown))
            outcome.topics = None if topics is None else list(compress(topics, shown))
    return outcomes


def scored_topics(record: Record) -> tuple[str, ...]:
    """A record's topics as a user would ask for them: without the one for remarks on the whole thing."""
    return tuple(name for name in record.get("topics") or () if name != OVERALL)


def gold_and_given(outcome: Outcome) -> list[tuple[Aspect, list[float]]]:
    """Each labelled aspect with its probabilities. One that the tokenizer sees nothing of has none, and is left out."""
    return [(a, outcome.given[span_of(a)]) for a in labelled(outcome.record) if span_of(a) in outcome.given]


def label_keys(config: AspectSentimentConfig) -> list[str]:
    """A model's labels as records spell them."""
    return [label.lower() for label in config.labels]


def check_labels(found: Iterable[str | None], labels: Sequence[str]) -> None:
    if unknown := sorted(set(filter(None, found)) - set(labels)):
        raise ValueError(f"The data has the label {unknown[0]!r}, but the model's labels are {', '.join(labels)}.")
