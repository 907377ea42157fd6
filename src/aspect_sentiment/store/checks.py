"""What people and language models said of the stored reviews, and which reviews were drawn for that."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from .database import Database, as_json


class Code(NamedTuple):
    topic: int  # its id
    label: str | None  # `None` for a mention, which agrees with any label


class Check(NamedTuple):
    """As the schema describes `checks`. Its codes keep their topics, even those merged or deleted since."""

    codes: tuple[Code, ...]
    asked: tuple[int, ...]
    is_random: bool = False
    coder: str | None = None

    @classmethod
    def of(
        cls, codes: Iterable[Iterable[object]], asked: Iterable[int], is_random: bool = False, coder: str | None = None
    ) -> Self:
        """In the one form in which checks compare."""
        return cls(in_order(codes), tuple(sorted(set(asked))), bool(is_random), coder)

    def decides(self, current: Mapping[int, int]) -> set[int]:
        """The topics of today's codebook that it speaks of, given `current_topics`."""
        return {current[topic] for topic in self.asked if topic in current}

    def after(self, old: "Check | None", current: Mapping[int, int]) -> Self:
        """With what a person said before of the topics that this check does not speak of."""
        if old is None or old.coder:
            return self
        anew = {current.get(topic, topic) for topic in self.asked}
        kept = {topic for topic in old.asked if current.get(topic, topic) not in anew}
        codes = [*self.codes, *(code for code in old.codes if current.get(code.topic, code.topic) not in anew)]
        return self.of(codes, [*self.asked, *kept], self.is_random, self.coder)


class Draw(NamedTuple):
    is_random: bool
    asked: Sequence[int]


def in_order(codes: Iterable[Iterable[object]]) -> tuple[Code, ...]:
    """Each code once. A mention says nothing beside a label."""
    distinct = set(map(Code._make, codes))
    labelled = {code.topic for code in distinct if code.label}
    kept = (code for code in distinct if code.label or code.topic not in labelled)
    return tuple(sorted(kept, key=lambda code: (code.topic, code.label or "")))


def offered_topics(database: Database) -> list[int]:
    """Those that a review can be coded with now."""
    rows = database.execute("SELECT id FROM topics WHERE position NOT NULL AND phrase NOT NULL ORDER BY id")
    return [topic for (topic,) in rows]


def current_topics(database: Database) -> dict[int, int]:
    """For each topic whose checks still count, the one that they count for."""
    rows = database.execute(
        """SELECT checked.id, listed.id FROM topics AS checked
        JOIN topics AS listed ON listed.id = coalesce(checked.merged_into, checked.id)
        WHERE listed.position NOT NULL AND listed.phrase NOT NULL"""
    )
    return dict(rows)


def read_checks(database: Database, where: str = "1", *values: object) -> dict[int, Check]:
    """The checks that meet a condition, by their reviews and in their order."""
    chosen = f"SELECT review FROM checks WHERE {where}"
    codes: dict[int, list[Code]] = {}
    for review, *code in database.execute(f"SELECT * FROM check_codes WHERE review IN ({chosen})", *values):
        codes.setdefault(review, []).append(Code(*code))
    query = f"SELECT review, asked, is_random, coder FROM checks WHERE {where} ORDER BY review"
    return {
        review: Check.of(codes.get(review, ()), json.loads(asked), is_random, coder)
        for review, asked, is_random, coder in database.execute(query, *values)
    }


def read_check(database: Database, review: int) -> Check | None:
    return read_checks(database, "review = ?", review).get(review)


def write_check(database: Database, review: int, check: Check | None) -> Check | None:
    """Replace a review's check, or with `None` remove it. Returns the one that it had."""
    old = read_check(database, review)
    if check != old:
        database.execute("DELETE FROM checks WHERE review = ?", review)
        database.execute("REPLACE INTO unlearnt VALUES (?)", review)
        if check is not None:
            statement = "INSERT INTO checks (review, coder, is_random, asked) VALUES (?, ?, ?, ?)"
            database.execute(statement, review, check.coder, check.is_random, as_json(check.asked))
            database.execute_many("INSERT INTO check_codes VALUES (?, ?, ?)", ((review, *code) for code in check.codes))
    return old


def read_draw(database: Database, review: int) -> Draw | None:
    row = database.execute("SELECT is_random, asked FROM draws WHERE review = ?", review).fetchone()
    return row and Draw(bool(row[0]), json.loads(row[1]))


def write_draw(database: Database, review: int, draw: Draw) -> None:
    """A review that chance has picked once stays picked."""
    database.execute(
        """INSERT INTO draws VALUES (?, ?, ?) ON CONFLICT (review) DO UPDATE SET
        is_random = max(is_random, excluded.is_random), asked = excluded.asked""",
        *(review, draw.is_random, as_json(draw.asked)),
    )


def stop_measuring(database: Database, reviews: Iterable[int]) -> None:
    """A model that was trained on a check cannot be measured by it."""
    listed = as_json(list(reviews))
    for table in ("checks", "draws"):
        database.execute(f"UPDATE {table} SET is_random = 0 WHERE review IN (SELECT value FROM json_each(?))", listed)
