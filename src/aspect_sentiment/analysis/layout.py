"""How predictions sit beside the input's columns, and how to read them back from there."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from ..tables.reading import Row, is_blank, matching_columns
from ..tables.writing import Types, unguard_formula
from .reviews import Reviews

Prediction = dict[str, Any]
Analysed = tuple[Row, list[Prediction]]
FIELD_TYPES: dict[str, type] = {"aspect": str, "start": int, "end": int, "label": str, "score": float}
CLASH_PREFIX = "output_"


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, prefixed until no input column has it."""
    return free_name(CLASH_PREFIX + name, taken) if matching_columns(taken, [name]) else name


def _added_name(name: str, columns: Sequence[str]) -> str | None:
    """The column that `free_name` gave to `name`, if there is one."""
    found = matching_columns(columns, [name])
    return (_added_name(CLASH_PREFIX + name, columns) or found[0]) if found else None


def nested_rows(types: Types, analysed: Iterable[Analysed]) -> Iterator[Row]:
    """One row for each input row."""
    key = free_name("predictions", types)
    return (row | {key: predictions} for row, predictions in analysed)


def flat_rows(
    types: Types, analysed: Iterable[Analysed], scored_labels: Sequence[str] = (), evidence: bool = False
) -> tuple[Types, Iterator[Row]]:
    """The columns, and one row for each aspect. A text without one keeps one row."""
    fields = FIELD_TYPES | {f"score_{label}": float for label in scored_labels}
    fields |= {"evidence": str} if evidence else {}
    names = {field: free_name(field, types) for field in ("row", *fields)}

    def rows() -> Iterator[Row]:
        for number, (row, predictions) in enumerate(analysed, 1):
            for prediction in predictions or [{}]:
                values = prediction | {f"score_{label}": p for label, p in (prediction.get("scores") or {}).items()}
                words = ", ".join(word["word"] for word in prediction.get("evidence", ()))
                values |= {"row": number, "evidence": words or None}
                yield row | {name: values.get(field) for field, name in names.items()}

    return {names["row"]: {int}, **types, **{names[field]: {kind} for field, kind in fields.items()}}, rows()


def saved_columns(columns: Sequence[str]) -> dict[str, str]:
    """The columns that `predict` added to a table, by field. Empty if it is no such table."""
    for fields in (["row", *FIELD_TYPES], ["predictions"]):
        found = {field: name for field in fields if (name := _added_name(field, columns))}
        if len(found) == len(fields):
            return found
    return {}


def _checked(prediction: Any, text: str) -> Prediction:
    if is_blank(prediction["label"]):
        return dict.fromkeys(FIELD_TYPES)
    start, end = int(float(prediction["start"])), int(float(prediction["end"]))
    if not 0 <= start < end <= len(text):
        raise ValueError("its offsets are outside the text")
    score = float(str(prediction["score"]).replace(",", "."))  # a spreadsheet may have saved a decimal comma
    values = str(prediction["aspect"]), start, end, str(prediction["label"]), score
    return dict(zip(FIELD_TYPES, values, strict=True))


def read_saved(reviews: Reviews) -> Iterator[Analysed]:
    """The input rows and predictions of a file that `predict` wrote."""
    names, lines = saved_columns(reviews.columns), reviews.open_table().rows
    for _, group in groupby(lines, lambda line: line[1].get(names["row"]) if "row" in names else line[0]):
        numbers, rows = zip(*group, strict=True)
        row = {column: value for column, value in rows[0].items() if column not in names.values()}
        if str(reviews.name).lower().endswith((".csv", ".tsv")):
            row = {column: value and unguard_formula(value) for column, value in row.items()}
        try:
            flat = [{field: each.get(name) for field, name in names.items()} for each in rows]
            predictions = [
                _checked(each, reviews.text(row)) for each in (flat if "row" in names else flat[0]["predictions"])
            ]
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{reviews.name}, line {numbers[0]}: this is not a saved prediction ({error}).") from None
        yield row, predictions
