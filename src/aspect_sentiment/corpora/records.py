"""The one record schema, and the checks that every reader shares."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, NotRequired, TypedDict, cast

import regex

from ..processing.text_requests import MAX_ASPECTS, MAX_CHARACTERS, is_missing
from ..processing.words import Pair, Span, plain

SHOWN_PROBLEMS = 20


class Aspect(TypedDict):
    start: int
    end: int
    label: str | None  # `None` where it has no usable polarity
    probabilities: NotRequired[list[float]]  # a teacher's, learnt in place of the label


class Opinion(TypedDict):
    """An aspect-opinion pair. The offsets of either are `None` where the text has no words for it."""

    start: int | None
    end: int | None
    opinion_start: int | None
    opinion_end: int | None
    label: str | None
    topic: str | None
    request: NotRequired[bool | None]  # whether it asks for a change, where that is marked
    probabilities: NotRequired[list[float]]
    cosines: NotRequired[list[int]]  # a teacher's, in thousandths, with each of the record's `phrases`


# Whose opinion words a record marks: every opinion's, those of the opinions about named aspects, some, or none.
Coverage = Literal["all", "named", "some", "none"]


class Record(TypedDict):
    """A text, its marks, and how much of it they cover."""

    text: str
    aspects: list[Aspect]
    exhaustive: bool  # every aspect is marked, so the text can train the tagger
    opinions: NotRequired[list[Opinion] | None]  # `None` or absent where they were not annotated
    opinion_coverage: NotRequired[Coverage]
    topics: NotRequired[list[str] | None]  # the names that its opinions' topics were chosen from, if they have any
    codebook: NotRequired[str | None]  # the one of ours that it is coded against, mere mentions included
    phrases: NotRequired[list[str]]  # a codebook that a teacher has made up for it
    question: NotRequired[str | None]  # that the text answers
    original: NotRequired[str]  # the text that it is a translation of
    group: NotRequired[str]  # shared by the variants of one sentence


class Problems:
    """Collects the bad rows of one source, so that one error names them all."""

    def __init__(self, source: object, unit: str = "line") -> None:
        self.source, self.unit = source, unit
        self.messages: list[str] = []

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        """Note a `ValueError` from the block as a problem of this line, and go on."""
        try:
            yield
        except ValueError as error:
            self.messages.append(f"{self.source}, {self.unit} {line}: {error}")

    @staticmethod
    @contextmanager
    def well_formed(what: str) -> Iterator[None]:
        """Turn a failure to take another tool's nested values apart into a problem of the row."""
        try:
            yield
        except (AttributeError, KeyError, SyntaxError, TypeError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"this is not {what} ({cause})") from None

    def raise_any(self) -> None:
        if self.messages:
            more = len(self.messages) - SHOWN_PROBLEMS
            raise ValueError("\n".join(self.messages[:SHOWN_PROBLEMS] + [f"... and {more} more"] * (more > 0)))


def clean_label(label: Any) -> str | None:
    """Labels compare in lower case. `conflict` is no usable polarity."""
    if is_missing(label):
        return None
    if not isinstance(label, str | int | float):
        raise ValueError(f"a label must be a word or a number, but is {label!r:.60}")
    name = re.sub(r"^(-?\d+)\.0+$", r"\1", " ".join(str(label).lower().split()))
    if not name:
        raise ValueError("the label is empty")
    return None if name == "conflict" else name


def whole_number(value: Any, name: str) -> int:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not number.is_integer():
        raise ValueError(f"`{name}` must be a whole number, but is {value!r:.60}")
    return int(number)


def check_text(text: Any) -> str:
    if not isinstance(text, str):
        raise ValueError("the text is missing" if is_missing(text) else f"the text is not a string: {text!r:.60}")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the text is over the limit of {MAX_CHARACTERS:,} characters")
    return text


def make_aspect(text: str, start: Any, end: Any, label: Any, term: str | None = None) -> Aspect:
    """A checked aspect. If `term` is given, the offsets have to point at it."""
    start, end = whole_number(start, "start"), whole_number(end, "end")
    if not 0 <= start < end <= len(text) or text[start:end].isspace():
        raise ValueError(f"offsets {start} to {end} mark no words of the text, which has {len(text)} characters")
    if term is not None and plain(text[start:end]).lower().split() != plain(term).lower().split():
        raise ValueError(f"offsets {start} to {end} mark {text[start:end]!r:.60}, not {term!r:.60}")
    return {"start": start, "end": end, "label": clean_label(label)}


def make_record(text: str, aspects: Iterable[Aspect], exhaustive: bool = True) -> Record:
    """A record with each span once, in text order. A span with two different labels has no usable one."""
    labels: dict[Span, str | None] = {}
    for aspect in aspects:
        span = span_of(aspect)
        labels[span] = aspect["label"] if labels.get(span, aspect["label"]) == aspect["label"] else None
    if len(labels) > MAX_ASPECTS:
        raise ValueError(f"the text is over the limit of {MAX_ASPECTS:,} aspects")
    merged: list[Aspect] = [{"start": start, "end": end, "label": labels[start, end]} for start, end in sorted(labels)]
    return {"text": text, "aspects": merged, "exhaustive": exhaustive}


def join_by_text(rows: Iterable[tuple[str, Aspect]], exhaustive: bool = True) -> list[Record]:
    """Join one-aspect rows by their text. A span that repeats opens another record, so that every row still counts."""
    records: list[Record] = []
    latest: dict[str, tuple[Record, set[Span]]] = {}
    for text, aspect in rows:
        span = span_of(aspect)
        if text not in latest or span in latest[text][1]:
            records.append({"text": text, "aspects": [], "exhaustive": exhaustive and text not in latest})
            latest[text] = records[-1], set()
        latest[text][0]["aspects"].append(aspect)
        latest[text][1].add(span)
    return [make_record(record["text"], record["aspects"], record["exhaustive"]) for record in records]


def span_of(aspect: Aspect) -> Span:
    return aspect["start"], aspect["end"]


def pair_of(opinion: Opinion) -> Pair:
    aspect, words = (opinion["start"], opinion["end"]), (opinion["opinion_start"], opinion["opinion_end"])
    return cast(Pair, tuple(None if span[0] is None else span for span in (aspect, words)))


def opinions_of(record: Record) -> list[Opinion]:
    return record.get("opinions") or []


def moved(marks: Iterable[Any], place: Callable[[int], int]) -> list[Any]:
    """Aspects or opinions with each offset at its new `place`."""
    offsets = ("start", "end", "opinion_start", "opinion_end")
    return [mark | {key: place(mark[key]) for key in offsets if mark.get(key) is not None} for mark in marks]


def labels_in(records: Iterable[Record]) -> Iterator[str]:
    """The label of each aspect, and of each opinion that has words."""
    for record in records:
        marks = [*record["aspects"], *(each for each in opinions_of(record) if each["opinion_start"] is not None)]
        yield from (label for mark in marks if (label := cast(Aspect, mark)["label"]))


def labelled(record: Record) -> list[Aspect]:
    """The aspects that the classifier learns from and is scored on."""
    return [aspect for aspect in record["aspects"] if aspect["label"] is not None]


def text_key(text: str) -> str:
    """Equal for texts that differ only in case, spaces and punctuation."""
    return "".join(regex.findall(r"[\p{L}\p{N}]\p{M}*", unicodedata.normalize("NFC", text.casefold())))
