"""The parts of a stored analysis as data frames. pandas is imported only when one is asked for."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from ..corpora.prediction_columns import COLUMN
from ..pipelines.result_fields import result_types
from ..pipelines.results import Judged, ResultBuilder
from ..pipelines.topic_assigner import TopicAssigner
from ..processing.text_requests import Request
from ..processing.topic_requests import has_parents
from ..store.codebook import best_topics, read_codebook
from ..store.database import Database
from ..store.findings import current_model, judgement_of, read_findings
from ..store.reviews import read_layout, read_stored
from .measuring import Accuracy, accuracy_rows

INPUT_PREFIX = "input_"  # before a user's column that is named like one of ours
_DTYPES = {int: "Int64", float: "float64"}  # the rest stay objects, so that what is missing is `None`


def _frame(rows: Sequence[Mapping[str, Any]], types: Mapping[str, Any]) -> Any:
    import pandas

    dtypes = {name: _DTYPES.get(kind, object) for name, kind in types.items()} | {"review": "int64"}
    return pandas.DataFrame(
        {name: pandas.Series([row.get(name) for row in rows], dtype=dtypes[name]) for name in types}
    )


def review_frame(database: Database) -> Any:
    import pandas

    layout, stored = read_layout(database), list(read_stored(database))
    ours = {"review": int, "text": str, "rating": float, "date": object}
    rows = [
        {
            "review": number,
            "text": "\n".join(text.text for text in review.texts if text.text),
            "rating": review.rating,
            "date": review.date,
        }
        for number, _, review in stored
    ]
    frame = _frame(rows, ours)
    frame["date"] = frame["date"].astype("datetime64[s]")
    only_text = layout.text_columns[0] if len(layout.text_columns) == 1 else None
    sources = {"review": only_text, "text": only_text, "rating": layout.rating_column, "date": layout.date_column}
    cells = [review.cells | {text.column: text.text for text in review.texts} for _, _, review in stored]
    theirs = {
        INPUT_PREFIX + column if column in ours else column: [row.get(column) for row in cells]
        for column in layout.columns
        if sources.get(column) != column
    }
    return pandas.concat([frame, pandas.DataFrame(theirs, index=frame.index)], axis=1)


def result_columns(database: Database) -> dict[str, Any]:
    """The fields of the stored results, with their types."""
    model, parts = current_model(database), set[str]()
    if model and model.has_opinions:
        parts |= {"opinions", "requests"} if model.has_requests else {"opinions"}
    if codebook := read_codebook(database):
        parts |= {"topics", "parents"} if any(topic.meaning.parent for topic in codebook) else {"topics"}
    return ({COLUMN: str} if len(read_layout(database).text_columns) > 1 else {}) | result_types(parts)


def stored_results(database: Database, assigner: TopicAssigner | None) -> Iterator[tuple[int, list[dict[str, Any]]]]:
    """Each review's number, and its findings as the pipeline gives them."""
    if (model := current_model(database)) is None:
        return
    found, best = read_findings(database, model), best_topics(database, model, assigner) if assigner else None
    two_levels = assigner is not None and has_parents(assigner.topics)
    found = found[np.argsort(found["review"], kind="stable")]
    owners = found["review"].copy()  # contiguous, or each search would copy it
    for number, _, review in read_stored(database):
        start, end = np.searchsorted(owners, [number, number + 1])
        results: list[dict[str, Any]] = []
        for position, group in groupby(found[start:end], itemgetter("text")):
            rows, text = list(group), review.texts[position]
            judgements = [judgement_of(row, model.labels) for row in rows]
            topics = None if best is None else [best[row["id"]] for row in rows]
            judged = Judged(Request(text.text, None), judgements, model.has_opinions, topics, has_parents=two_levels)
            built = ResultBuilder(judged, model.labels, requests=model.has_requests).build()
            terms = [row["term"] for row in rows if row["term"]] or [result["aspect"] for result in built]
            column = {COLUMN: text.column} if len(review.texts) > 1 else {}
            results += [{**column, **result, "aspect": term} for result, term in zip(built, terms, strict=True)]
        yield number, results


def finding_frame(database: Database, assigner: TopicAssigner | None) -> Any:
    stored = stored_results(database, assigner)
    rows = [{"review": number} | result for number, results in stored for result in results]
    return _frame(rows, {"review": int} | result_columns(database))


def code_frame(database: Database) -> Any:
    types = {"review": int, "topic": str, "parent": str, "label": str}
    rows = database.execute("SELECT review, topic, parent, label FROM codes ORDER BY review, topic, label")
    return _frame([dict(zip(types, row, strict=True)) for row in rows], types)


def sample_frame(rows: Sequence[Mapping[str, Any]]) -> Any:
    return _frame(rows, dict.fromkeys(rows[0], object))


def accuracy_frame(database: Database, accuracy: Accuracy) -> Any:
    rows = accuracy_rows(database, accuracy)
    return _frame(rows, dict.fromkeys(rows[0], float) | {"topic": str, "parent": str, "checked": int, "needed": int})
