"""JSON Lines, and JSON documents: an array of objects or of texts, bare or wrapped in an object."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from .cells import TEXT_NAMES, Row, Table, listed, matching_columns, table_of_rows
from .headers import HeaderTest
from .limits import MAX_JSON_CHARACTERS, MAX_JSON_VALUES
from .text_files import text_lines

MAX_DEPTH = 5


def leaves(row: Row, prefix: str = "", depth: int = MAX_DEPTH) -> Iterator[tuple[str, Any]]:
    """The values of an object and of those inside it, under names such as `author.name`."""
    for key, value in row.items():
        if isinstance(value, dict) and depth:
            yield from leaves(value, f"{prefix}{key}.", depth - 1)
        else:
            yield f"{prefix}{key}", value


def _parsed(text: str, path: Path, line: int) -> Any:
    if len(text) > MAX_JSON_VALUES and sum(map(text.count, ",{[")) > MAX_JSON_VALUES:
        raise ValueError(f"{path} is over the limit of {MAX_JSON_VALUES:,} values in one piece. Save it as JSON Lines.")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line, cause = line + error.lineno - 1, error.msg
    except RecursionError:
        cause = "nested too deeply"
    raise ValueError(f"{path}, line {line}: expected one JSON object on each line, or one array of them ({cause}).")


def _is_rows(value: Any, kind: type = dict) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)


def _as_column(value: Any) -> Any:
    """pandas saves a column as an object with the rows' numbers for keys."""
    is_numbered = isinstance(value, dict) and value and all(map(str.isdigit, value))
    return list(value.values()) if is_numbered else value


def _last_part(name: str) -> str:
    return name.rpartition(".")[2]


class JsonFile:
    """A document is held in memory, and lines are streamed."""

    def __init__(self, path: Path, is_header: HeaderTest, encoding: str) -> None:
        self.path, self.is_header, self.encoding = path, is_header, encoding
        self.items: list[Any] | None = None
        lines = (line.strip() for line in self._lines() if line.strip())
        first, *others = list(islice(lines, 2)) or [""]
        is_whole_line = first.endswith("}") or "".join(others).startswith("{")
        if first.startswith("[") or (first.startswith("{") and not (others and is_whole_line)):
            del first, others, lines
            document = _parsed(self._whole(), path, 1)
            self.items = document if isinstance(document, list) else self._unwrapped(document)

    def _lines(self) -> Iterator[str]:
        return text_lines(self.path, self.encoding, MAX_JSON_CHARACTERS)

    def _whole(self) -> str:
        pieces, size, lines = [], 0, self._lines()
        for line in lines:
            pieces.append("".join(chain([line], islice(lines, 7))))
            size += len(pieces[-1])
            if size > MAX_JSON_CHARACTERS:
                raise ValueError(
                    f"{self.path} is over the limit of {MAX_JSON_CHARACTERS:,} characters. Save it as JSON Lines."
                )
        return "".join(pieces)

    def _named_lists(self, row: Row) -> dict[str, list[Any]]:
        """The lists under a name such as `reviews`, unless the object has a text of its own."""
        if matching_columns([key for key, value in row.items() if isinstance(value, str)], TEXT_NAMES):
            return {}
        return {name: value for name, value in leaves(row) if _is_rows(value) and self.is_header([_last_part(name)])}

    def _unwrapped(self, document: Row) -> list[Any]:
        """The rows of a lone object: its columns, the list that it wraps, or else itself."""
        values = dict(leaves(document))
        columns = list(map(_as_column, document.values()))
        are_alike = all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns)
        is_numbered = columns != list(document.values())
        if are_alike and (len(columns) > 1 or is_numbered) and not any(map(_is_rows, columns)):
            return [dict(zip(document, cells, strict=True)) for cells in zip(*columns, strict=True)]
        found = self._named_lists(document)
        strings = [_last_part(name) for name, value in values.items() if isinstance(value, str)]
        if not found and not matching_columns(strings, TEXT_NAMES) and "predictions" not in document:
            lists = {name: value for name, value in values.items() if _is_rows(value)}
            found = {name: rows for name, rows in lists.items() if self._has_the_names(rows[0])}
            found = found or {n: v for n, v in values.items() if _is_rows(v, str) and self.is_header([_last_part(n)])}
            found = found or ({} if self.is_header(strings) else lists)
        if len(found) > 1:
            raise ValueError(f"{self.path} has several lists that could be the table ({listed(found)}). Keep only one.")
        return next(iter(found.values()), [document])

    def _has_the_names(self, row: Row) -> bool:
        return self.is_header([part for name, _ in leaves(row) for part in name.split(".")])

    def _objects(self) -> Iterator[tuple[int, Row]]:
        """Each object with its line, or with its place in the array."""
        if self.items is None:
            lines = ((number, line) for number, line in enumerate(self._lines(), 1) if line.strip())
            unit, values = "line", ((n, _parsed(line.strip("\ufeff\r\n"), self.path, n)) for n, line in lines)
        else:
            items = enumerate(self.items, 1)
            unit, values = "item", ((n, {"text": item} if isinstance(item, str) else item) for n, item in items)
        for number, row in values:
            if not isinstance(row, dict):
                found = type(row).__name__
                raise ValueError(f"{self.path}, {unit} {number}: expected a JSON object, but found a {found}.")
            yield number, row

    def _rows(self) -> Iterator[tuple[int, Row]]:
        """Where each object wraps a list, as a page or a product does, its other values go to each of its rows."""
        objects = self._objects()
        sample = list(islice(objects, 5))
        wrapped = {name for _, row in sample for name in self._named_lists(row)}
        if len(wrapped) != 1:
            yield from chain(sample, objects)
            return
        (name,) = wrapped
        for number, row in chain(sample, objects):
            outer = dict(leaves(row))
            inner = outer.pop(name, None) or []
            if inner and not _is_rows(inner):
                raise ValueError(f"{self.path}, line {number}: {name!r} is not a list of objects.")
            yield from ((number, each | {f"parent.{key}": value for key, value in outer.items()}) for each in inner)

    def read(self) -> Table:
        return table_of_rows(self._rows())
