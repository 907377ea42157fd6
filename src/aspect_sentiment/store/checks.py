"""What people and language models said of the stored reviews, and which reviews were drawn for that."""

from collections.abc import Iterable
from typing import NamedTuple

from .database import Database, as_json


class Code(NamedTuple):
    topic: int  # its id
    label: str | None  # `None` for a mention, which agrees with any label


class Check(NamedTuple):
    """As the schema describes `checks`. Its codes keep their topics, even those merged or deleted since."""

    codes: tuple[Code, ...]
    last_topic: int
    is_random: bool = False
    coder: str | None = None


class Draw(NamedTuple):
    is_random: bool
    last_topic: int


def in_order(codes: Iterable[Iterable[object]]) -> tuple[Code, ...]:
    """Each code once. A mention says nothing beside a label."""
    distinct = set(map(Code._make, codes))
    labelled = {code.topic for code in distinct if code.label}
    kept = (code for code in distinct if code.label or code.topic not in labelled)
    return tuple(sorted(kept, key=lambda code: (code.topic, code.label or "")))


def last_topic(database: Database) -> int:
    return int(database.value("SELECT coalesce(max(id), -1) FROM topics"))


def current_topics(database: Database) -> dict[int, int]:
    """For each topic whose checks still count, the one that they count for."""
    rows = database.execute(
        """SELECT checked.id, listed.id FROM topics AS checked
        JOIN topics AS listed ON listed.id = coalesce(checked.merged_into, checked.id)
        WHERE listed.position NOT NULL AND listed.phrase NOT NULL"""
    )
    return dict(rows)


def oldest_parts(database: Database) -> dict[int, int]:
    """For each topic, the lowest id of those merged into it and its own. A check that knew that one speaks of it."""
    oldest: dict[int, int] = {}
    for part, topic in sorted(current_topics(database).items()):
        oldest.setdefault(topic, part)
    return oldest


def read_checks(database: Database, where: str = "1", *values: object) -> dict[int, Check]:
    """The checks that meet a condition, by their reviews and in their order."""
    chosen = f"SELECT review FROM checks WHERE {where}"
    codes: dict[int, list[Code]] = {}
    for review, *code in database.execute(f"SELECT * FROM check_codes WHERE review IN ({chosen})", *values):
        codes.setdefault(review, []).append(Code(*code))
    query = f"SELECT review, last_topic, is_random, coder FROM checks WHERE {where} ORDER BY review"
    return {
        review: Check(in_order(codes.get(review, ())), last, bool(is_random), coder)
        for review, last, is_random, coder in database.execute(query, *values)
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
            statement = "INSERT INTO checks (review, coder, is_random, last_topic) VALUES (?, ?, ?, ?)"
            database.execute(statement, review, check.coder, check.is_random, check.last_topic)
            database.execute_many("INSERT INTO check_codes VALUES (?, ?, ?)", ((review, *code) for code in check.codes))
    return old


def read_draw(database: Database, review: int) -> Draw | None:
    row = database.execute("SELECT is_random, last_topic FROM draws WHERE review = ?", review).fetchone()
    return row and Draw(bool(row[0]), row[1])


def note_draws(database: Database, reviews: Iterable[int], is_random: bool) -> None:
    """A review that chance has picked once stays picked."""
    database.execute(
        """INSERT INTO draws SELECT value, ?, ? FROM json_each(?) WHERE 1 ON CONFLICT (review) DO UPDATE SET
        is_random = max(is_random, excluded.is_random), last_topic = excluded.last_topic""",
        *(is_random, last_topic(database), as_json(list(reviews))),
    )


def stop_measuring(database: Database, reviews: Iterable[int]) -> None:
    """A model that was trained on a check cannot be measured by it."""
    listed = as_json(list(reviews))
    for table in ("checks", "draws"):
        database.execute(f"UPDATE {table} SET is_random = 0 WHERE review IN (SELECT value FROM json_each(?))", listed)
