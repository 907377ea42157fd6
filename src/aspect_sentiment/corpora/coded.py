"""Real feedback, model-labelled against many codebooks. The package has the codes, which point into the texts."""

import csv
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from ..processing.words import Span
from .opinions import make_opinion, opinion_record
from .records import Opinion, Record, pair_of

CODED = Path(__file__).with_name("codes")
HASH_DIGITS = 12


class Entry(NamedTuple):
    """What a codebook says of a topic."""

    parent: str
    description: str
    other_names: list[str]


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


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


def _opinion(row: dict[str, str]) -> Opinion:
    is_request = row["label"] == "request"
    pair = _span(row["aspect"]), _span(row["opinion"])
    return make_opinion(pair, "negative" if is_request else row["label"], row["topic"]) | {"request": is_request}


def _statements(codebook: str, texts: dict[str, str]) -> Iterator[Record]:
    topics = [*read_codebook(codebook), "overall"]
    rows = _rows(CODED / f"{codebook}.codes.csv")
    for (digest, statement, field), own in groupby(rows, itemgetter("text", "statement", "field")):
        if digest not in texts:
            raise ValueError(f"the codes of {codebook} are for a text that is not there, with the hash {digest}")
        text = texts[digest][slice(*_span(statement) or (None,))]
        opinions = [_opinion(row) for row in own if row["topic"]]
        has_words = any(pair_of(opinion)[1] for opinion in opinions)
        record = opinion_record(text, opinions, "all" if has_words else "none", exhaustive=has_words)
        yield record | {"topics": topics, "codebook": codebook, "question": field or None}


def read_coded(path: Path) -> list[Record]:
    """The coded statements of one source, whose texts are the JSON Lines file `path`."""
    texts = {text_hash(text): text for text in (json.loads(line)["text"] for line in path.read_bytes().splitlines())}
    codebooks = sorted(file.name.removesuffix(".codes.csv") for file in CODED.glob(f"{path.stem}/*.codes.csv"))
    try:
        return [record for name in codebooks for record in _statements(f"{path.stem}/{name}", texts)]
    except ValueError as error:
        raise ValueError(f"{path}: {error}.") from None
