"""Bringing a file of format 1 to format 2, in which a check lists the topics that it speaks of.

In format 1 it spoke of every topic up to its `last_topic`, even of one that had been deleted by then.
"""

import sqlite3
from contextlib import closing

from .schema import FORMAT_VERSION, SCHEMA

_REBUILT = ("checks", "draws", "outside_texts", "earlier_reviews", "code_sources")
_IS_PRESENT = "coalesce(topics.merged_into, topics.id) IN (SELECT id FROM topics WHERE position NOT NULL)"
# A deleted topic is known to have been there until the last check that has it.
_WAS_THERE = """checks.checked_at <= (
    SELECT max(checked_at) FROM checks AS other JOIN check_codes USING (review) WHERE topic = topics.id
)"""
_IS_CODED = "topics.id IN (SELECT json_extract(value, '$[0]') FROM outside_texts AS other, json_each(other.codes))"


def _asked(condition: str) -> str:
    return f"(SELECT json_group_array(id) FROM topics WHERE id <= last_topic AND phrase NOT NULL AND ({condition}))"


_ROWS = {
    "checks": f"review, coder, is_random, {_asked(f'{_IS_PRESENT} OR {_WAS_THERE}')}, checked_at",
    "draws": f"review, is_random, {_asked(_IS_PRESENT)}",
    "outside_texts": f"text, codes, {_asked(f'{_IS_PRESENT} OR {_IS_CODED}')}, model, kinds, vectors",
}


def _definitions() -> dict[str, str]:
    with closing(sqlite3.connect(":memory:")) as empty:
        empty.executescript(SCHEMA)
        return dict(empty.execute("SELECT name, sql FROM sqlite_master"))


def migrate(connection: sqlite3.Connection) -> None:
    """Use it inside a transaction, and with foreign keys off, so that dropping a table deletes nothing else."""
    rows = {
        table: connection.execute(f"SELECT {columns} FROM {table} ORDER BY rowid").fetchall()
        for table, columns in _ROWS.items()
    }
    connection.execute("DROP VIEW code_sources")
    for table in rows:
        connection.execute(f"DROP TABLE {table}")
    definitions = _definitions()
    for name in _REBUILT:
        connection.execute(definitions[name])
    for table, own in rows.items():
        for row in own:
            connection.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
