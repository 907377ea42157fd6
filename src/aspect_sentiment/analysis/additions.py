"""What adding an export would do, and taking it back afterwards."""

from collections import Counter
from typing import Any, NamedTuple

from ..reviews.options import ReadingOptions
from ..reviews.records import Reading
from ..store.database import Database
from ..store.reviews import next_review, read_exports, read_layout
from . import exports
from .matching import Added, Matcher

Extent = dict[str, Any]  # JSON values


class Preview(NamedTuple):
    reading: Reading
    added: Added | None  # unknown if the stored reviews have to get their keys first


def preview_addition(database: Database, source: Any, options: ReadingOptions) -> Preview:
    with database.reading():
        layout = read_layout(database)
    (incoming,) = exports.read_exports([source], options, layout)
    reading = incoming.table.reading
    if not reading.rows:
        raise ValueError(f"{incoming.name} has a header but no reviews.")
    if layout.columns and layout.key_column != incoming.layout.key_column:
        return Preview(reading, None)
    with database.reading():
        return Preview(reading, Added.of(Counter(match.state for match in Matcher(database, incoming))))


def extent_of(database: Database) -> Extent:
    return {
        "next_review": next_review(database),
        "exports": [[export.id, export.is_finished] for export in read_exports(database).values()],
        "settings": dict(database.execute("SELECT name, value FROM settings")),
    }


def cut_back(database: Database, extent: Extent) -> None:
    """Delete the reviews and exports that came later, and read columns as they were read then."""
    first = extent["next_review"]
    if database.value("SELECT 1 FROM checks WHERE review >= ?", first):
        raise ValueError("Some of the added reviews have been checked since, so they stay.")
    database.execute("DELETE FROM reviews WHERE id >= ?", first)
    database.execute("DELETE FROM settings")
    database.execute_many("INSERT INTO settings VALUES (?, ?)", extent["settings"].items())
    if read_layout(database).key_column is None:
        database.execute("UPDATE reviews SET key = NULL WHERE key NOT NULL")
    was_finished = dict(extent["exports"])
    for export in read_exports(database):
        if export in was_finished:
            database.execute("UPDATE exports SET is_finished = ? WHERE id = ?", was_finished[export], export)
        elif database.value("SELECT 1 FROM reviews WHERE export = ?", export):
            # It edited earlier reviews. Under another digest it does not count as added, so it can be added again.
            database.execute("UPDATE exports SET digest = randomblob(16), is_finished = 1 WHERE id = ?", export)
        else:
            database.execute("DELETE FROM exports WHERE id = ?", export)
