"""The format of the written corpus: a text on each line, with its marks inside it. See feedback/README.md."""

import re
from pathlib import Path

from ..processing.words import Span
from ..tables.text_files import text_lines
from .opinions import make_opinion, opinion_record, with_topics
from .records import Problems, Record

_MARK = re.compile(r"\{(\d+(?:,\d+)*) ([^{}|]+)(?:\|([-+=?](?:;[-+=?])*)\|([^{}|]+))?\}")
_LABELS = {"-": "negative", "=": "neutral", "+": "positive", "?": "negative"}
_REQUEST = "?"
_QUESTION_END = " >> "


def _read_line(line: str, marks_requests: bool) -> Record:
    question, _, line = line.rpartition(_QUESTION_END)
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
    opinions = []
    for span, number, sign, topic in marked:
        opinions.append(make_opinion((aspects[number], span), _LABELS[sign], topic))
        if marks_requests:
            opinions[-1]["request"] = sign == _REQUEST
    record = opinion_record(text, opinions)
    return record | {"question": question} if question else record


def read_marked_lines(path: Path) -> list[Record]:
    """In a file that marks no request, a negative opinion may still be one."""
    records, problems, lines = [], Problems(path), list(text_lines(path))
    marks_requests = any(f"|{_REQUEST}|" in line for line in lines)
    for number, line in enumerate(lines, 1):
        with problems.at(number):
            records.append(_read_line(line.rstrip("\r\n"), marks_requests))
    problems.raise_any()
    return with_topics(records)
