"""The labels of a run: catching a misspelt one, and adding a new one to a trained model."""

import logging
import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Any

import torch

from ..configuration.default_labels import DEFAULT_LABELS
from ..corpora.records import Record, labels_in
from ..evaluation.outcomes import label_keys
from ..modeling.heads import SentimentClassifier

logger = logging.getLogger(__name__)


def labels_of(records: Sequence[Record]) -> list[str]:
    """The data's labels: in the usual order if they are the usual ones, else sorted."""
    found = set(labels_in(records))
    return [label for label in DEFAULT_LABELS if label in found] if found <= set(DEFAULT_LABELS) else sorted(found)


def _is_nearly(label: str, known: str) -> bool:
    """Whether `label` abbreviates or misspells `known`. "unhappy" beside "happy", or "2 stars", does neither."""
    if re.findall(r"-?\d+", label) != re.findall(r"-?\d+", known):
        return False
    is_slip = abs(len(label) - len(known)) <= 1 and SequenceMatcher(None, label, known).ratio() >= 0.8
    return is_slip or (len(label) >= 3 and known.startswith(label))


def check_spelling(labels: Iterable[str], known: Sequence[str]) -> None:
    slips = [(label, name) for label in labels if label not in known for name in known if _is_nearly(label, name)]
    if slips:
        named = ", and ".join(f"{label!r} is nearly {name!r}" for label, name in slips)
        raise ValueError(
            f"The label {named}. Correct it, or give a label that is meant to be new a more distinct name."
        )


def _resized(old: SentimentClassifier, count: int, keep: bool) -> SentimentClassifier:
    """An added row starts as the mean of the kept ones, so it wins nowhere until it is trained."""
    new = SentimentClassifier(old.in_features, count)
    with torch.no_grad():
        for target, source in zip(new.parameters(), old.parameters(), strict=True) if keep else ():
            target[:] = source.mean(dim=0)
            target[: len(source)] = source
    return new


def adopt_labels(model: Any, labels: list[str], name: str) -> bool:
    """Give a trained model the data's labels. Returns whether it keeps its own, as it does if the data uses any."""
    config, known = model.config, label_keys(model.config)
    check_spelling(labels, known)
    new = [label for label in labels if label not in known]
    if not new:
        return True
    if keep := len(new) < len(labels):
        logger.warning("Adding to the labels of %s: %s. Its own keep their weights.", name, ", ".join(new))
    else:
        logger.warning("The data's labels (%s) are new to %s: its last layer starts afresh.", ", ".join(new), name)
    config.temperature = config.temperature if keep else 1.0
    names = config.labels + new if keep else new
    config.update({"id2label": dict(enumerate(names)), "label2id": {label: i for i, label in enumerate(names)}})
    for attribute, head in list(model.named_children()):
        if isinstance(head, SentimentClassifier):
            setattr(model, attribute, _resized(head, len(names), keep))
    return keep
