"""What all formats share: a table, its rows and cells, and how column names compare."""

import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

Row = dict[str, Any]
SAMPLED_ROWS = 30
ABOVE_THE_HEADER = "If those are not the names in its header, delete the rows above that."
_FIGURE = re.compile(r"[\s+\-$€£#]*\d[\d\s.,:/+\-%TZ]*")


@dataclass
class Table:
    """`rows` yields `(line number, row)` once. `columns` are the first rows' keys where the format has no header."""

    columns: list[str]
    rows: Iterator[tuple[int, Row]]
    schema: Any = None  # Parquet's own column types


def table_of_rows(rows: Iterator[tuple[int, Row]]) -> Table:
    sample = list(islice(rows, SAMPLED_ROWS))
    return Table(list(dict.fromkeys(key for _, row in sample for key in row)), chain(sample, rows))


def column_key(name: str) -> str:
    """Column names compare without regard to case, spaces, hyphens and underscores."""
    return "_".join(name.lower().replace("-", " ").replace("_", " ").split())


def matching_columns(columns: Iterable[str], names: Iterable[str]) -> list[str]:
    keys = set(map(column_key, names))
    return [column for column in columns if column_key(column) in keys]


def find_column(columns: Sequence[str], name: str, setting: str, source: object) -> str:
    """The column that `name` means: itself, or the only one that differs from it in case and spacing alone."""
    found = [name] if name in columns else matching_columns(columns, [name])
    if len(found) != 1:
        raise ValueError(
            f"`{setting}`: {source} has no single column {name!r}. It has {listed(columns)}. {ABOVE_THE_HEADER}"
        )
    return found[0]


def listed(columns: Iterable[str]) -> str:
    return ", ".join(repr(column if len(column) <= 60 else f"{column[:59]}…") for column in columns) or "none"


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_figure(cell: Any) -> bool:
    """Whether a cell is a number, a date or a time, stored as one or written in digits."""
    if isinstance(cell, str):
        return _FIGURE.fullmatch(cell) is not None
    return isinstance(cell, int | float | datetime.date | datetime.time | datetime.timedelta)
