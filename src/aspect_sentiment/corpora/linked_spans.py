"""Labelled spans and the relations between them, as labelling tools export them, to a record's row.

A span is an aspect, unless its label is `opinion` or begins with it. The rest of the label is its polarity.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..configuration.default_labels import DEFAULT_LABELS
from ..processing.words import Span
from ..tables.reading import Row
from .records import clean_label

ASPECT, OPINION = "aspect", "opinion"
_LABEL = re.compile(rf"(?is)(?:({ASPECT}|{OPINION})(?:[\s:_-]+|$))?(.*)")


@dataclass
class Region:
    span: Span
    labels: list[str] = field(default_factory=list)
    topic: str | None = None


class Link(NamedTuple):
    """A relation between the ids of two regions, in either direction."""

    ends: tuple[Any, Any]
    labels: Sequence[str]


class _Part(NamedTuple):
    span: Span
    is_opinion: bool
    polarity: str | None
    topic: str | None


def _read_region(text: str, region: Region) -> _Part:
    parts = [match.groups("") for label in region.labels if (match := _LABEL.match(str(label).strip()))]
    polarities = sorted({polarity.lower() for _, polarity in parts if polarity})
    if len(polarities) > 1:
        raise ValueError(f"{text[slice(*region.span)]!r:.60} has several polarities: {', '.join(polarities)}")
    is_opinion = any(kind.lower() == OPINION for kind, _ in parts)
    return _Part(region.span, is_opinion, next(iter(polarities), None), region.topic)


def _mark(text: str, parts: Sequence[_Part], polarity: str | None = None) -> Row:
    """The mark of one part, or of an opinion and then its aspect. The first polarity and topic count."""
    mark: Row = {}
    for part in reversed(parts):
        mark |= zip(("opinion_start", "opinion_end") if part.is_opinion else ("start", "end"), part.span, strict=True)
        mark |= {name: value for name, value in (("label", part.polarity), ("topic", part.topic)) if value}
    if not polarity and "label" not in mark:
        raise ValueError(f"{text[slice(*parts[0].span)]!r:.60} has no polarity; label it `conflict` if it has none")
    return mark | {"label": polarity or mark["label"]}


def linked_row(text: str, regions: Mapping[Any, Region], links: Iterable[Link]) -> Row:
    """A row with `aspects` and `opinions`. A relation's label counts only if it is one of the usual polarities."""
    parts = {key: _read_region(text, region) for key, region in regions.items()}
    opinions, linked = [], set[Any]()
    for ends, labels in links:
        if not parts.keys() >= set(ends):
            raise ValueError("a relation names a span that does not exist")
        pair = sorted((parts[key] for key in ends), key=lambda part: not part.is_opinion)
        if pair[0].is_opinion == pair[1].is_opinion:
            one, other = (f"{text[slice(*part.span)]!r:.60}" for part in pair)
            raise ValueError(
                f"a relation must join an aspect to a span labelled `{OPINION}`, but joins {one} to {other}"
            )
        opinions.append(_mark(text, pair, next((each for each in labels if clean_label(each) in DEFAULT_LABELS), None)))
        linked.update(ends)
    opinions += [_mark(text, [part]) for key, part in parts.items() if key not in linked]
    aspects = [_mark(text, [part]) for part in parts.values() if part.polarity and not part.is_opinion]
    return {"text": text, "aspects": aspects, "opinions": opinions}


def with_coverage(rows: list[tuple[int, Row]]) -> list[tuple[int, Row]]:
    """The rows of one file, which claim to mark only the kinds of thing that the file marks somewhere."""
    marks = [mark for _, row in rows for mark in row["opinions"]]
    if worded := [mark for mark in marks if "opinion_start" in mark or "opinion" in mark]:
        coverage = "named" if all("start" in mark or "aspect" in mark for mark in worded) else "all"
    elif any("topic" in mark for mark in marks):
        coverage = "none"
    else:  # every mark is an aspect
        return [(line, {"text": row["text"], "aspects": row["opinions"]}) for line, row in rows]
    return [(line, row | {"opinion_coverage": coverage}) for line, row in rows]
