"""The format of the written corpus: a text on each line, with its marks inside it. See docs/labelling.md."""

import re
from pathlib import Path

from ..processing.words import Span
from ..tables.text_files import text_lines
from .opinions import make_opinion, opinion_record, with_topics
from .records import Problems, Record

_MARK = re.compile(r"\{(\d+(?:,\d+)*) ([^{}|]+)(?:\|([-+=](?:;[-+=])*)\|([^{}|]+))?\}")
_LABELS = {"-": "negative", "=": "neutral", "+": "positive"}


def _read_line(line: str) -> Record:
    text, position = "", 0
    marked: list[tuple[Span, str, str, str]] = []
    aspects: dict[str, Span | None] = {"0": None}
    for mark in _MARK.finditer(line):
        numbers, words, labels, topics = mark.groups()
        text += line[position : mark.start()] + words
        span, position = (len(text) - len(words), len(text)), mark.end()
        if labels is None:
            aspects[numbers] = span
            continue
        targets = numbers.split(",")
        labels, topics = (each.split(";") if ";" in each else [each] * len(targets) for each in (labels, topics))
        marked += zip([span] * len(targets), targets, labels, topics, strict=True)
    text += line[position:]
    if re.search("[{}|]", text) or {number for _, number, _, _ in marked} | {"0"} != aspects.keys():
        raise ValueError("a mark is broken, or the opinions' numbers are not those of the aspects")
    return opinion_record(text, [make_opinion((aspects[n], span), _LABELS[s], topic) for span, n, s, topic in marked])


def read_marked_lines(path: Path) -> list[Record]:
    records, problems = [], Problems(path)
    for number, line in enumerate(text_lines(path), 1):
        with problems.at(number):
            records.append(_read_line(line.rstrip("\r\n")))
    problems.raise_any()
    return with_topics(records)
