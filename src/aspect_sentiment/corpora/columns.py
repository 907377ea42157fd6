"""Which column of a user's labelled table holds which field."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..processing.text_requests import is_missing
from ..tables.reading import TEXT_NAMES, Row, is_blank, matching_columns

# Each field's accepted column names. The first is the field's own, and wins over the others.
FIELDS = {
    "text": TEXT_NAMES,
    "aspect": ("aspect", "span", "term", "aspect_term", "target"),
    "label": ("label", "polarity", "sentiment"),
    "start": ("start", "from"),
    "end": ("end", "to"),
    "opinion": ("opinion", "opinion_term"),
} | {
    name: (name,)
    for name in (
        "ordinal", "opinion_start", "opinion_end", "topic", "aspects", "exhaustive", "opinions", "opinion_coverage",
        "topics",
    )
}  # fmt: skip
CLASH_PREFIX = "output_"  # what `predict` puts before a column's name where the input has one like it


def find_fields(columns: Sequence[str], source: object) -> dict[str, str]:
    """The column of each field that has one."""
    chosen = {}
    for field, names in FIELDS.items():
        ranked = ([CLASH_PREFIX + field], names[:1], names)
        found = next(filter(None, (matching_columns(columns, wanted) for wanted in ranked)), [])
        if len(found) > 1:
            raise ValueError(
                f"{source}: {' and '.join(map(repr, found))} could both be the {field}. Name one `{field}`."
            )
        if found:
            chosen[field] = found[0]
    return chosen


def has_labels(columns: Sequence[str]) -> bool:
    has = {field for field, names in FIELDS.items() if matching_columns(columns, names)}
    has_marks = bool(has & {"aspect", "opinion", "opinion_start"}) or {"start", "end"} <= has
    return "text" in has and (bool(has & {"aspects", "opinions"}) or ("label" in has and has_marks))


def field_values(row: Row, columns: Mapping[str, str]) -> Row:
    """The row's values that are not empty, by field."""
    values = {field: row.get(column) for field, column in columns.items()}
    return {field: value for field, value in values.items() if not is_missing(value) and not is_blank(value)}


def listed_marks(value: Any, field: str) -> list[Row]:
    """The fields of each mark in a cell that lists them, perhaps as JSON."""
    listed = json.loads(value) if isinstance(value, str) else value
    is_list = hasattr(listed, "__iter__") and not isinstance(listed, Mapping)
    if not is_list or not all(isinstance(entry, Mapping) for entry in listed):
        raise ValueError(f"`{field}` must be a list of objects with `start`, `end` and `label`")
    marks = [(entry, find_fields(list(entry), f"an {field[:-1]}")) for entry in listed]
    if any("label" not in columns for _, columns in marks):
        raise ValueError(f"an {field[:-1]} has no `label`; write null for one without a polarity")
    return [field_values(entry, columns) for entry, columns in marks]
