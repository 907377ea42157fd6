"""PyABSA's tagged formats: `.atepc`, with a word on each line, and lines with `[B-ASP]`."""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from ..processing.words import Span
from ..tables.text_files import text_lines
from .offsets import trimmed
from .records import Problems, Record, check_text, make_aspect, make_record
from .target_lines import UNLABELLED, label_names
from .tokenised import rejoin

BEGIN, END, LABELS = "[B-ASP]", "[E-ASP]", "$LABEL$"
TAGGED_WORD = re.compile(r"(\S+)\s+(O|[BI]-ASP)\s+(\S.*)")
Marked = tuple[int, str, list[tuple[Span, str]]]  # a line number, a text, and its spans with their labels as written


def _records(sentences: Sequence[Marked], problems: Problems) -> list[Record]:
    """A sentence is repeated for each of its aspects, and the other copies leave that aspect without a label."""
    names = label_names(label for _, _, marks in sentences for _, label in marks)
    labelled = {(text, span) for _, text, marks in sentences for span, label in marks if names[label]}
    records: dict[str, Record] = {}
    for line, text, marks in sentences:
        with problems.at(line):
            kept = [(span, label) for span, label in marks if names[label] or (text, span) not in labelled]
            aspects = [make_aspect(check_text(text), *span, names[label]) for span, label in kept]
            records[text] = make_record(text, aspects + (records[text]["aspects"] if text in records else []))
    problems.raise_any()
    return list(records.values())


def _tagged_sentence(lines: Sequence[str]) -> tuple[str, list[tuple[Span, str]]]:
    rows = []
    for line in lines:
        if not (match := TAGGED_WORD.fullmatch(line)):
            raise ValueError(f"expected a word, then O, B-ASP or I-ASP, then a label, but found {line!r:.60}")
        rows.append(match.groups())
    text, spans = rejoin([word for word, _, _ in rows])
    marks: list[tuple[Span, str]] = []
    for index, ((word, tag, label), span) in enumerate(zip(rows, spans, strict=True)):
        if tag == "B-ASP":
            marks.append((span, label))
        elif tag == "I-ASP":
            if index == 0 or rows[index - 1][1] == "O" or label not in (marks[-1][1], *UNLABELLED):
                raise ValueError(f"{word!r:.60} is tagged I-ASP, but continues no aspect with its label")
            marks[-1] = (marks[-1][0][0], span[1]), marks[-1][1]
    return text, marks


def read_atepc(path: Path) -> list[Record]:
    sentences: list[Marked] = []
    problems = Problems(path)
    for is_filled, group in groupby(enumerate(map(str.strip, text_lines(path)), 1), lambda line: bool(line[1])):
        numbers, lines = zip(*group, strict=True)
        if is_filled:
            with problems.at(numbers[0]):
                sentences.append((numbers[0], *_tagged_sentence(lines)))
    return _records(sentences, problems)


def _bracketed_sentence(line: str) -> tuple[str, list[tuple[Span, str]]]:
    sentence, _, listed = line.partition(LABELS)
    labels = [label.strip() for label in listed.split(",")] if listed.strip() else []
    text, spans = "", []
    for index, part in enumerate(re.split(f"{re.escape(BEGIN)}(.*?){re.escape(END)}", sentence.strip())):
        text += part
        spans += [trimmed(text, (len(text) - len(part), len(text)))] * (index % 2)
    if BEGIN in text or END in text:
        raise ValueError(f"each {BEGIN} needs one {END} after it")
    if len(labels) != len(spans):
        raise ValueError(f"{len(spans)} aspects are marked, but {len(labels)} labels follow {LABELS}")
    return text, list(zip(spans, labels, strict=True))


def read_bracketed(path: Path) -> list[Record]:
    sentences: list[Marked] = []
    problems = Problems(path)
    for number, line in enumerate(text_lines(path), 1):
        if line.strip():
            with problems.at(number):
                sentences.append((number, *_bracketed_sentence(line)))
    return _records(sentences, problems)
