"""How predictions sit beside the input's columns, and how to read them back from there."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from ..corpora.columns import CLASH_PREFIX
from ..tables.reading import Row, is_blank, matching_columns
from ..tables.writing import Types, unguard_formula
from .reviews import Reviews

Prediction = dict[str, Any]
Analysed = tuple[Row, list[Prediction]]
FIELD_TYPES: dict[str, type] = {"aspect": str, "start": int, "end": int, "label": str, "score": float}
OPINION_TYPES: dict[str, type] = {"opinion": str, "opinion_start": int, "opinion_end": int}
TOPIC_TYPES: dict[str, type] = {"topic": str, "topic_score": float}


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


def result_fields(arguments: Mapping[str, Any], labels: Sequence[str]) -> dict[str, type]:
    """The columns that the pipeline's `arguments` fill, in order."""
    fields = {name: FIELD_TYPES[name] for name in ("aspect", "start", "end")}
    fields |= OPINION_TYPES if arguments.get("opinions") or arguments.get("topics") else {}
    fields |= FIELD_TYPES | {f"score_{label}": float for label in labels if arguments.get("all_scores")}
    fields |= TOPIC_TYPES if arguments.get("topics") else {}
    return fields | ({"evidence": str} if arguments.get("explain") else {})


def flat_rows(types: Types, analysed: Iterable[Analysed], fields: Mapping[str, type]) -> tuple[Types, Iterator[Row]]:
    """The columns, and one row for each result. A text without one keeps one row."""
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
    plain = ["row", *FIELD_TYPES]
    for fields in ([*plain, *OPINION_TYPES, *TOPIC_TYPES], [*plain, *OPINION_TYPES], plain, ["predictions"]):
        found = {field: name for field in fields if (name := _added_name(field, columns))}
        if len(found) == len(fields):
            return found
    return {}


def _checked(saved: Any, text: str) -> Prediction:
    """A prediction with the types that the pipeline gave it."""
    if is_blank(saved["label"]):
        return dict.fromkeys(FIELD_TYPES)
    prediction: Prediction = {}
    for field, kind in (FIELD_TYPES | OPINION_TYPES | TOPIC_TYPES).items():
        if field in saved or field in FIELD_TYPES:
            value = None if is_blank(saved[field]) else str(saved[field])
            # A spreadsheet may have saved a decimal comma.
            prediction[field] = value if value is None or kind is str else kind(float(value.replace(",", ".")))
    spans = [(prediction.get(f"{prefix}start"), prediction.get(f"{prefix}end")) for prefix in ("", "opinion_")]
    spans = [span for span in spans if span != (None, None)]
    if not spans or not all(0 <= start < end <= len(text) for start, end in spans):  # type: ignore[operator]
        raise ValueError("its offsets are outside the text")
    if prediction["score"] is None:
        raise ValueError("it has no score")
    return prediction


def read_saved(reviews: Reviews) -> Iterator[Analysed]:
    """The input rows and predictions of a file that `predict` wrote."""
    names, lines = saved_columns(reviews.columns), reviews.open_table().rows
    for _, group in groupby(lines, lambda line: line[1].get(names["row"]) if "row" in names else line[0]):
        numbers, rows = zip(*group, strict=True)
        if str(reviews.name).lower().endswith((".csv", ".tsv")):
            rows = tuple({column: value and unguard_formula(value) for column, value in each.items()} for each in rows)
        row = {column: value for column, value in rows[0].items() if column not in names.values()}
        try:
            flat = [{field: each.get(name) for field, name in names.items()} for each in rows]
            predictions = [
                _checked(each, reviews.text(row)) for each in (flat if "row" in names else flat[0]["predictions"])
            ]
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{reviews.name}, line {numbers[0]}: this is not a saved prediction ({error}).") from None
        yield row, predictions
