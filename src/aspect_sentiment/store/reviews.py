"""The stored reviews, the exports that they came from, and how those are read."""

import datetime
import hashlib
import json
import re
from collections.abc import Generator, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import count, groupby
from operator import itemgetter
from typing import Any

from ..processing.words import plain
from ..reviews.records import RatingScale, Review, Text
from ..tables.cells import Row
from ..tables.escapes import encodable
from ..tables.writing import json_line
from .database import Database, as_json

HAS_WORDS = "trim(text, char(9, 10, 13, 32, 160)) != ''"  # a condition on `texts`
_NUMBER_AFTER_A_NAME = re.compile(r" \(\d+\)$")


@dataclass
class Layout:
    """Which columns hold what, under the names that they had when they were first seen.

    `given` holds what the user said of an export that a later one will need too, such as the format of its dates.
    """

    columns: list[str] = field(default_factory=list)
    text_columns: list[str] = field(default_factory=list)
    key_column: str | None = None
    rating_column: str | None = None
    rating_scale: RatingScale | None = None
    date_column: str | None = None
    given: dict[str, Any] = field(default_factory=dict)
    rating_words: dict[str, float] = field(default_factory=dict)  # the step of each, where ratings are words


@dataclass(frozen=True)
class Export:
    id: int
    name: str
    digest: bytes
    columns: list[str]
    warnings: list[str]
    is_finished: bool


def digest_of(value: Any) -> bytes:
    return hashlib.blake2b(json_line(value).encode(), digest_size=16).digest()


def texts_digest(review: Review) -> bytes:
    """Blanks and quotation marks differ between the formats of one export."""
    texts = sorted((text for text in review.texts if text.text.strip()), key=lambda text: text.column)
    return digest_of({text.column: " ".join(plain(text.text).split()) for text in texts})


def read_layout(database: Database) -> Layout:
    values = {name: json.loads(value) for name, value in database.execute("SELECT name, value FROM settings")}
    scale = values.pop("rating_scale", None)
    return Layout(**values, rating_scale=scale and RatingScale(**scale))


def write_layout(database: Database, layout: Layout) -> None:
    rows = ((name, as_json(value)) for name, value in asdict(layout).items())
    database.execute_many("REPLACE INTO settings VALUES (?, ?)", rows)


def read_exports(database: Database) -> dict[int, Export]:
    rows = database.execute("SELECT id, name, digest, columns, warnings, is_finished FROM exports ORDER BY id")
    return {
        number: Export(number, name, digest, json.loads(columns), json.loads(warnings), bool(is_finished))
        for number, name, digest, columns, warnings, is_finished in rows
    }


def start_export(database: Database, name: str, digest: bytes, columns: Sequence[str], warnings: Sequence[str]) -> int:
    """The id of the export with this content. A new one whose name is taken gets a number, as `export.csv (2)`."""
    if (known := database.value("SELECT id FROM exports WHERE digest = ?", digest)) is not None:
        return int(known)
    name, taken = encodable(name), {export.name for export in read_exports(database).values()}
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    free = next(each for each in names if each not in taken)
    statement = "INSERT INTO exports (name, digest, columns, warnings) VALUES (?, ?, ?, ?) RETURNING id"
    return int(database.value(statement, free, digest, as_json(columns), as_json(warnings)))


def set_aside(database: Database, export: int) -> None:
    """It no longer waits to be finished. Under another digest it does not count as added, so it can be added again."""
    database.execute("UPDATE exports SET digest = randomblob(16), is_finished = 1 WHERE id = ?", export)


def finish_export(database: Database, export: int) -> None:
    """An export of the same name that was left unfinished is taken for an earlier version of this one."""
    database.execute("UPDATE exports SET is_finished = 1 WHERE id = ?", export)
    exports = read_exports(database)
    names = {number: _NUMBER_AFTER_A_NAME.sub("", each.name) for number, each in exports.items()}
    for other in exports.values():
        if not other.is_finished and names[other.id] == names[export]:
            set_aside(database, other.id)


def count_reviews(database: Database) -> int:
    return int(database.value("SELECT count(*) FROM reviews"))


def next_review(database: Database) -> int:
    highest = "SELECT max(id) AS id FROM reviews UNION ALL SELECT max(review) FROM removed"
    return int(database.value(f"SELECT coalesce(max(id) + 1, 0) FROM ({highest})"))


def _facts(review: Review, earlier: Row) -> tuple[float | None, str | None, str]:
    """The rating, the date and the cells, as they are stored. The cells do not repeat the texts."""
    columns = {text.column for text in review.texts}
    cells = earlier | {column: cell for column, cell in review.cells.items() if column not in columns}
    return review.rating, review.date.isoformat() if review.date else None, json_line(cells).rstrip()


def update_review(database: Database, number: int, review: Review) -> None:
    """Store all but the texts. The review stays in its export, and keeps what the later one lacks."""
    earlier = json.loads(database.value("SELECT cells FROM reviews WHERE id = ?", number))
    database.execute(
        "UPDATE reviews SET rating = coalesce(?, rating), date = coalesce(?, date), cells = ? WHERE id = ?",
        *(*_facts(review, earlier), number),
    )


def reset_review(database: Database, number: int, export: int, review: Review) -> None:
    """Store all but the texts exactly as they are given."""
    statement = "UPDATE reviews SET export = ?, row = ?, rating = ?, date = ?, cells = ? WHERE id = ?"
    database.execute(statement, export, review.row, *_facts(review, {}), number)


def write_review(database: Database, number: int, export: int, review: Review) -> None:
    """A review that had this number loses its findings. Its check goes too, unless the words are the same."""
    digest = texts_digest(review)
    database.execute("REPLACE INTO unlearnt SELECT review FROM checks WHERE review = ?", number)
    database.execute("DELETE FROM reviews WHERE id = ? AND digest != ?", number, digest)
    is_new = database.execute(
        "INSERT INTO reviews VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
        *(number, review.key and encodable(review.key), export, review.row, *_facts(review, {}), digest),
    ).rowcount
    if not is_new:  # only its question has changed
        update_review(database, number, review)
        for table in ("texts", "findings", "encodings"):
            database.execute(f"DELETE FROM {table} WHERE review = ?", number)
    for text in review.texts:
        own_words = None if text.own_words == text.text else encodable(text.own_words)
        question = text.question and encodable(text.question)
        values = number, text.column, question, encodable(text.text), own_words
        database.execute("INSERT INTO texts VALUES (?, ?, ?, ?, ?)", *values)


def read_stored(
    database: Database, where: str = "1", *values: Any, columns: Sequence[str] = ()
) -> Generator[tuple[int, int, Review], None, None]:
    """The number, the export and the content of each review that meets a condition, in order.

    Each has a text for all `columns`, by default those of the layout, blank where its export had none.
    """
    columns = columns or read_layout(database).text_columns
    rows = database.execute(
        f"""SELECT id, export, key, row, rating, date, cells, source_column, question, text, own_words
        FROM reviews JOIN texts ON texts.review = reviews.id WHERE {where} ORDER BY id""",
        *values,
    )
    for _, own in groupby(rows, itemgetter(0)):
        joined = list(own)
        number, export, key, row, rating, day, cells = joined[0][:7]
        texts = {column: Text(column, asked, text, words or text) for *_, column, asked, text, words in joined}
        in_order = tuple(texts.get(column) or Text(column, None, "", "") for column in columns)
        date = day and datetime.date.fromisoformat(day)
        yield number, export, Review(in_order, rating, date, key, json.loads(cells), None, row)


def set_keys(database: Database, keys: Iterable[tuple[int, str]]) -> None:
    database.execute_many("UPDATE reviews SET key = ?2 WHERE id = ?1", keys)


def was_removed(database: Database, key: str) -> bool:
    return database.value("SELECT 1 FROM removed WHERE key_digest = ?", digest_of(key)) is not None


def remove_review(database: Database, key: str) -> bool:
    """Delete a review with all that refers to it. Returns whether there was one."""
    number = database.value("SELECT id FROM reviews WHERE key = ?", encodable(key))
    if number is not None:
        database.execute("DELETE FROM reviews WHERE id = ?", number)
        database.execute("DELETE FROM earlier_reviews WHERE review = ?", number)
        database.execute("INSERT INTO removed VALUES (?, ?)", digest_of(key), number)
    return number is not None
