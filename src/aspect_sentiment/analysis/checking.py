"""Drawing reviews to check, showing them with our codes, and saving what a person says of one."""

import datetime
import operator
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ..pipelines.topic_assigner import TopicAssigner
from ..processing.topic_requests import name_key
from ..processing.words import Span
from ..reviews.records import Text
from ..store.checks import (
    Check,
    Code,
    Draw,
    current_topics,
    in_order,
    offered_topics,
    read_check,
    read_draw,
    write_check,
    write_draw,
)
from ..store.codebook import read_codebook, topic_ids
from ..store.database import Database, as_json
from ..store.findings import StoredModel, current_model, judgement_of, read_findings
from ..store.reviews import HAS_WORDS, next_review, read_stored
from ..teaching.choosing import FOR_MEASURING, FOR_TEACHING, most_instructive, random_order
from .learning import stored_candidates

POOL = 1000  # an instructive review is the best of at least so many
POOL_FOR_EACH = 20
NO_CODEBOOK = "has no topics to check. Give it some with `topics`."


class Mark(NamedTuple):
    """A finding, with the ids of the topics that the model gives it. `text` is a position in `Coded.texts`."""

    text: int
    aspect: Span | None
    opinion: Span | None
    topics: list[int]
    label: str
    request: bool | None


@dataclass(frozen=True)
class Coded:
    """A review with its codes: those of its check if it has one, and else the model's."""

    review: int
    texts: tuple[Text, ...]
    rating: float | None
    date: datetime.date | None
    codes: list[Code]
    marks: list[Mark]
    is_random: bool
    check: Check | None


def model_to_check(database: Database) -> StoredModel:
    model = current_model(database)
    if model is None or not read_codebook(database):
        raise ValueError(f"{database.name} {NO_CODEBOOK}")
    return model


def _known(database: Database, review: Any) -> int:
    number = operator.index(review)
    if not 0 <= number < 2**63 or not database.value("SELECT 1 FROM reviews WHERE id = ?", number):
        raise ValueError(f"{database.name} has no review {number}.")
    return number


def _is_random(database: Database, review: int) -> bool:
    draw, check = read_draw(database, review), read_check(database, review)
    return bool((draw and draw.is_random) or (check and check.is_random))


def coded(database: Database, review: int) -> Coded:
    model, review = model_to_check(database), _known(database, review)
    ((_, _, stored),) = read_stored(database, "id = ?", review)
    marks = []
    for row in read_findings(database, model, "review = ?", review):
        topics = database.execute("SELECT topic FROM assignments WHERE finding = ?", int(row["id"]))
        found, label = judgement_of(row, model.labels), model.labels[row["label"]]
        marks.append(Mark(int(row["text"]), *found.pair, [topic for (topic,) in topics], label, found.is_request))
    check, current = read_check(database, review), current_topics(database)
    checked = [Code(current[topic], label) for topic, label in check.codes if topic in current] if check else []
    asked = check.decides(current) if check else set()
    ours = [Code(topic, mark.label) for mark in marks for topic in mark.topics if topic not in asked]
    codes = list(dict.fromkeys([*checked, *ours]))
    return Coded(review, stored.texts, stored.rating, stored.date, codes, marks, _is_random(database, review), check)


def unchecked(database: Database, seed: int, skip: Collection[int] = (), condition: str = "1") -> Iterator[int]:
    """The reviews that have text and no check by a person, in a random order that is always the same."""
    order = random_order(next_review(database), seed)
    for start in range(0, len(order), POOL):
        rows = database.execute(
            f"""SELECT value FROM json_each(?) WHERE {condition}
            AND EXISTS (SELECT 1 FROM texts WHERE review = value AND {HAS_WORDS})
            AND NOT EXISTS (SELECT 1 FROM checks WHERE review = value AND coder IS NULL) ORDER BY key""",
            as_json(order[start : start + POOL].tolist()),
        )
        yield from (review for (review,) in rows.fetchall() if review not in skip)


def instructive(database: Database, assigner: TopicAssigner, count: int, skip: Collection[int] = ()) -> list[int]:
    """Where a check teaches most. None of them is waiting for its check as a random one."""
    not_drawn = "NOT EXISTS (SELECT 1 FROM draws WHERE review = value AND is_random)"
    pool = sorted(islice(unchecked(database, FOR_TEACHING, skip, not_drawn), max(POOL, POOL_FOR_EACH * count)))
    counts = dict(database.execute("SELECT topic, count(DISTINCT review) FROM current_check_codes GROUP BY topic"))
    seen = np.array([counts.get(topic.id, 0) for topic in read_codebook(database)])
    found = stored_candidates(database, model_to_check(database), pool)
    chosen = [pool[place] for place in most_instructive(found, assigner, seen, count)]
    return list(dict.fromkeys([*chosen, *pool]))[:count]


def draw(database: Database, assigner: TopicAssigner | None, count: int, skip: Iterable[int] = ()) -> list[Coded]:
    """Instructive reviews, or without an assigner random ones. The draw is noted, as only a random one can measure."""
    model_to_check(database)
    if assigner is None:
        reviews = list(islice(unchecked(database, FOR_MEASURING, set(skip)), count))
    else:
        reviews = instructive(database, assigner, count, set(skip)) if count else []
    drawn = Draw(is_random=assigner is None, asked=offered_topics(database))
    for review in reviews:
        write_draw(database, review, drawn)
    return [coded(database, review) for review in reviews]


def _parsed(database: Database, codes: Iterable[Sequence[Any]]) -> Iterator[Code]:
    """A topic is an id or a name."""
    labels, current, named = model_to_check(database).labels, current_topics(database), topic_ids(database)
    for topic, label in codes:
        number = named.get(name_key(topic)) if isinstance(topic, str) else current.get(topic)
        if number is None:
            raise ValueError(f"The codebook has no topic {topic!r:.60} to code with.")
        if label is not None and label not in labels:
            raise ValueError(f"{label!r:.60} is no label. The model has {', '.join(labels)}.")
        yield Code(number, label)


def _write_whole_check(database: Database, review: int, codes: Iterable[Code], is_random: bool) -> Check | None:
    given = Check.of(codes, offered_topics(database), is_random)
    return write_check(database, review, given.after(read_check(database, review), current_topics(database)))


def check(database: Database, review: int, codes: Iterable[Sequence[Any]]) -> Check | None:
    review = _known(database, review)
    return _write_whole_check(database, review, _parsed(database, codes), _is_random(database, review))


def correct(database: Database, review: int, old: Sequence[Any] | None, new: Sequence[Any] | None) -> Check | None:
    """The person chose this review, and looked at one code. So it measures only if its whole check did so before."""
    shown = coded(database, review)
    removed, added = (list(_parsed(database, [code] if code else [])) for code in (old, new))
    wrong = [code for code in shown.codes for topic, label in removed if code in (Code(topic, label), (topic, None))]
    if removed and not wrong:
        raise ValueError(f"Review {review} does not have the code that was to be corrected.")
    codes, before = in_order([*(code for code in shown.codes if code not in wrong), *added]), shown.check
    current = current_topics(database)
    if before and before.is_random and {code.topic for code in (*removed, *added)} <= before.decides(current):
        # The other codes keep their own topics, in case a merge is undone
        kept = [own for own in before.codes if own.topic not in current or (current[own.topic], own.label) in codes]
        corrected = in_order([*kept, *(code for code in added if code in codes)])
        return write_check(database, shown.review, before._replace(codes=corrected))
    return _write_whole_check(database, shown.review, codes, is_random=False)


def restore_check(database: Database, review: int, previous: Sequence[Any] | None) -> None:
    """`previous` may have been through JSON."""
    restored = None if previous is None else Check.of(*previous)
    write_check(database, _known(database, review), restored)
