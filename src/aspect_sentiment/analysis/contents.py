"""What the writers of a report are given of a stored analysis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..report.contents import NONE, Codes, Contents, Findings, Ratings, Reviews, Topic
from ..reviews.records import Review
from ..store.codebook import checked_findings, read_codes, read_tree
from ..store.database import Database
from ..store.findings import StoredModel, current_model, read_findings, vectors_of
from ..store.reviews import Layout, read_exports, read_layout, read_stored
from .measuring import measure


def group_columns(layout: Layout) -> list[str]:
    """The user's columns that reviews could be grouped by."""
    taken = {*layout.text_columns, layout.key_column}
    return [column for column in layout.columns if column not in taken]


def _headings(reviews: Sequence[Review], columns: Sequence[str]) -> Sequence[str]:
    """The question of each column of texts, or its name."""
    questions = [next(filter(None, (r.texts[index].question for r in reviews)), c) for index, c in enumerate(columns)]
    return questions if len(set(questions)) == len(columns) else columns


def _cells(reviews: Sequence[Review], column: str) -> list[Any]:
    """An empty cell is `None`, whichever format it came from."""
    return [None if (cell := review.cells.get(column)) == "" else cell for review in reviews]


def review_columns(
    reviews: Sequence[Review], ids: Sequence[int], layout: Layout, exports: Sequence[str] | None = None
) -> Reviews:
    headings, ratings = _headings(reviews, layout.text_columns), None
    if layout.rating_column and (scale := layout.rating_scale):
        values = [review.rating for review in reviews]
        low = min([scale.low, *(value for value in values if value is not None)])
        name = f"{layout.rating_column} (turned round)" if scale.is_turned else layout.rating_column
        ratings = Ratings(name, values, low, scale.high, scale.is_nps)
    return Reviews(
        ids=ids,
        texts={name: [review.texts[index].text for review in reviews] for index, name in enumerate(headings)},
        rows=[review.row for review in reviews],
        exports=exports,
        dates=[review.date for review in reviews] if layout.date_column else None,
        date_column=layout.date_column,
        ratings=ratings,
        columns={column: _cells(reviews, column) for column in group_columns(layout)},
    )


def _positions(ids: NDArray[Any], wanted: NDArray[Any]) -> NDArray[Any]:
    """Where each of `wanted` is among `ids`, or `NONE`."""
    places = np.full(max(ids.max(initial=0), wanted.max(initial=0)) + 2, NONE)  # the last is for `NONE` itself
    places[ids] = np.arange(len(ids))
    return places[wanted]


def _findings(database: Database, model: StoredModel, found: NDArray[Any], review_ids: NDArray[Any]) -> Findings:
    def vectors(positions: NDArray[Any]) -> NDArray[Any]:
        return vectors_of(database, model, found[positions])

    return Findings(
        review=_positions(review_ids, found["review"]),
        question=found["text"],
        aspect=np.column_stack([found["aspect_start"], found["aspect_end"]]),
        opinion=np.column_stack([found["opinion_start"], found["opinion_end"]]),
        label=found["label"],
        score=found["score"],
        request=found["request"] >= 0.5 if model.has_requests else None,
        terms=found["term"].tolist() if model.arguments.get("aspects") else None,
        vectors=None if model.topic_rule is None else vectors,
    )


def _stored_reviews(database: Database) -> tuple[Reviews, list[str]]:
    """The reviews, and the warnings on the exports that they came from."""
    stored, exports = list(read_stored(database)), read_exports(database)
    warnings = [warning for export in exports.values() for warning in export.warnings]
    warnings += [
        f"Only a part of {export.name} is here, as adding it was interrupted. Add it again for the rest."
        for export in exports.values()
        if not export.is_finished
    ]
    ids, names = [number for number, _, _ in stored], [exports[export].name for _, export, _ in stored]
    reviews = review_columns([review for _, _, review in stored], ids, read_layout(database), names)
    return reviews, list(dict.fromkeys(warnings))


def _coding_notes(database: Database) -> list[str]:
    rows = database.execute("SELECT coder, count(*) FROM checks GROUP BY coder")
    return [
        f"{f'The language model {coder}' if coder else 'A person'} coded {count:,} of the reviews."
        for coder, count in rows
    ]


def stored_contents(database: Database, by_aspect: bool = False) -> Contents:
    """Use it inside `database.reading()`, as the vectors are read only when a writer asks for them."""
    model, (reviews, warnings) = current_model(database), _stored_reviews(database)
    if model is None or not reviews.ids:
        raise ValueError(f"{database.name} has no reviews.")
    codebook = [] if by_aspect else [row for row in read_tree(database) if row.is_listed]
    review_ids = np.array(reviews.ids)
    found = read_findings(database, model)
    codes, topic_ids = None, [topic.id for topic in codebook]
    if codebook:
        rows = read_codes(database, model.labels)
        overruled = np.setdiff1d(checked_findings(database), rows["finding"])
        found = found[~np.isin(found["id"], overruled)] if len(overruled) else found
        codes = Codes(
            review=_positions(review_ids, rows["review"]),
            topic=_positions(np.array(topic_ids), rows["topic"]),
            label=rows["label"],
            finding=_positions(found["id"], rows["finding"]),
        )
    accuracy = measure(database, in_full=bool(codebook))
    places: dict[int | None, int] = {topic: place for place, topic in enumerate(topic_ids)}
    topics = [Topic(t.name, places.get(t.parent), t.description, accuracy.topics.get(t.id)) for t in codebook]
    findings, name = _findings(database, model, found, review_ids), model.name.replace("\\", "/").rpartition("/")[2]
    measured, notes = (accuracy.overall, _coding_notes(database)) if codebook else (None, [])
    return Contents(
        reviews, findings, model.labels, topics, codes, measured, name or None, warnings + accuracy.notes, notes
    )
