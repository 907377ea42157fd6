"""What a sample of texts says, as words and vectors to find topics in."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..masking import find_contacts
from ..pipelines.judgements import Vectors, best_label
from ..processing.words import overlaps
from ..report.grouping import name_aspects
from .proposal import MAX_OPINIONS, JudgedText


class Remark(NamedTuple):
    """An opinion: the number of its text, and its words in lower case."""

    text: int
    aspect: str | None
    opinion: str | None
    is_complaint: bool = False


def first_texts(judged: Iterable[JudgedText]) -> list[JudgedText]:
    texts, total = [], 0
    for text, judgements in judged:
        total += len(judgements)
        if total > MAX_OPINIONS:
            break
        texts.append((text, judgements))
    return texts


def read_remarks(texts: Sequence[JudgedText], labels: Sequence[str]) -> tuple[list[Remark], Vectors]:
    """The opinions, the aspects without one, and the texts with neither. An aspect has one spelling.

    Topics are shared, so words that touch an email address or a phone number can be no name and no example.
    """
    remarks, vectors = [], []
    for number, (text, judgements) in enumerate(texts):
        contacts = [(contact.start, contact.end) for contact in find_contacts(text)]
        for each in judgements:
            label = best_label(each.probabilities, labels).lower()
            is_private = any(overlaps(span, contact) for span in each.pair if span for contact in contacts)
            if not is_private and (len(judgements) == 1 or not each.is_whole_text):
                aspect, opinion = (span and " ".join(text[slice(*span)].lower().split()) for span in each.pair)
                remarks.append(Remark(number, aspect, opinion, label == "negative"))
                vectors.append(each.topic_vector)
    spelling = name_aspects(Counter(remark.aspect for remark in remarks if remark.aspect), {})
    spelt = [remark._replace(aspect=remark.aspect and spelling[remark.aspect]) for remark in remarks]
    return spelt, np.array(vectors, dtype=np.float32)


def texts_of_each(pairs: Iterable[tuple[int, str | None]]) -> Counter[str]:
    """How many texts have each phrase, from pairs of a text and a phrase."""
    return Counter(phrase for _, phrase in dict.fromkeys(pairs) if phrase)
