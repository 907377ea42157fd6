"""Reviews as they were before a later export changed them, so that adding it can be taken back."""

import datetime
import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import NamedTuple

from ..reviews.records import Review, Text
from ..tables.writing import json_line
from .checks import Check, Draw, read_check, read_draw
from .database import Database, as_json
from .reviews import read_stored


class Version(NamedTuple):
    export: int
    review: Review
    check: Check | None
    draw: Draw | None


def keep_versions(database: Database, reviews: Iterable[int]) -> None:
    """Only where someone may undo. Otherwise an edited review leaves nothing of its old self."""
    if not database.keeps_versions:
        return
    stored = read_stored(database, "id IN (SELECT value FROM json_each(?))", as_json(list(reviews)))
    for number, export, review in stored:
        content = [export, asdict(review), read_check(database, number), read_draw(database, number)]
        database.execute("INSERT INTO earlier_reviews (review, content) VALUES (?, ?)", number, json_line(content))


def last_version(database: Database) -> int:
    return int(database.value("SELECT seq FROM sqlite_sequence WHERE name = 'earlier_reviews'") or 0)


def _version(content: str) -> Version:
    export, review, check, draw = json.loads(content)
    review["texts"] = tuple(Text(**text) for text in review["texts"])
    review["date"] = review["date"] and datetime.date.fromisoformat(review["date"])
    return Version(export, Review(**review), check and Check.of(*check), draw and Draw(*draw))


def read_versions(database: Database, after: int) -> dict[int, Version]:
    """Each review that has changed since `last_version` gave `after`, as it was then."""
    rows = database.execute("SELECT review, content FROM earlier_reviews WHERE id > ? ORDER BY id DESC", after)
    return {review: _version(content) for review, content in sorted(dict(rows).items())}


def rewind_versions(database: Database, to: int) -> None:
    database.execute("DELETE FROM earlier_reviews WHERE id > ?", to)
    database.execute("UPDATE sqlite_sequence SET seq = ? WHERE name = 'earlier_reviews'", to)


def forget_versions(database: Database, until: int) -> None:
    database.execute("DELETE FROM earlier_reviews WHERE id <= ?", until)
