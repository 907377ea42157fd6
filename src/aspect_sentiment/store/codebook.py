"""The stored topics, and the codes that follow from them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..pipelines.topic_assigner import TopicAssigner
from ..processing.topic_requests import Topic, Topics, name_key
from .database import Database, as_json
from .findings import NONE, StoredModel, vectors_from

CODE_COLUMNS = np.dtype([("review", np.int64), ("topic", np.int64), ("label", np.int64), ("finding", np.int64)])
_KINDS = np.dtype([("review", np.int64), ("text", np.int64), ("has_aspect", bool), ("has_opinion", bool)])


@dataclass(frozen=True)
class StoredTopic:
    """`phrase` is the name that the model reads. It outlasts a rename, which therefore moves no review."""

    id: int
    name: str
    phrase: str
    parent: int | None
    meaning: Topic


def read_codebook(database: Database) -> list[StoredTopic]:
    rows = database.execute(
        "SELECT id, name, phrase, parent, description, examples FROM topics WHERE position NOT NULL ORDER BY position"
    )
    return [
        StoredTopic(number, name, phrase, parent, Topic(description or None, tuple(json.loads(examples))))
        for number, name, phrase, parent, description, examples in rows
    ]


def revised_codebook(database: Database, topics: Topics) -> list[StoredTopic]:
    """`topics` with their ids. A name that the codebook has or once had is that topic, with its checks."""
    rows = database.execute("SELECT id, name, phrase FROM topics ORDER BY position NOT NULL, id").fetchall()
    known = {name_key(name): (number, phrase) for number, name, phrase in rows}
    codebook, free = [], max((number for number, _, _ in rows), default=-1) + 1
    for name, meaning in topics.items():
        number, phrase = known.get(name_key(name), (free, name))
        codebook.append(StoredTopic(number, name, phrase, None, meaning))
        free = max(free, number + 1)
    return codebook


def write_codebook(database: Database, codebook: Sequence[StoredTopic]) -> None:
    database.execute("UPDATE topics SET position = NULL")
    for position, topic in enumerate(codebook):
        meaning = topic.meaning.description or "", as_json(topic.meaning.examples)
        database.execute(
            """INSERT INTO topics VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
            name = excluded.name, phrase = excluded.phrase, parent = excluded.parent,
            description = excluded.description, examples = excluded.examples, position = excluded.position""",
            *(topic.id, topic.name, topic.phrase, topic.parent, *meaning, position),
        )


def assign_topics(
    database: Database, model: StoredModel, codebook: Sequence[StoredTopic], assigner: TopicAssigner, first: int = 0
) -> None:
    """File the findings from an id on under the topics, from their stored vectors alone."""
    if first:
        database.execute("DELETE FROM assignments WHERE finding >= ?", first)
    else:
        database.execute("DELETE FROM assignments")
    topic_ids = np.array([topic.id for topic in codebook])
    for ids, vectors in vectors_from(database, model, first):
        rows = database.execute(
            """SELECT review, text, aspect_start NOT NULL, opinion_start NOT NULL FROM findings
            WHERE id BETWEEN ? AND ? AND model = ? ORDER BY id""",
            *(int(ids[0]), int(ids[-1]), model.id),
        )
        kinds = np.fromiter(rows, _KINDS)
        begins_text = (np.diff(kinds["review"]) != 0) | (np.diff(kinds["text"]) != 0)
        texts = np.concatenate([[0], np.cumsum(begins_text)])
        assigned = assigner.assign(vectors, texts, kinds["has_opinion"], ~(kinds["has_opinion"] | kinds["has_aspect"]))
        findings, topics = assigned.fits.nonzero()
        scores = np.where(assigned.best[findings] == topics, assigned.scores[findings], np.nan)  # NaN is stored as NULL
        values = zip(ids[findings].tolist(), topic_ids[topics].tolist(), scores.tolist(), strict=True)
        database.execute_many("INSERT INTO assignments VALUES (?, ?, ?)", values)


def best_topics(database: Database) -> dict[int, tuple[str, float]]:
    """The name and the score of each finding's best topic."""
    names = {topic.id: topic.name for topic in read_codebook(database)}
    rows = database.execute("SELECT finding, topic, score FROM assignments WHERE score NOT NULL")
    return {finding: (names[topic], score) for finding, topic, score in rows}


def read_codes(database: Database, labels: Sequence[str]) -> NDArray[Any]:
    """`CODE_COLUMNS`, with a row for each finding that shows a code. A label is its position, and the rest are ids."""
    positions = " ".join(f"WHEN ? THEN {position}" for position in range(len(labels)))
    query = f"SELECT review, topic, CASE label {positions} ELSE {NONE} END, coalesce(finding, {NONE}) FROM code_sources"
    return np.fromiter(database.execute(query, *labels), CODE_COLUMNS)


def checked_findings(database: Database) -> list[int]:
    """The findings that have a topic, in the reviews that were checked. Those that show no code were overruled."""
    rows = database.execute(
        """SELECT DISTINCT findings.id FROM checks
        CROSS JOIN findings ON findings.review = checks.review
        CROSS JOIN assignments ON assignments.finding = findings.id"""
    )
    return [finding for (finding,) in rows]
