"""A user's ASTE or ACOS file: a tokenised text on each line, and then its triplets or quadruples."""

import ast
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..configuration.default_labels import DEFAULT_LABELS
from ..processing.words import Span
from ..tables.reading import Row
from ..tables.text_files import text_lines
from .categories import topic_of
from .linked_spans import with_coverage
from .records import Problems
from .tokenised import rejoin

SEPARATOR = "####"
_ACOS = r"(-?\d+),(-?\d+) (\S.*?) (\S+) (-?\d+),(-?\d+)"
TUPLE_LINE = re.compile(rf"[^\t]+\t{_ACOS}(?:\t.*)?|.+{SEPARATOR}\s*\[.*")
_SHORT_LABELS = {label[:3].upper(): label for label in DEFAULT_LABELS}
_NUMBERED_LABELS = dict(zip("012", DEFAULT_LABELS, strict=True))


def _offsets(spans: Sequence[Span], indices: Sequence[int], prefix: str = "") -> Row:
    """The offsets of a run of words. ASTE lists each of them, or only the first and the last."""
    if list(indices) in ([], [-1]):
        return {}
    if not 0 <= indices[0] <= indices[-1] < len(spans):
        raise ValueError(f"words {indices[0]} to {indices[-1]} are not among the text's {len(spans)}, counted from 0")
    return {f"{prefix}start": spans[indices[0]][0], f"{prefix}end": spans[indices[-1]][1]}


def _topic(category: str) -> str:
    return topic_of(category) if "#" in category else category


def _acos_mark(spans: Sequence[Span], cell: str) -> Row:
    """`start,end CATEGORY polarity start,end`, in words. An end is exclusive, and `-1,-1` is no words."""
    if not (match := re.fullmatch(_ACOS, cell.strip())) or match[4] not in _NUMBERED_LABELS:
        raise ValueError(f"expected `start,end CATEGORY polarity start,end` with 0, 1 or 2, but found {cell!r:.60}")
    ranges = [(int(match[group]), int(match[group + 1])) for group in (1, 5)]
    aspect, words = ([] if each == (-1, -1) else [each[0], each[1] - 1] for each in ranges)
    offsets = _offsets(spans, aspect) | _offsets(spans, words, "opinion_")
    return offsets | {"label": _NUMBERED_LABELS[match[4]], "topic": _topic(match[3])}


def _listed_mark(spans: Sequence[Span], mark: Sequence[Any]) -> Row:
    """`(aspect's indices, opinion's indices, polarity)`, or `[aspect, category, polarity, opinion]` in words."""
    if len(mark) not in (3, 4):
        raise ValueError(f"expected a triplet or a quadruple, but found {mark!r:.60}")
    label = {"label": _SHORT_LABELS.get(mark[2], mark[2])}
    if len(mark) == 3:
        return _offsets(spans, mark[0]) | _offsets(spans, mark[1], "opinion_") | label
    terms = {kind: rejoin(term.split())[0] for kind, term in (("aspect", mark[0]), ("opinion", mark[3]))}
    return {kind: term for kind, term in terms.items() if term != "NULL"} | label | {"topic": _topic(mark[1])}


def _row(line: str) -> Row:
    sentence, *cells = line.split(SEPARATOR if SEPARATOR in line else "\t")
    text, spans = rejoin(sentence.split())
    if SEPARATOR in line:
        marks = [_listed_mark(spans, mark) for mark in ast.literal_eval(cells[0].strip())]
    else:
        marks = [_acos_mark(spans, cell) for cell in cells]
    return {"text": text, "aspects": [], "opinions": marks}


def tuple_rows(path: Path, problems: Problems) -> list[tuple[int, Row]]:
    rows = []
    for number, line in enumerate(map(str.strip, text_lines(path)), 1):
        if line:
            with problems.at(number), problems.well_formed("a line of ASTE or ACOS"):
                rows.append((number, _row(line)))
    return with_coverage(rows)
