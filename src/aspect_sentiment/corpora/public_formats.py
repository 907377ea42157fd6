"""Readers for the formats that only one public corpus uses."""

import csv
import json
import re
from contextlib import suppress
from pathlib import Path

from ..processing.terms import TermFinder
from ..processing.words import Span
from ..tables.text_files import text_lines
from .records import Record, join_by_text, make_aspect, make_record
from .target_lines import SIGNED_LABELS
from .tokenised import rejoin


def read_aclt_split(path: Path, exhaustive: bool = True) -> list[Record]:
    """The ACLT authors' rows. In about 1% the tags miss the term, so its occurrence nearest to them is taken."""
    rows = []
    for line in text_lines(path):
        sentence, term, label, tags = line.split("\t")
        words = sentence.split()
        text, tagged = " ".join(words), len(" ".join([*words[: tags.split().index("Aspect")], ""]))
        occurrences = re.finditer(re.escape(" ".join(term.split())), text, re.IGNORECASE)
        _, span = min((abs(match.start() - tagged), match.span()) for match in occurrences)
        rows.append((text, make_aspect(text, *span, SIGNED_LABELS[label])))
    return join_by_text(rows, exhaustive)


def read_tsa_md(path: Path) -> list[Record]:
    records = []
    for row in json.loads(path.read_bytes()):
        aspects = []
        for target in row["targets"]:
            label = target["sentiment"] if target["sentiment"] in ("negative", "positive") else None
            with suppress(ValueError):  # the corpus is noisy
                place = target["location"]
                aspects.append(make_aspect(row["text"], place["begin"], place["end"], label, target["text"]))
        records.append(make_record(row["text"], aspects))
    return records


def read_newsmtsc(path: Path) -> list[Record]:
    names = {2: "negative", 4: "neutral", 6: "positive"}
    records = []
    for row in map(json.loads, text_lines(path)):
        text = row["sentence_normalized"]
        aspects = [make_aspect(text, t["from"], t["to"], names[t["polarity"]]) for t in row["targets"]]
        records.append(make_record(text, aspects, exhaustive=False))
    return records


def read_sentfin(path: Path) -> list[Record]:
    """The corpus has no offsets, so an entity is its first mention. Its quoting is too irregular to parse as Python."""
    decision = re.compile(r"""(?:\{|, )['"](.+?)['"]: ['"](negative|neutral|positive)['"]""")
    records = []
    for row in csv.DictReader(text_lines(path)):
        text, finder = row["Title"], TermFinder(row["Title"])
        found = [(finder.mentions(entity), label) for entity, label in decision.findall(row["Decisions"])]
        aspects = [make_aspect(text, *spans[0], label) for spans, label in found if spans]
        records.append(make_record(text, aspects, exhaustive=False))
    return records


def read_arts(path: Path) -> list[Record]:
    """One record for each variant, with the `group` of the aspect that it varies.

    Three rows have wrong offsets, and take the term's first occurrence.
    """
    records = []
    for row in json.loads(path.read_bytes()).values():
        text, term, start = row["sentence"], row["term"], row["from"]
        if text[start : row["to"]] != term:
            start = text.lower().find(term.lower())
        if start >= 0:
            aspect = make_aspect(text, start, start + len(term), row["polarity"])
            records.append(make_record(text, [aspect], False) | {"group": row["id"]})
    return records


def read_towe(path: Path) -> list[tuple[str, Span, list[Span]]]:
    """Each aspect as its text, its span, and the spans of its opinion words."""
    rows = []
    for line in list(text_lines(path))[1:]:
        _, sentence, *tag_columns = line.rstrip().split("\t")
        text, spans = rejoin(sentence.split())
        target, opinion = (
            [span for span, tag in zip(spans, column.split(), strict=True) if not tag.endswith("\\O")]
            for column in tag_columns
        )
        if target and opinion:
            rows.append((text, (target[0][0], target[-1][1]), opinion))
    return rows
