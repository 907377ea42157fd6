"""What the writers of a report are given of a file that `predict` wrote, with a person's corrections."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..corpora.prediction_columns import saved_columns
from ..corpora.predictions import SavedResult, SavedReview, analysed_columns, read_saved
from ..corpora.records import Problems
from ..corpora.retyped_names import USUAL_LABELS
from ..report.contents import NONE, Codes, Contents, Findings, Reviews, Topic
from ..reviews.options import ReadingOptions
from ..reviews.records import Review, Text
from ..reviews.sources import open_source
from ..reviews.table import read_reviews
from ..store.reviews import Layout
from ..tables.cells import find_column
from ..tables.writing import cell_text
from .analyser import Analyser
from .contents import review_columns

Placed = tuple[int, SavedResult]  # after the position of its review


def holds_predictions(path: Path, options: ReadingOptions) -> bool:
    table = open_source(path, options).read(False)
    return bool(saved_columns(table.columns, (row for _, row in table.rows)))


def _reviews(saved: Sequence[SavedReview], options: ReadingOptions, name: str) -> tuple[Reviews, list[str]]:
    """The reviews, and how they were read. The texts stay as they are, so that the offsets hold."""
    table = read_reviews([review.cells for review in saved], options)
    reading, by_row = table.reading, {review.row: review for review in table}
    reviews = []
    for number, each in enumerate(saved, 1):
        words = {column: cell_text(each.cells.get(column)) for column in options.text_columns}
        texts = tuple(Text(column, reading.questions.get(column), text, text) for column, text in words.items())
        rating, day = (by_row[number].rating, by_row[number].date) if number in by_row else (None, None)
        reviews.append(Review(texts, rating, day, None, each.cells, None, each.place))
    columns = reading.key_column, reading.rating_column, reading.rating_scale, reading.date_column
    layout = Layout(list(table.types), options.text_columns, *columns)
    return review_columns(reviews, range(len(reviews)), layout), [
        replace(reading, source=name).lines()[0],
        *reading.notes,
    ]


def _findings(
    placed: Sequence[Placed], reviews: Reviews, columns: Sequence[str], labels: Sequence[str], analyser: Analyser
) -> Findings:
    results, answers = [result for _, result in placed], list(reviews.texts.values())

    def spans(listed: Sequence[Any]) -> NDArray[Any]:
        return np.array([span or (NONE, NONE) for span in listed], dtype=int).reshape(-1, 2)

    def vectors(positions: NDArray[Any]) -> NDArray[Any]:
        """The file has none, so the model reads each wording as a phrase."""
        wordings = []
        for review, result in map(placed.__getitem__, positions.tolist()):
            text = answers[columns.index(result.column)][review]
            wordings.append(" ".join(text[slice(*span)] for span in (result.aspect, result.opinion) if span).lower())
        distinct = {wording: index for index, wording in enumerate(dict.fromkeys(wordings))}
        return analyser.embed(list(distinct))[[distinct[wording] for wording in wordings]]

    has_requests = any(result.request is not None for result in results)
    return Findings(
        review=np.array([review for review, _ in placed], dtype=int),
        question=np.array([columns.index(result.column) for result in results], dtype=int),
        aspect=spans([result.aspect for result in results]),
        opinion=spans([result.opinion for result in results]),
        label=np.array([labels.index(result.label) for result in results], dtype=int),
        score=np.array([1.0 if result.score is None else result.score for result in results]),  # then it is a person's
        request=np.array([bool(result.request) for result in results]) if has_requests else None,
        terms=[result.term for result in results],
        vectors=vectors if any(result.opinion for result in results) and analyser.config.topics else None,
    )


def _codebook(topics: Sequence[str], placed: Sequence[Placed]) -> list[Topic]:
    """The topics, then their parents. Someone who retypes a topic may leave its parent, so the commonest counts."""
    pairs = Counter((result.topic, result.parent) for _, result in placed if result.topic)
    parent_of = {topic: parent for (topic, parent), _ in reversed(pairs.most_common())}
    parents = list(dict.fromkeys(filter(None, map(parent_of.get, topics))))
    positions: dict[str | None, int] = {parent: position for position, parent in enumerate(parents, len(topics))}
    return [*(Topic(topic, positions.get(parent_of[topic])) for topic in topics), *map(Topic, parents)]


def saved_contents(path: Path, options: ReadingOptions, analyser: Analyser, by_aspect: bool = False) -> Contents:
    table = open_source(path, options).read(True)
    rows = list(table.rows)
    if not rows:
        raise ValueError(f"{path} has a header but no reviews.")
    names = saved_columns(table.columns, (row for _, row in rows))
    named = [find_column(table.columns, name, "text_column", path) for name in options.text_columns]
    columns = named or analysed_columns(rows, names, path)
    saved = read_saved(rows, names, columns, Problems(path, "row"))
    reviews, notes = _reviews(saved.reviews, replace(options, text_column=columns), path.name)
    notes += saved.warnings

    placed = [(position, result) for position, review in enumerate(saved.reviews) for result in review.results]
    used = {result.label for _, result in placed}
    labels = list(USUAL_LABELS) if used <= set(USUAL_LABELS) else sorted(used)
    # A row that was copied for a second topic shows the same finding.
    keys = [(review, r.column, r.term, r.aspect, r.opinion, r.label) for review, r in placed]
    shown = dict(zip(keys, placed, strict=True))
    findings = _findings(list(shown.values()), reviews, columns, labels, analyser)
    if by_aspect or "topic" not in saved.fields:
        return Contents(reviews, findings, labels, notes=notes)

    topics = list(dict.fromkeys(result.topic for _, result in placed if result.topic))
    positions = {key: position for position, key in enumerate(shown)}
    coded = [
        (review, topics.index(result.topic), labels.index(result.label), positions[key])
        for key, (review, result) in zip(keys, placed, strict=True)
        if result.topic
    ]
    codes = Codes(*np.array(coded, dtype=int).reshape(-1, 4).T)
    return Contents(reviews, findings, labels, _codebook(topics, placed), codes, notes=notes)
