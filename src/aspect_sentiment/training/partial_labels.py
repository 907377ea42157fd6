"""Data that leaves marks out: noticing it, and keeping it away from the heads that it would mislead."""

import logging
from collections.abc import Sequence
from typing import Any

from ..corpora.records import Record, span_of
from ..evaluation.outcomes import label_keys
from ..pipelines.inference import judge
from ..pipelines.judgements import best_label
from ..processing.text_requests import Request
from ..processing.words import overlaps
from ..ready.resolve import load_model

logger = logging.getLogger(__name__)

CHECKED_TEXTS = 200
SURE = 0.9  # the probability, of both the span and its label, from which an aspect is sure
MIN_LEFT_OUT, MIN_LEFT_OUT_SHARE = 5, 0.25


def for_classifying(record: Record) -> Record:
    """A record that teaches labels, links and topics, and does not say what is not an aspect or an opinion."""
    has_words = record.get("opinion_coverage") in ("all", "named")
    return record | {"exhaustive": False, "opinion_coverage": "some"} if has_words else record | {"exhaustive": False}


def for_heads(record: Record, settings: Any) -> Record:
    """The record without what it would teach the heads that the run's `settings` turn off."""
    if settings.tagger is False:
        record = for_classifying(record)
    if settings.opinions is False:
        return record | {"opinions": None, "topics": None}
    return record | {"topics": None} if settings.topics is False else record


def sure_aspects(model: Any, records: Sequence[Record]) -> list[tuple[str, bool]]:
    """Each aspect that the model is sure of, and whether it is marked. Few people mark neutral ones."""
    labels, sure = label_keys(model.config), []
    judged = judge(model.eval(), [Request(record["text"], None) for record in records], threshold=SURE)
    for record, judgements in zip(records, judged, strict=True):
        for aspect, _, probabilities, *_ in judgements:
            if aspect and max(probabilities) >= SURE and best_label(probabilities, labels) != "neutral":
                is_marked = any(overlaps(aspect, span_of(each)) for each in record["aspects"])
                sure.append((record["text"][slice(*aspect)], is_marked))
    return sure


def unmarked_aspects(model: Any, records: Sequence[Record]) -> str | None:
    """The evidence, if texts that claim to mark every aspect leave out many that the model is sure of."""
    complete = [record for record in records if record.get("exhaustive", True)] if model.config.tagger else []
    sure = sure_aspects(model, complete[:: len(complete) // CHECKED_TEXTS + 1])
    left_out = [term for term, is_marked in sure if not is_marked]
    if len(left_out) < max(MIN_LEFT_OUT, MIN_LEFT_OUT_SHARE * len(sure)):
        return None
    examples = ", ".join(map(repr, list(dict.fromkeys(left_out))[:3]))
    return f"leaves out {len(left_out)} of {len(sure)} aspects that a trained model is sure of, such as {examples}"


def is_partial(model: Any, records: Sequence[Record], source: str, stated: bool | None) -> bool:
    """Whether the records must not teach a trained model absence: as the user `stated`, or else as they look."""
    if stated is not None:
        return stated
    if evidence := unmarked_aspects(model, records):
        logger.warning(
            "%s %s. So it teaches labels, and not which words are aspects. "
            "If those words are no aspects to you, set `partial_labels` to false.",
            source,
            evidence,
        )
    return evidence is not None


def check_complete(records: Sequence[Record], source: str) -> None:
    """A new tagger has nothing else to learn from, so labels that look partial to a ready model stop the run."""
    if evidence := unmarked_aspects(load_model("small"), records):
        raise ValueError(
            f"{source} {evidence}, and a new model would learn to miss them. Start from --model small, which finds "
            "aspects already, or pass --partial_labels true for a model that only judges given aspects. "
            "If those words are no aspects to you, pass --partial_labels false."
        )
