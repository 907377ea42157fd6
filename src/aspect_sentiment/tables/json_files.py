"""JSON Lines, and a JSON array of objects or of texts."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .cells import Row
from .text_files import text_lines


def _parsed(text: str, path: Path, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line, cause = line + error.lineno - 1, error.msg
    except RecursionError:
        cause = "nested too deeply"
    raise ValueError(f"{path}, line {line}: expected one JSON object on each line, or one array of them ({cause}).")


def json_rows(path: Path, encoding: str) -> Iterator[tuple[int, Row]]:
    """Each object with its line, or with its place in the array. An array is held in memory."""
    lines = ((number, line) for number, line in enumerate(text_lines(path, encoding), 1) if line.strip())
    unit, values = "line", ((number, _parsed(line.strip("\ufeff\r\n"), path, number)) for number, line in lines)
    if next(filter(None, map(str.strip, text_lines(path, encoding))), "").startswith("["):
        items = enumerate(_parsed("".join(text_lines(path, encoding)), path, 1), 1)
        unit, values = "item", ((number, {"text": item} if isinstance(item, str) else item) for number, item in items)
    for number, row in values:
        if not isinstance(row, dict):
            raise ValueError(f"{path}, {unit} {number}: expected a JSON object, but found a {type(row).__name__}.")
        yield number, row
