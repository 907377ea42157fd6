"""How predictions sit beside the input's columns, and how to read them back from there."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..corpora.columns import CLASH_PREFIX
from ..corpora.label_studio import label_studio_task
from ..tables.escapes import ROW
from ..tables.reading import Row, is_blank, matching_columns
from ..tables.writing import Types, json_line
from .reviews import Reviews

Prediction = dict[str, Any]
Analysed = tuple[Row, list[Prediction]]
COLUMN = "column"  # where there are several columns of texts, the one that a prediction is about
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


def by_text(reviews: Reviews, analysed: Iterable[Analysed]) -> Iterator[tuple[str, str, list[Prediction]]]:
    """Each text, after the name of its column and before its own predictions."""
    for row, predictions in analysed:
        for column, text in reviews.texts(row).items():
            yield column, text, [each for each in predictions if each.get(COLUMN, column) == column]


def label_studio_lines(reviews: Reviews, analysed: Iterable[Analysed]) -> Iterator[str]:
    """A JSON list with a task for each text that is not blank."""
    yield "[\n"
    tasks = (label_studio_task(text, own) for _, text, own in by_text(reviews, analysed) if text.strip())
    yield from ("," * (index > 0) + json_line(task) for index, task in enumerate(tasks))
    yield "]\n"


def result_fields(arguments: Mapping[str, Any], labels: Sequence[str]) -> dict[str, type]:
    """The columns that the pipeline's `arguments` fill, in order."""
    fields = {name: FIELD_TYPES[name] for name in ("aspect", "start", "end")}
    fields |= OPINION_TYPES if arguments.get("opinions") or arguments.get("topics") else {}
    fields |= FIELD_TYPES | {f"score_{label}": float for label in labels if arguments.get("all_scores")}
    fields |= TOPIC_TYPES if arguments.get("topics") else {}
    return fields | ({"evidence": str} if arguments.get("explain") else {})


def flat_rows(types: Types, analysed: Iterable[Analysed], fields: Mapping[str, type]) -> tuple[Types, Iterator[Row]]:
    """The columns, and one row for each result. A text without one keeps one row."""
    names = {field: free_name(field, types) for field in (ROW, *fields)}

    def rows() -> Iterator[Row]:
        for number, (row, predictions) in enumerate(analysed, 1):
            for prediction in predictions or [{}]:
                values = prediction | {f"score_{label}": p for label, p in (prediction.get("scores") or {}).items()}
                words = ", ".join(word["word"] for word in prediction.get("evidence", ()))
                values |= {ROW: number, "evidence": words or None}
                yield row | {name: values.get(field) for field, name in names.items()}

    return {names[ROW]: {int}, **types, **{names[field]: {kind} for field, kind in fields.items()}}, rows()


def _lists_predictions(reviews: Reviews, column: str) -> bool:
    """Whether the first cell that is not an empty list is a list of the pipeline's results."""
    cell: Any = next((row.get(column) for row in reviews.rows() if row.get(column) != []), [])
    return isinstance(cell, list) and all(
        isinstance(each, dict) and {"aspect", "label"} <= each.keys() for each in cell
    )


def _names_columns(reviews: Reviews, column: str) -> bool:
    """Whether the first cell that is not blank is the name of a column."""
    cell = next((row[column] for row in reviews.rows() if not is_blank(row.get(column))), reviews.text_column)
    return cell in reviews.columns


def saved_columns(table: Reviews | Sequence[str]) -> dict[str, str]:
    """The columns that `predict` added to a table, by field. Empty if it is no such table.

    Names alone cannot tell our `predictions` or `column` from a user's own, so pass the reviews if you have them.
    """
    columns = table.columns if isinstance(table, Reviews) else table
    plain = [ROW, *FIELD_TYPES]
    for fields in ([*plain, *OPINION_TYPES, *TOPIC_TYPES], [*plain, *OPINION_TYPES], plain):
        found = {field: name for field in fields if (name := _added_name(field, columns))}
        if len(found) == len(fields):
            before_aspect = columns[columns.index(found["aspect"]) - 1]
            is_ours = before_aspect == _added_name(COLUMN, columns) and (
                not isinstance(table, Reviews) or _names_columns(table, before_aspect)
            )
            return found | ({COLUMN: before_aspect} if is_ours else {})
    nested = _added_name("predictions", columns)
    if nested is None or (isinstance(table, Reviews) and not _lists_predictions(table, nested)):
        return {}
    return {"predictions": nested}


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


def _placed(saved: Any, reviews: Reviews, row: Row) -> Prediction:
    """A checked prediction, with its `column` if there are several."""
    texts, column = reviews.texts(row), saved.get(COLUMN)
    if column not in reviews.columns:
        if len(texts) > 1 and not is_blank(saved["label"]):
            raise ValueError("it names no column; pass only the --text-column that was analysed")
        column = reviews.text_column
    if column not in texts:
        raise ValueError(f"it is about {column!r}; pass --text-column for each column that was analysed")
    return ({COLUMN: column} if len(texts) > 1 else {}) | _checked(saved, texts[column])


def _saved_rows(reviews: Reviews, names: Mapping[str, str]) -> Iterator[tuple[int, Row, Row, list[Prediction]]]:
    """Each row's place, its own cells, ours by field, and its predictions."""
    for place, cells in reviews.numbered():
        row = {column: value for column, value in cells.items() if column not in names.values()}
        ours: Row = {field: cells.get(name) for field, name in names.items()}
        try:
            predictions = [_placed(each, reviews, row) for each in ([ours] if ROW in names else ours["predictions"])]
            ours |= {ROW: int(float(ours[ROW]))} if ROW in names else {}
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise ValueError(f"{reviews.name}, row {place}: this is not a saved prediction ({error}).") from None
        yield place, row, ours, predictions


def numbered_saved(reviews: Reviews) -> Iterator[tuple[int, Row, list[Prediction]]]:
    """Each review of a file that `predict` wrote: the place of its first row, the input's cells, and the predictions.

    A table may have been sorted, or joined to another. So a review is the rows, wherever they are, that share their
    `row` and their texts, and a result that it has already belongs to a second review like it.
    """
    names = saved_columns(reviews) or saved_columns(reviews.columns)  # then the first odd row is named
    if ROW not in names:
        yield from ((place, row, predictions) for place, row, _, predictions in _saved_rows(reviews, names))
        return
    found: dict[tuple[int, int], tuple[int, Row, list[Prediction]]] = {}  # by the file that it came from, and `row`
    files: dict[tuple[Any, ...], int] = {}
    results, uses = Counter[tuple[Any, ...]](), Counter[int]()
    texts: dict[str, str] = {}  # one copy of each
    for place, row, ours, predictions in _saved_rows(reviews, names):
        review = (ours[ROW], *(texts.setdefault(text, text) for text in reviews.texts(row).values()))
        result = (review, *map(ours.get, (COLUMN, "aspect", "start", "end", "opinion_start", "opinion_end")))
        results[result] += 1
        if (copy := (review, results[result])) not in files:
            files[copy] = uses[ours[ROW]]
            uses[ours[ROW]] += 1
        found.setdefault((files[copy], ours[ROW]), (place, row, []))[2].extend(predictions)
    yield from map(found.__getitem__, sorted(found))
