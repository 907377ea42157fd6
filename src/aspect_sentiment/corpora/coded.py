"""Feedback that is model-labelled against many codebooks.

Of real feedback the package has only the codes, which point into the texts. Model-written feedback is here whole.
"""

import csv
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from ..processing.words import WHOLE_TEXT, Pair, Span
from .opinions import make_opinion, opinion_record
from .records import Opinion, Record, make_record, pair_of

CODED = Path(__file__).with_name("codes")
WRITTEN_CODED = CODED / "written"
HASH_DIGITS = 12
LABELS = {"+": "positive", "-": "negative", "=": "neutral", "?": "request"}  # as written statements mark them


class Entry(NamedTuple):
    """What a codebook says of a topic."""

    parent: str
    description: str
    other_names: list[str]


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _codebook_of(path: Path) -> str:
    return f"{path.parent.name}/{path.name.partition('.')[0]}"


def codebook_names(source: str = "*") -> list[str]:
    return sorted(map(_codebook_of, CODED.glob(f"{source}/*.codebook.csv")))


@cache
def read_codebook(name: str) -> dict[str, Entry]:
    return {
        row["topic"]: Entry(row["parent"], row["description"], row["other names"].split("; "))
        for row in _rows(CODED / f"{name}.codebook.csv")
    }


def text_sources() -> dict[str, dict[str, str]]:
    """Where each file of texts comes from, and its terms."""
    return {row["source"]: row for row in _rows(CODED / "sources.csv")}


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:HASH_DIGITS]


def _span(cell: str) -> Span | None:
    start, _, end = cell.partition(":")
    return (int(start), int(end)) if cell else None


def _opinion(pair: Pair, label: str, topic: str) -> Opinion:
    is_request = label == "request"
    return make_opinion(pair, "negative" if is_request else label, topic) | {"request": is_request}


def _coded_record(text: str, field: str, opinions: list[Opinion], codebook: str) -> Record:
    has_words = any(pair_of(opinion)[1] for opinion in opinions)
    record = opinion_record(text, opinions, "all" if has_words else "none", exhaustive=has_words)
    return record | {"topics": [*read_codebook(codebook), "overall"], "codebook": codebook, "question": field or None}


def _statements(codebook: str, texts: dict[str, str]) -> Iterator[Record]:
    rows = _rows(CODED / f"{codebook}.codes.csv")
    for (digest, statement, field), own in groupby(rows, itemgetter("text", "statement", "field")):
        if digest not in texts:
            raise ValueError(f"the codes of {codebook} are for a text that is not there, with the hash {digest}")
        text = texts[digest][slice(*_span(statement) or (None,))]
        marked = ((row, (_span(row["aspect"]), _span(row["opinion"]))) for row in own if row["topic"])
        yield _coded_record(text, field, [_opinion(pair, row["label"], row["topic"]) for row, pair in marked], codebook)


def read_texts(path: Path) -> list[Record]:
    """All the texts of one source of real feedback, without marks."""
    rows = map(json.loads, path.read_bytes().splitlines())
    return [make_record(row["text"], [], exhaustive=False) | {"question": row.get("field")} for row in rows]


def read_coded(path: Path) -> list[Record]:
    """The coded statements of one source, whose texts are the JSON Lines file `path`."""
    texts = {text_hash(text): text for text in map(itemgetter("text"), read_texts(path))}
    try:
        return [record for codebook in codebook_names(path.stem) for record in _statements(codebook, texts)]
    except ValueError as error:
        raise ValueError(f"{path}: {error}.") from None


def read_written(path: Path) -> list[Record]:
    """The written statements of one domain. A code such as `3-` is a row of its codebook, or 0 for "overall"."""
    codebook = _codebook_of(path)
    topics, records = ["overall", *read_codebook(codebook)], []
    for row in _rows(path):
        opinions = [_opinion(WHOLE_TEXT, LABELS[code[-1]], topics[int(code[:-1])]) for code in row["codes"].split()]
        records.append(_coded_record(row["text"], row["field"], opinions, codebook))
    return records
