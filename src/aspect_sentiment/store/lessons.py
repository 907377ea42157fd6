"""What was learnt from the checks, and the coded texts that teach without being reviews of the analysis."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..pipelines.judgements import Judgement, Vectors
from ..processing.topic_requests import Taught, Topics
from ..tables.escapes import encodable
from .checks import Check, Code, current_topics
from .codebook import StoredTopic
from .database import Database, as_json
from .findings import StoredModel


class OutsideText(NamedTuple):
    check: Check
    kinds: list[tuple[int, bool, bool]]  # of each finding: its label, whether it has an opinion, and is a whole text
    vectors: Vectors


def taught_topics(
    database: Database, model: StoredModel, codebook: Sequence[StoredTopic], only_given: bool = False
) -> Topics:
    """The codebook with its lessons: those from the checks, or else those that came with the topics."""
    query = "SELECT topic, terms FROM lessons WHERE model = ? AND is_given >= ? ORDER BY is_given DESC"
    taught = {
        topic: Taught(model.weights, terms) for topic, terms in database.execute(query, model.weights, only_given)
    }
    return {topic.name: topic.meaning._replace(taught=taught.get(topic.id)) for topic in codebook}


def write_lessons(database: Database, taught: Mapping[int, Taught], is_given: bool) -> None:
    database.execute("DELETE FROM lessons WHERE is_given = ?", is_given)
    rows = ((each.model, topic, is_given, each.terms) for topic, each in taught.items())
    database.execute_many("INSERT INTO lessons VALUES (?, ?, ?, ?)", rows)


def write_held_out(database: Database, codes: Mapping[int, Sequence[Code]]) -> None:
    """With these, no check waits to be learnt."""
    database.execute("DELETE FROM held_out")
    database.execute("DELETE FROM unlearnt")
    rows: list[tuple[object, ...]] = [(review, *code) for review, own in codes.items() for code in own]
    rows += [(review, None, None) for review, own in codes.items() if not own]
    database.execute_many("INSERT INTO held_out VALUES (?, ?, ?)", rows)


def has_given_lessons(database: Database, model: StoredModel) -> bool:
    return bool(database.value("SELECT 1 FROM lessons WHERE is_given AND model = ?", model.weights))


def has_examples(database: Database) -> bool:
    return bool(database.value("SELECT EXISTS (SELECT 1 FROM checks) OR EXISTS (SELECT 1 FROM outside_texts)"))


def _check_of(codes: str, asked: str) -> Check:
    return Check.of(json.loads(codes), json.loads(asked))


def write_outside_texts(database: Database, checks: Mapping[str, Check]) -> None:
    current = current_topics(database)
    for text, given in checks.items():
        old = database.execute("SELECT codes, asked FROM outside_texts WHERE text = ?", encodable(text)).fetchone()
        check = given.after(old and _check_of(*old), current)
        database.execute(
            """INSERT INTO outside_texts (text, codes, asked) VALUES (?, ?, ?)
            ON CONFLICT (text) DO UPDATE SET codes = excluded.codes, asked = excluded.asked""",
            *(encodable(text), as_json(check.codes), as_json(check.asked)),
        )


def remove_outside_texts(database: Database, texts: Iterable[str]) -> None:
    database.execute_many("DELETE FROM outside_texts WHERE text = ?", ((encodable(text),) for text in texts))


def unread_outside_texts(database: Database, model: StoredModel) -> list[str]:
    return [text for (text,) in database.execute("SELECT text FROM outside_texts WHERE model IS NOT ?", model.id)]


def outside_text(check: Check, judgements: Iterable[Judgement], width: int) -> OutsideText:
    found = list(judgements)
    kinds = [(int(np.argmax(each.probabilities)), each.opinion is not None, each.is_whole_text) for each in found]
    return OutsideText(check, kinds, np.array([each.topic_vector for each in found], np.float32).reshape(-1, width))


def write_outside_findings(database: Database, model: StoredModel, text: str, found: Iterable[Judgement]) -> None:
    _, kinds, vectors = outside_text(Check((), ()), found, model.width)
    statement = "UPDATE outside_texts SET model = ?, kinds = ?, vectors = ? WHERE text = ?"
    database.execute(statement, model.id, as_json(kinds), vectors.astype("<f2").tobytes(), text)


def read_outside_texts(database: Database, model: StoredModel) -> dict[str, OutsideText]:
    """Those that this model has read."""
    query = "SELECT text, codes, asked, kinds, vectors FROM outside_texts WHERE model = ? ORDER BY rowid"
    return {
        text: OutsideText(
            _check_of(codes, asked),
            json.loads(kinds),
            np.frombuffer(vectors, "<f2").astype(np.float32).reshape(-1, model.width),
        )
        for text, codes, asked, kinds, vectors in database.execute(query, model.id)
    }
