"""doccano's JSONL export of a sequence labelling project, with or without relations."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from ..tables.reading import Row
from .linked_spans import Link, Region, linked_row, with_coverage
from .offsets import from_utf16, trimmed
from .records import Problems, check_text, whole_number

logger = logging.getLogger(__name__)

SPAN_LISTS = ("entities", "label", "labels")
_ENTITY = ("start_offset", "end_offset", "label")


def is_doccano(rows: Sequence[tuple[int, Row]]) -> bool:
    """Whether the rows list spans as doccano does, and have no marks of this package's own."""
    listed = (row[key] for _, row in rows for key in SPAN_LISTS if isinstance(row.get(key), list))
    has_spans = any(isinstance(span, list | Mapping) for spans in listed for span in spans)
    return has_spans and not any(row.keys() & {"aspects", "aspect", "predictions"} for _, row in rows)


def _region(text: str, entity: Any) -> Region:
    """doccano counts UTF-16 units, and does not give a span's words."""
    values = [entity[key] for key in _ENTITY if key in entity] if isinstance(entity, Mapping) else entity
    if not isinstance(values, list) or len(values) != len(_ENTITY):
        raise ValueError(
            "a span must be [start, end, label], or have `start_offset`, `end_offset` and `label`. "
            "From Label Studio, export JSON and not JSON-MIN"
        )
    start, end = (from_utf16(text, whole_number(*each)) for each in zip(values, _ENTITY[:2], strict=False))
    return Region(trimmed(text, (start, end)), [values[2]])


def doccano_rows(rows: Sequence[tuple[int, Row]], problems: Problems) -> list[tuple[int, Row]]:
    """A row for each example with a span. doccano exports one that nobody has opened just like one without aspects."""
    read, untouched = [], 0
    for line, row in rows:
        with problems.at(line), problems.well_formed("a row of doccano's export"):
            text = check_text(row.get("text", row.get("data")))
            entities: list[Any] = next((row[key] for key in SPAN_LISTS if isinstance(row.get(key), list)), [])
            if not entities:
                untouched += 1
                continue
            ids = [each.get("id", n) if isinstance(each, Mapping) else n for n, each in enumerate(entities)]
            regions = {key: _region(text, entity) for key, entity in zip(ids, entities, strict=True)}
            if len(regions) < len(entities):
                raise ValueError("two spans have the same `id`")
            links = [Link((each["from_id"], each["to_id"]), [each.get("type")]) for each in row.get("relations") or ()]
            read.append((line, linked_row(text, regions, links)))
    if untouched:
        logger.warning("%s: left out %d examples without a span, which may be unlabelled.", problems.source, untouched)
    return with_coverage(read)
