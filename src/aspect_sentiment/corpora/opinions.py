"""Records with opinions: what every reader of them shares."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..processing.text_requests import MAX_ASPECTS
from ..processing.words import Pair, Span, overlaps
from .records import Coverage, Opinion, Record, clean_label, make_aspect, make_record, opinions_of, pair_of


def make_opinion(pair: Pair, label: Any, topic: str | None = None) -> Opinion:
    (start, end), (first, last) = (span or (None, None) for span in pair)
    label, topic = clean_label(label), topic and " ".join(topic.split())
    return Opinion(start=start, end=end, opinion_start=first, opinion_end=last, label=label, topic=topic)


def nearest_pair(aspects: Sequence[Span], opinions: Sequence[Span]) -> Pair:
    """Of the mentions of an aspect and of an opinion, the two that stand closest, or else the first."""
    if not aspects or not opinions:
        return next(iter(aspects), None), next(iter(opinions), None)
    pairs = ((aspect, opinion) for aspect in aspects[:100] for opinion in opinions[:100])
    return min(pairs, key=lambda pair: (overlaps(*pair), abs(sum(pair[0]) - sum(pair[1]))))


def opinion_record(
    text: str, opinions: Iterable[Opinion], coverage: Coverage = "all", exhaustive: bool = True
) -> Record:
    """A record whose aspects are those of its opinions.

    A verdict that is marked without words is in the text all the same, so such a record covers only `some` opinions.
    """
    distinct = list({tuple(opinion.values()): opinion for opinion in opinions}.values())
    if len(distinct) > MAX_ASPECTS:
        raise ValueError(f"the text is over the limit of {MAX_ASPECTS:,} opinions")
    aspects = [make_aspect(text, *aspect, each["label"]) for each in distinct if (aspect := pair_of(each)[0])]
    unspoken = any(each["opinion_start"] is None and each["label"] not in ("neutral", None) for each in distinct)
    if coverage == "all" and (unspoken or not exhaustive):
        coverage = "some"
    return make_record(text, aspects, exhaustive) | {"opinions": distinct, "opinion_coverage": coverage}


def with_topics(records: list[Record]) -> list[Record]:
    """Give the records of one source the list of its topics."""
    names = sorted({each["topic"] for record in records for each in opinions_of(record) if each["topic"]})
    return [record | {"topics": names} if names and "opinions" in record else record for record in records]
