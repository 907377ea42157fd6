"""Records from a user's table, which has a record, an aspect or an aspect-opinion pair on each row."""

import json
import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from ..processing.terms import TermFinder
from ..processing.words import Span
from ..tables.reading import Row
from .columns import field_values, find_fields, has_labels, listed_marks
from .offsets import locate
from .opinions import make_opinion, nearest_pair, opinion_record, with_topics
from .records import (
    Coverage,
    Problems,
    Record,
    check_text,
    clean_label,
    make_aspect,
    make_record,
    span_of,
    whole_number,
)

logger = logging.getLogger(__name__)

MARK_FIELDS = {"aspect", "label", "start", "end", "opinion", "opinion_start", "opinion_end"}


@dataclass
class _Mark:
    """`mentions` are where its aspect may be, until `_place` has chosen one."""

    line: int
    mentions: tuple[Span, ...]
    opinion: Span | None
    label: str | None
    topic: str | None


@dataclass
class _Text:
    text: str
    aspects: list[_Mark] = field(default_factory=list)
    opinions: list[_Mark] | None = None
    exhaustive: bool = True
    coverage: Any = "all"
    topics: list[str] | None = None
    has_record: bool = False


def _mentions(text: str, fields: Row, kind: str, prefix: str = "") -> list[Span]:
    """Where a row's aspect or opinion may be: at its offsets, or at the mentions of its words."""
    term, start, end = (fields.get(name) for name in (kind, f"{prefix}start", f"{prefix}end"))
    term = None if term is None else str(term)
    if start is not None or end is not None:
        span = whole_number(start, f"{prefix}start"), whole_number(end, f"{prefix}end")
        return [span_of(make_aspect(text, *(span if term is None else locate(text, span, term)), None, term))]
    if term is None:
        return []
    mentions = TermFinder(text).mentions(term)
    if kind == "aspect" and "ordinal" in fields:  # SetFit counts plain substrings
        mentions = [(i, i + len(term)) for i in range(len(text)) if text.startswith(term, i)] or mentions
        ordinal = whole_number(fields["ordinal"], "ordinal")
        if mentions and not 0 <= ordinal < len(mentions):
            raise ValueError(f"`ordinal` is {ordinal}, counting from 0, but {term!r:.60} occurs {len(mentions)} times")
        mentions = mentions[ordinal : ordinal + 1]
    if not mentions:
        raise ValueError(f"the {kind} {term!r:.60} is not in the text")
    return mentions


def _read_mark(text: str, fields: Row, line: int) -> _Mark:
    mentions, words = _mentions(text, fields, "aspect"), _mentions(text, fields, "opinion", "opinion_")
    topic = None if "topic" not in fields else str(fields["topic"])
    if not (mentions or words or topic):
        raise ValueError("there is a label but no aspect")
    aspect, opinion = nearest_pair(mentions, words)
    mentions = [aspect] if aspect and opinion else mentions
    return _Mark(line, tuple(mentions), opinion, clean_label(fields.get("label")), topic)


def _place(text: str, marks: Sequence[_Mark], problems: Problems) -> bool:
    """Choose a mention for each mark, and say whether every mention got one.

    As many rows as mentions go to them in order. A term with one label otherwise goes to its first mention.
    """
    terms: dict[tuple[Span, ...], list[_Mark]] = defaultdict(list)
    for mark in marks:
        if len(mark.mentions) > 1:
            terms[mark.mentions].append(mark)
    for mentions, rows in terms.items():
        with problems.at(rows[-1].line):
            if len(rows) != len(mentions) and len({row.label for row in rows}) > 1:
                raise ValueError(
                    f"{text[slice(*mentions[0])]!r:.60} occurs {len(mentions)} times and has {len(rows)} rows with "
                    "different labels; add `start` and `end`, or `ordinal`"
                )
        for index, row in enumerate(rows):
            row.mentions = (mentions[index if len(rows) == len(mentions) else 0],)
    return all(len(rows) == len(mentions) for mentions, rows in terms.items())


def _record(entry: _Text) -> Record:
    text = entry.text
    aspects = [make_aspect(text, *mark.mentions[0], mark.label) for mark in entry.aspects if mark.mentions]
    if entry.opinions is None:
        return make_record(text, aspects, entry.exhaustive)
    opinions = [make_opinion((next(iter(m.mentions), None), m.opinion), m.label, m.topic) for m in entry.opinions]
    record = opinion_record(text, opinions, entry.coverage, entry.exhaustive)
    listed = set(map(span_of, aspects))  # a record's own list has the last word on an aspect's label
    aspects += [aspect for aspect in record["aspects"] if span_of(aspect) not in listed]
    return record | {"aspects": make_record(text, aspects)["aspects"]}


def _read_record(entry: _Text, fields: Row, line: int) -> None:
    def listed(name: str) -> list[_Mark]:
        return [_read_mark(entry.text, mark, line) for mark in listed_marks(fields.get(name, []), name)]

    entry.has_record = True
    entry.aspects += listed("aspects")
    if "opinions" in fields:
        entry.opinions = (entry.opinions or []) + listed("opinions")
        entry.coverage = fields.get("opinion_coverage", "all")
        if entry.coverage not in get_args(Coverage):
            raise ValueError(f"`opinion_coverage` must be one of {', '.join(get_args(Coverage))}")
        if "topics" in fields:
            names = json.loads(fields["topics"]) if isinstance(fields["topics"], str) else fields["topics"]
            entry.topics = sorted({*map(str, names), *(mark.topic for mark in entry.opinions if mark.topic)})


def _has_opinion_words(rows: Sequence[tuple[int, Row]], source: object) -> bool:
    """Whether the rows mark opinion words. A column named `opinion` that never quotes the text is something else."""
    named = [(str(row["opinion"]), str(row.get("text"))) for _, row in rows if "opinion" in row]
    if any("opinion_start" in row for _, row in rows) or any(TermFinder(text).mentions(term) for term, text in named):
        return True
    if named:
        logger.warning("%s: the column of opinions holds no words of the texts, and is left out.", source)
    return False


def _is_record(fields: Row) -> bool:
    """Whether a row lists its marks. Beside a `label`, a cell of plain words under `opinions` is something else."""
    opinions = fields.get("opinions")
    is_remark = isinstance(opinions, str) and "label" in fields and not opinions.lstrip().startswith("[")
    return "aspects" in fields or (opinions is not None and not is_remark)


def _is_mark(fields: Row, has_mark_columns: bool) -> bool:
    """Whether a row's own cells are a mark. Beside a list of marks, a lone label is that of the whole text."""
    if _is_record(fields) or not has_mark_columns:
        return "aspect" in fields or has_labels(["text", *fields.keys() & MARK_FIELDS])
    return bool(fields.keys() & MARK_FIELDS)


def read_rows(numbered: Sequence[tuple[int, Row]], problems: Problems) -> list[Record]:
    """Each row is read by what it holds, so records and single marks can share a file, and a text."""
    columns = list(dict.fromkeys(key for _, row in numbered for key in row))
    if not has_labels(columns):
        raise ValueError(
            f"{problems.source} needs the columns text, aspect and label, or text and aspects, "
            f"but has {', '.join(map(repr, columns)) or 'none'}."
        )
    found = find_fields(columns, problems.source)
    has_mark_columns = has_labels(["text", *found.keys() & MARK_FIELDS])
    rows = [(line, field_values(row, found)) for line, row in numbered]
    has_words = has_mark_columns and _has_opinion_words(rows, problems.source)
    has_topics = any("topic" in fields and _is_mark(fields, has_mark_columns) for _, fields in rows)
    coverage: Coverage | None = "all" if has_words else "none" if has_topics else None
    texts: dict[int | str, _Text] = {}
    for line, fields in rows:
        with problems.at(line):
            if not has_words:
                fields.pop("opinion", None)
            if not fields.keys() - {"exhaustive"}:
                continue
            is_record, is_mark = _is_record(fields), _is_mark(fields, has_mark_columns)
            value = fields.get("text", None if is_mark else "")
            text = check_text(str(value) if isinstance(value, int | float) else value)
            # Rows join by their text, but a second record of one text stands alone.
            key = line if is_record and not is_mark and text in texts and texts[text].has_record else text
            entry = texts.setdefault(key, _Text(text))
            entry.exhaustive &= str(fields.get("exhaustive")).strip().lower() not in ("false", "0", "0.0", "no")
            if is_record:
                _read_record(entry, fields, line)
            if coverage and entry.opinions is None and (is_mark or not is_record):
                entry.opinions, entry.coverage = [], coverage
            if is_mark:
                if "label" not in fields:
                    raise ValueError("the aspect has no label")
                marks = entry.opinions if coverage and entry.opinions is not None else entry.aspects
                marks.append(_read_mark(text, fields, line))
    guessed = 0
    for entry in texts.values():
        placed = [_place(entry.text, marks or (), problems) for marks in (entry.aspects, entry.opinions)]
        if not all(placed):
            guessed, entry.exhaustive = guessed + 1, False
    problems.raise_any()
    if guessed:
        logger.warning("%s: in %d texts an aspect repeats; the first is used.", problems.source, guessed)
    records = with_topics(list(map(_record, texts.values())))
    return [r | {"topics": e.topics} if e.topics else r for r, e in zip(records, texts.values(), strict=True)]
