"""Readers for the public corpora that mark opinions or categories."""

import ast
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..processing.terms import TermFinder
from ..processing.words import Span
from ..tables.text_files import text_lines
from .categories import topic_of
from .opinions import make_opinion, nearest_pair, opinion_record, with_topics
from .records import Coverage, Record, make_record
from .tokenised import as_published, rejoin

_LABELS = {"NEG": "negative", "NEU": "neutral", "POS": "positive"}
Quadruple = tuple[str, str, str, str]  # aspect, opinion, label, topic; `NULL` for a term that the text lacks


def _words(spans: Sequence[Span], first: int, last: int) -> Span | None:
    return None if first < 0 else (spans[first][0], spans[last][1])


def read_triplets(path: Path, aste: bool = False) -> list[Record]:
    """DMASTE, or ASTE, which marks no opinion without an aspect and stays tokenised, as its published figures are."""
    records = []
    for line in text_lines(path):
        sentence, triplets, *_ = line.split("####")
        text, spans = (as_published if aste else rejoin)(sentence.split())
        opinions = [
            make_opinion((_words(spans, aspect[0], aspect[-1]), _words(spans, words[0], words[-1])), _LABELS[label])
            for aspect, words, label in ast.literal_eval(triplets)
        ]
        records.append(opinion_record(text, opinions, "named" if aste else "all"))
    return records


def read_memd(path: Path, domain: str) -> list[Record]:
    records = []
    for row in json.loads(path.read_bytes()):
        text, spans = rejoin(row["raw_words"].split())
        opinions = []
        for quad in row["quadruples"]:
            aspect, words = (_words(spans, quad[part]["from"], quad[part]["to"] - 1) for part in ("aspect", "opinion"))
            opinions.append(
                make_opinion((aspect, words), _LABELS[quad["sentiment"]], topic_of(quad["category"], domain))
            )
        records.append(opinion_record(text, opinions))
    return with_topics(records)


def _from_terms(text: str, quadruples: Iterable[Quadruple], coverage: Coverage, exhaustive: bool = True) -> Record:
    """A term may be a part of a word. A mark whose term is not in the text is dropped, and so the rest are not all."""
    finder, opinions = TermFinder(text), []

    def mentions(term: str) -> list[Span]:
        if term == "NULL" or not term.strip():
            return []
        return finder.mentions(term) or [match.span() for match in re.finditer(re.escape(term.strip()), text)]

    for *terms, label, topic in quadruples:
        found = list(map(mentions, terms))
        if all(spans or term == "NULL" for term, spans in zip(terms, found, strict=True)):
            opinions.append(make_opinion(nearest_pair(*found), label, topic))
        else:
            exhaustive = False
    return opinion_record(text, opinions, coverage, exhaustive)


def read_tuples(path: Path, domain: str, has_words: bool = True) -> list[Record]:
    """OATS, or M-ABSA, which has no opinion words. Every line gives a record, so that translations stay aligned."""

    def typed(words: str) -> str:
        return rejoin(words.split())[0]

    records = []
    for line in path.read_text(encoding="utf-8").rstrip("\n").split("\n"):
        sentence, _, listed = line.rpartition("####")
        try:
            quadruples: list[Any] = [
                (typed(aspect), typed(words[0]) if words else "NULL", label, topic_of(category, domain))
                for aspect, category, label, *words in ast.literal_eval(listed)
                if label in (*_LABELS.values(), "conflict")
            ]
        except (SyntaxError, ValueError):  # translation broke the quoting of some lines
            records.append(make_record(typed(sentence), [], exhaustive=False))
            continue
        # The phone reviews give opinion words in the place of many aspects.
        records.append(_from_terms(typed(sentence), quadruples, "all" if has_words else "none", domain != "phone"))
    return with_topics(records)


def read_dimabsa(path: Path, domain: str) -> list[Record]:
    records = []
    for row in map(json.loads, text_lines(path)):
        marks = row["Quadruplet"]
        quadruples = [
            (q["Aspect"], q["Opinion"], _LABELS[q["Polarity"]], topic_of(q["Category"], domain)) for q in marks
        ]
        records.append(_from_terms(row["Text"], quadruples, "all"))
    return with_topics(records)
