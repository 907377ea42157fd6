"""Bringing a file of format 1 to format 2, in which a check lists the topics that it speaks of.

In format 1 it spoke of every topic up to its `last_topic`, even of one that had been deleted by then. A topic that is
still deleted is known to have been there only until the last check that has it.
"""

import json
import sqlite3
from collections.abc import Collection
from contextlib import closing
from typing import Any

from .schema import FORMAT_VERSION, SCHEMA

_NEW = ("checks", "draws", "outside_texts", "earlier_reviews", "code_sources")


def _definitions() -> dict[str, str]:
    with closing(sqlite3.connect(":memory:")) as empty:
        empty.executescript(SCHEMA)
        return dict(empty.execute("SELECT name, sql FROM sqlite_master"))


def _new_rows(connection: sqlite3.Connection) -> dict[str, list[tuple[Any, ...]]]:
    checks, draws, outside = (
        connection.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()
        for table in ("checks", "draws", "outside_texts")
    )
    owners = connection.execute("SELECT id, coalesce(merged_into, id) FROM topics WHERE phrase NOT NULL").fetchall()
    listed = {topic for (topic,) in connection.execute("SELECT id FROM topics WHERE position NOT NULL")}
    present = {topic for topic, owner in owners if owner in listed}
    last_uses = connection.execute("SELECT topic, max(checked_at) FROM checks NATURAL JOIN check_codes GROUP BY topic")
    last_used = dict(last_uses)
    used_outside = {topic for _, codes, *_ in outside for topic, _ in json.loads(codes)}

    def asked(last_topic: int, deleted: Collection[int] = ()) -> str:
        return json.dumps(sorted(topic for topic in present.union(deleted) if topic <= last_topic))

    return {
        "checks": [
            (*first, asked(last, [topic for topic, used in last_used.items() if used >= time]), time)
            for *first, last, time in checks
        ],
        "draws": [(*first, asked(last)) for *first, last in draws],
        "outside_texts": [(text, codes, asked(last, used_outside), *rest) for text, codes, last, *rest in outside],
    }


def migrate(connection: sqlite3.Connection) -> None:
    """Use it inside a transaction, and with foreign keys off, so that dropping a table deletes nothing else."""
    rows, definitions = _new_rows(connection), _definitions()
    connection.execute("DROP VIEW code_sources")
    for table in rows:
        connection.execute(f"DROP TABLE {table}")
    for name in _NEW:
        connection.execute(definitions[name])
    for table, own in rows.items():
        for row in own:
            connection.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
