"""The stored topics, and the codes that follow from them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..pipelines.topic_assigner import Assignment, TopicAssigner, TopicMatch
from ..processing.topic_requests import Topic, Topics, name_key
from .database import Database, as_json
from .findings import NONE, Ids, StoredModel, vectors_from

CODE_COLUMNS = np.dtype([("review", np.int64), ("topic", np.int64), ("label", np.int64), ("finding", np.int64)])
TOPIC_IDS = 2**24  # a pair of a finding and a topic is one number, with the topic as its remainder by this
_TEXTS = 2**14  # likewise for a review and one of its columns


@dataclass(frozen=True)
class TopicRow:
    """A row of `topics`, as the schema describes it."""

    id: int
    name: str
    phrase: str | None
    parent: int | None = None
    description: str = ""
    examples: tuple[str, ...] = ()
    merged_into: int | None = None
    is_listed: bool = True

    @property
    def is_parent(self) -> bool:
        return self.phrase is None

    @property
    def meaning(self) -> Topic:
        read_as = None if self.phrase == self.name else self.phrase
        return Topic(self.description or None, self.examples, read_as=read_as)


@dataclass(frozen=True)
class StoredTopic:
    """A topic that reviews are coded with."""

    id: int
    name: str
    parent: int | None
    meaning: Topic


def read_tree(database: Database) -> list[TopicRow]:
    """The codebook in its order, with each parent before its topics, and then all that has left it."""
    rows = database.execute(
        """SELECT id, name, phrase, parent, description, examples, merged_into, position NOT NULL
        FROM topics ORDER BY position IS NULL, position, id"""
    )
    return [
        TopicRow(number, name, phrase, parent, description, tuple(json.loads(examples)), merged_into, bool(is_listed))
        for number, name, phrase, parent, description, examples, merged_into, is_listed in rows
    ]


def write_tree(database: Database, rows: Sequence[TopicRow]) -> None:
    for position, row in enumerate(rows):
        database.execute(
            """INSERT INTO topics VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
            name = excluded.name, phrase = excluded.phrase, parent = excluded.parent,
            description = excluded.description, examples = excluded.examples, merged_into = excluded.merged_into,
            position = excluded.position""",
            *(row.id, row.name, row.phrase, row.parent, row.description, as_json(row.examples), row.merged_into),
            position if row.is_listed else None,
        )


def codebook_of(rows: Sequence[TopicRow]) -> list[StoredTopic]:
    by_id: dict[int | None, TopicRow] = {row.id: row for row in rows}
    codebook = []
    for row in rows:
        if row.is_listed and not row.is_parent:
            includes = {name_key(each.name): (each.name, each.meaning) for each in rows if each.merged_into == row.id}
            meaning = row.meaning._replace(includes=tuple(includes.values()))
            if parent := by_id.get(row.parent):
                meaning = meaning._replace(parent=parent.name, parent_description=parent.description or None)
            codebook.append(StoredTopic(row.id, row.name, row.parent, meaning))
    return codebook


def read_codebook(database: Database) -> list[StoredTopic]:
    return codebook_of(read_tree(database))


def topics_of(codebook: Sequence[StoredTopic]) -> Topics:
    return {topic.name: topic.meaning for topic in codebook}


def topic_ids(database: Database) -> dict[str, int]:
    """The topic that each `name_key` means: its name, alone or after its parent's, or else one that it once had."""
    rows, codebook = read_tree(database), read_codebook(database)
    listed = {topic.id for topic in codebook}
    ids: dict[str, int] = {}
    for row in reversed(rows):
        if (owner := row.id if row.merged_into is None else row.merged_into) in listed:
            ids |= {name_key(name): owner for name in (row.name, row.phrase) if name}
    ids |= {name_key(f"{topic.meaning.parent} / {topic.name}"): topic.id for topic in codebook if topic.meaning.parent}
    return ids | {name_key(topic.name): topic.id for topic in codebook}


def read_numbers(database: Database, expression: str, source: str, *values: Any) -> Ids:
    """A whole number for each row of `source`. One string is far quicker to fetch than rows."""
    joined = database.value(
        f"SELECT group_concat(number, ' ') FROM (SELECT {expression} AS number FROM {source})", *values
    )
    return np.fromstring(joined or "", np.int64, sep=" ")


def read_assignments(database: Database, first: int = 0) -> Ids:
    """The pairs of a finding and a topic, in order."""
    return np.sort(read_numbers(database, f"finding * {TOPIC_IDS} + topic", "assignments WHERE finding >= ?", first))


def _assigned(
    database: Database, model: StoredModel, assigner: TopicAssigner, first: int = 0
) -> Iterator[tuple[Ids, Assignment]]:
    for ids, vectors in vectors_from(database, model, first):
        kinds = read_numbers(
            database,
            f"(review * {_TEXTS} + text) * 4 + (aspect_start NOT NULL) * 2 + (opinion_start NOT NULL)",
            "findings WHERE id BETWEEN ? AND ? AND model = ? ORDER BY id",
            *(int(ids[0]), int(ids[-1]), model.id),
        )
        texts = np.concatenate([[0], np.cumsum(np.diff(kinds // 4) != 0)])
        yield ids, assigner.assign(vectors, texts, has_opinion=kinds % 2 == 1, is_whole_text=kinds % 4 == 0)


def assign_topics(
    database: Database, model: StoredModel, codebook: Sequence[StoredTopic], assigner: TopicAssigner, first: int = 0
) -> None:
    """File the findings from an id on under the topics, from their stored vectors alone. Only changes are written."""
    ids_of_topics, parts = np.array([topic.id for topic in codebook]), [np.empty(0, np.int64)]
    for ids, assigned in _assigned(database, model, assigner, first):
        findings, topics = assigned.fits.nonzero()
        parts.append(ids[findings] * TOPIC_IDS + ids_of_topics[topics])
    old, new = read_assignments(database, first), np.sort(np.concatenate(parts))
    gone, added = np.setdiff1d(old, new, assume_unique=True), np.setdiff1d(new, old, assume_unique=True)
    pairs = f"SELECT value / {TOPIC_IDS}, value % {TOPIC_IDS} FROM json_each(?)"
    database.execute(f"DELETE FROM assignments WHERE (finding, topic) IN ({pairs})", as_json(gone.tolist()))
    database.execute(f"INSERT INTO assignments {pairs}", as_json(added.tolist()))


def best_topics(database: Database, model: StoredModel, assigner: TopicAssigner) -> dict[int, TopicMatch]:
    """Each finding's best topic. Its score is not stored, since every change to the codebook moves every score."""
    best: dict[int, TopicMatch] = {}
    for ids, assigned in _assigned(database, model, assigner):
        matches = map(assigner.match, assigned.best.tolist(), assigned.scores.tolist())
        best.update(zip(ids.tolist(), matches, strict=True))
    return best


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
