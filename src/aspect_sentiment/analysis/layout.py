"""How predictions sit beside the input's columns. `corpora.predictions` reads them back from there."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..corpora.label_studio import label_studio_task
from ..corpora.prediction_columns import COLUMN, NESTED, free_name
from ..pipelines.result_fields import result_types
from ..reviews.records import Review
from ..tables.cells import Row
from ..tables.escapes import ROW
from ..tables.writing import Types, json_line

Prediction = dict[str, Any]
Analysed = tuple[Review, list[Prediction]]


def nested_rows(types: Types, analysed: Iterable[Analysed]) -> Iterator[Row]:
    """One row for each input row."""
    key = free_name(NESTED, types)
    return (review.cells | {key: predictions} for review, predictions in analysed)


def by_text(analysed: Iterable[Analysed]) -> Iterator[tuple[str, str, list[Prediction]]]:
    """Each text, after the name of its column and before its own predictions."""
    for review, predictions in analysed:
        for text in review.texts:
            yield text.column, text.text, [each for each in predictions if each.get(COLUMN, text.column) == text.column]


def label_studio_lines(analysed: Iterable[Analysed]) -> Iterator[str]:
    """A JSON list with a task for each text that is not blank."""
    yield "[\n"
    tasks = (label_studio_task(text, own) for _, text, own in by_text(analysed) if text.strip())
    for index, task in enumerate(tasks):
        yield f",{json_line(task)}" if index else json_line(task)
    yield "]\n"


def flat_fields(parts: Collection[str], labels: Sequence[str]) -> dict[str, type]:
    """The columns for some parts of a result. A table has no room for mentions, trees and the like."""
    fields: dict[str, type] = {}
    for name, kind in result_types(parts).items():
        if name == "scores":
            fields |= {f"score_{label}": float for label in labels}
        elif name == "evidence":
            fields[name] = str
        elif kind in (str, int, float, bool):
            fields[name] = kind
    return fields


def _flat_values(prediction: Prediction) -> Row:
    scores = {f"score_{label}": score for label, score in (prediction.get("scores") or {}).items()}
    evidence = ", ".join(word["word"] for word in prediction.get("evidence", ()))
    return prediction | scores | {"evidence": evidence or None}


def flat_rows(types: Types, analysed: Iterable[Analysed], fields: Mapping[str, type]) -> tuple[Types, Iterator[Row]]:
    """The columns, and one row for each result. A text without one keeps one row."""
    names = {field: free_name(field, types) for field in (ROW, *fields)}

    def rows() -> Iterator[Row]:
        for number, (review, predictions) in enumerate(analysed, 1):
            for prediction in predictions or [{}]:
                values = _flat_values(prediction) | {ROW: number}
                yield review.cells | {name: values.get(field) for field, name in names.items()}

    return {names[ROW]: {int}, **types, **{names[field]: {kind} for field, kind in fields.items()}}, rows()
