"""Opening the file, and reading and writing it in transactions."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from ..tables.destinations import reserved
from .migration import migrate
from .schema import APPLICATION_ID, FORMAT_VERSION, SCHEMA

STORE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
PAGE_BYTES = 32_768  # a review's vectors take a few thousand, so smaller pages would be half empty
WAIT_SECONDS = 30  # for another connection's transaction
_MAGIC = b"SQLite format 3\0"


def is_store(path: Path) -> bool:
    """Whether a file is meant as a stored analysis, by its name or its first bytes."""
    with suppress(OSError), path.open("rb") as file:
        if file.read(len(_MAGIC)) == _MAGIC:
            return True
    return path.suffix.lower() in STORE_SUFFIXES


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace").decode()


def _connect(name: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(name, WAIT_SECONDS, isolation_level=None, check_same_thread=False)


class Database:
    """A stored analysis, or without a `path` one in memory. Every query belongs inside `reading` or `writing`."""

    def __init__(self, path: Path | None, create: bool = False) -> None:
        self.path, self.name = path, str(path or "The analysis")
        if path is not None and create and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))  # SQLite gives its journal the same mode
        if path is not None and not path.is_file():
            raise FileNotFoundError(f"{path} is not a file.")
        self.keeps_versions = False  # of the reviews that exports edit
        self._lock = threading.RLock()
        with self._explaining():
            self._connection = _connect(path or ":memory:")
        try:
            self._prepare(create)
        except BaseException:
            self.close()
            raise

    def _prepare(self, create: bool) -> None:
        with self._explaining():
            self.execute("PRAGMA secure_delete = ON")
            if create and self._is_unwritten():
                self._create_tables()
            if self.value("PRAGMA application_id") != APPLICATION_ID:
                raise ValueError(f"{self.name} is not a stored analysis, and was left as it is.")
            if (version := self.value("PRAGMA user_version")) > FORMAT_VERSION:
                raise ValueError(
                    f"{self.name} has format {version}, and this release reads up to {FORMAT_VERSION}. "
                    "Upgrade aspect-sentiment."
                )
            if version < FORMAT_VERSION:
                self._upgrade()
            self.execute("PRAGMA foreign_keys = ON")

    def _migrate(self) -> None:
        self.execute("PRAGMA foreign_keys = OFF")
        with self._connection:
            self.execute("BEGIN IMMEDIATE")
            if self.value("PRAGMA user_version") < FORMAT_VERSION:  # still, now that no other run can be at it
                migrate(self._connection)

    def _upgrade(self) -> None:
        """A file that may only be read is upgraded in a temporary copy, which refuses changes as the file would."""
        self.check()
        try:
            self._migrate()
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
                raise
            with closing(self._connection) as original:
                self._connection = _connect("")
                original.backup(self._connection)
            self._migrate()
            self.execute("PRAGMA query_only = ON")

    def _is_unwritten(self) -> bool:
        """The query comes first, as it takes back a creation that was killed halfway."""
        return not self.value("SELECT count(*) FROM sqlite_master") and not (self.path and self.path.stat().st_size)

    def _create_tables(self) -> None:
        marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
        with self.one_writer():
            if self._is_unwritten():  # still, now that no other run can be at it
                self._connection.executescript(f"PRAGMA page_size = {PAGE_BYTES}; BEGIN; {SCHEMA} {marks} COMMIT;")

    def _damaged(self, cause: object) -> ValueError:
        return ValueError(f"{self.name} is damaged, or is not a stored analysis ({cause}). It was left as it is.")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        """SQLite's errors about the file, with its name and what to do."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            kind = getattr(error, "sqlite_errorname", "")
            if kind.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or str(error).startswith(("no such", "Could not")):
                raise self._damaged(error) from None
            if kind.startswith("SQLITE_BUSY"):
                raise OSError(f"Another program is using {self.name}. Close it, or wait for it.") from None
            if kind.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR")):
                raise OSError(f"Cannot use {self.name}: {error}.") from None
            raise

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        with self._lock, self._explaining():
            if self._connection.in_transaction:
                yield
                return
            self.execute(begin)
            with self._connection:
                yield

    def reading(self) -> AbstractContextManager[None]:
        """The queries inside see one state of the file."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[None]:
        """The changes inside are kept together or not at all, even if the process is killed."""
        return self._transaction("BEGIN IMMEDIATE")

    def one_writer(self) -> AbstractContextManager[None]:
        """For work of several transactions. Meanwhile others may read, and a second such writer is refused."""
        return nullcontext() if self.path is None else reserved(self.path)

    def check(self) -> None:
        """Read every page, so that nothing is written to a damaged file."""
        with self.reading():
            if (verdict := self.value("PRAGMA quick_check(1)")) != "ok":
                raise self._damaged(" ".join(verdict.split()))

    def compact(self) -> None:
        """Write the file anew, so that it keeps no trace of what was deleted."""
        with self._lock, self._explaining():
            self.execute("VACUUM")

    def execute(self, statement: str, *values: Any) -> sqlite3.Cursor:
        return self._connection.execute(statement, values)

    def execute_many(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        self._connection.executemany(statement, rows)

    def value(self, query: str, *values: Any) -> Any:
        """The first cell of the first row, or `None` if there is none."""
        row = self.execute(query, *values).fetchone()
        return row and row[0]

    def close(self) -> None:
        self._connection.close()
