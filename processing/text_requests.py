"""Checking one text and the aspects asked about it."""

import math
import operator
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from .terms import TermFinder
from .words import Span

MAX_CHARACTERS = 1_000_000
MAX_ASPECTS = 10_000
MAX_MENTIONS = 500_000
MAX_QUESTION_CHARACTERS = 10_000


class AskedAspect(NamedTuple):
    """An aspect's name in the results, and where the text mentions it, which may be nowhere."""

    name: str
    mentions: list[Span]


@dataclass
class Request:
    """One text to analyse. Where `aspects` is `None`, the model is to find them."""

    text: str
    aspects: list[AskedAspect] | None
    question: str | None = None  # that the text answers

    @property
    def spans(self) -> tuple[Span, ...] | None:
        """The distinct mentions in text order, so that the order of asking cannot matter."""
        if self.aspects is None:
            return None
        return tuple(sorted({span for aspect in self.aspects for span in aspect.mentions}))

    def names_by_span(self) -> dict[Span | None, list[str]]:
        """The distinct names under which each mention was asked for, in the order of asking."""
        names: dict[Span | None, list[str]] = {}
        for name, span in dict.fromkeys((name, span) for name, mentions in self.aspects or () for span in mentions):
            names.setdefault(span, []).append(name)
        return names


def is_missing(value: Any) -> bool:
    """Whether `value` is how Python, NumPy or pandas writes an empty cell."""
    if value is None or ((pandas := sys.modules.get("pandas")) and (value is pandas.NA or value is pandas.NaT)):
        return True
    return type(value).__name__.startswith("float") and math.isnan(value)


def as_aspect_list(aspects: Any) -> list[Any] | None:
    """`aspects` as a list: a bare term or span is one aspect."""
    if is_missing(aspects):
        return None
    if isinstance(aspects, str | Mapping):
        return [aspects]
    if isinstance(aspects, bytes) or not isinstance(aspects, Iterable):
        raise TypeError(f"`aspects` must be a term or a list of terms and spans, but is {type(aspects).__name__}")
    listed = list(aspects)
    if len(listed) > MAX_ASPECTS:
        raise ValueError(f"{len(listed):,} aspects are over the limit of {MAX_ASPECTS:,} for one text")
    return listed


def as_question(question: Any) -> str | None:
    """A blank question is none."""
    if is_missing(question):
        return None
    if not isinstance(question, str):
        raise TypeError(f"`question` must be a string, but is {type(question).__name__}")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise ValueError(f"`question` is over the limit of {MAX_QUESTION_CHARACTERS:,} characters")
    return question.strip() or None


def _locate(aspect: Any, finder: TermFinder) -> AskedAspect:
    if isinstance(aspect, str):
        return AskedAspect(str(aspect), finder.mentions(aspect))
    try:
        start, end = operator.index(aspect["start"]), operator.index(aspect["end"])
    except (TypeError, KeyError, IndexError):
        raise TypeError(
            f"an aspect must be a string or have whole numbers as 'start' and 'end', but one is {aspect!r:.80}"
        ) from None
    text = finder.text
    if not text or text.isspace():
        return AskedAspect("", [])
    if not 0 <= start < end <= len(text):
        raise ValueError(f"offsets {start} to {end} are not a span of the text, which has {len(text)} characters")
    name = text[start:end]
    return AskedAspect(name, [] if name.isspace() else [(start, end)])


def _parse(item: Any, aspects: list[Any] | None, question: str | None) -> Request:
    if isinstance(item, Mapping):
        if "text" not in item:
            raise ValueError(f"a record needs a 'text' key, but has {list(item)}")
        question = as_question(item.get("question")) or question
        own = as_aspect_list(item.get("aspects", item.get("text_pair")))  # as other Hub models name it
        item, aspects = item["text"], aspects if own is None else own
    if not isinstance(item, str) and not is_missing(item):
        raise TypeError(f"a text must be a string, but is {type(item).__name__}")
    text = str(item) if isinstance(item, str) else ""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"{len(text):,} characters are over the limit of {MAX_CHARACTERS:,} for one text")
    if aspects is None:
        return Request(text, None, question)
    finder, located, mentions = TermFinder(text), [], 0
    for aspect in aspects:
        located.append(_locate(aspect, finder))
        mentions += len(located[-1].mentions)
        if mentions > MAX_MENTIONS:
            raise ValueError(f"the aspects' mentions are over the limit of {MAX_MENTIONS:,} for one text")
    return Request(text, located, question)


def parse_request(item: Any, aspects: list[Any] | None, position: int, question: str | None = None) -> Request:
    """Check a string or record. `aspects` and `question` apply unless it has its own; `position` names it in errors."""
    try:
        return _parse(item, aspects, question)
    except (TypeError, ValueError) as error:
        raise type(error)(f"Item {position}: {error}.") from None
