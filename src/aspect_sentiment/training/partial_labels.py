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

logger = logging.getLogger(__name__)

CHECKED_TEXTS = 200
SURE = 0.9  # the probability, of both the span and its label, from which an aspect is sure
MIN_LEFT_OUT, MIN_LEFT_OUT_SHARE = 5, 0.25


def _for_classifying(record: Record) -> Record:
    """A record that teaches labels, links and topics, and does not say what is not an aspect or an opinion."""
    has_words = record.get("opinion_coverage") in ("all", "named")
    return record | {"exhaustive": False, "opinion_coverage": "some"} if has_words else record | {"exhaustive": False}


def for_heads(record: Record, settings: Any) -> Record:
    """The record without what it would teach the heads that the run's `settings` turn off."""
    if settings.tagger is False:
        record = _for_classifying(record)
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


def warn_of_unmarked(model: Any, records: Sequence[Record], source: str) -> None:
    """Warn if texts that claim to mark every aspect leave out many that the starting model is sure of."""
    complete = [record for record in records if record["exhaustive"]] if model.config.tagger else []
    sure = sure_aspects(model, complete[:: len(complete) // CHECKED_TEXTS + 1])
    left_out = [term for term, is_marked in sure if not is_marked]
    if len(left_out) >= max(MIN_LEFT_OUT, MIN_LEFT_OUT_SHARE * len(sure)):
        logger.warning(
            "%s leaves out %d of %d aspects that the starting model is sure of, such as %s. Training will teach it "
            "not to find them. If that is not what you want, mark every aspect or pass --tagger false.",
            source, len(left_out), len(sure), ", ".join(map(repr, list(dict.fromkeys(left_out))[:3])),
        )  # fmt: skip
