"""The columns that `predict` adds to a table: how they are named, and how they are known again."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..tables.cells import Row, is_blank, matching_columns
from ..tables.escapes import ROW
from .columns import CLASH_PREFIX

COLUMN = "column"  # where there are several columns of texts, the one that a result is about
NESTED = "predictions"  # in JSON Lines, the list of a row's results
# Fields that come together. Where one of a group is missing, the rest may be the user's own.
_GROUPS = (("start", "end"), ("opinion", "opinion_start", "opinion_end"), ("topic", "topic_score"))
_ALONE = ("score", "request", "parent", "evidence")


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, prefixed until no input column has it."""
    return free_name(CLASH_PREFIX + name, taken) if matching_columns(taken, [name]) else name


def _added_name(name: str, columns: Sequence[str]) -> str | None:
    """The column that `free_name` gave to `name`, if there is one."""
    found = matching_columns(columns, [name])
    return (_added_name(CLASH_PREFIX + name, columns) or found[0]) if found else None


def _is_result_list(cell: Any) -> bool:
    return isinstance(cell, list) and all(isinstance(each, Mapping) and "label" in each for each in cell)


def _first_filled(rows: Iterable[Row], column: str) -> Any:
    return next((cell for row in rows if not is_blank(cell := row.get(column)) and cell != []), None)


def _flat_columns(columns: Sequence[str], rows: Iterable[Row]) -> dict[str, str]:
    aspect, label = _added_name("aspect", columns), _added_name("label", columns)
    if aspect is None or label is None:
        return {}
    found, first = {"aspect": aspect, "label": label}, columns.index(aspect)
    for group in (*_GROUPS, *((field,) for field in _ALONE)):
        names = {field: name for field in group if (name := _added_name(field, columns))}
        is_whole = len(names) == len(group) > 1
        found |= {field: name for field, name in names.items() if is_whole or columns.index(name) > first}
    if row := _added_name(ROW, columns):
        found[ROW] = row
    if len(found.keys() & {ROW, "start", "end", "score", "opinion_start", "topic_score"}) < 2:
        return {}
    before = columns[first - 1]
    if first and before == _added_name(COLUMN, columns) and _first_filled(rows, before) in (None, *columns):
        found[COLUMN] = before
    return found


def saved_columns(columns: Sequence[str], rows: Iterable[Row]) -> dict[str, str]:
    """The columns that `predict` added to a table, by field. Empty if it is no such table.

    A person may have deleted any but `aspect` and `label`. Names alone cannot tell our `predictions` or `column` from
    a user's own, so the first rows are read too.
    """
    nested = _added_name(NESTED, columns)
    if nested is None:
        return _flat_columns(columns, rows)
    has_lists = False
    for row in rows:
        if (cell := row.get(nested)) is None:
            continue
        if not _is_result_list(cell):
            return _flat_columns(columns, ())
        if cell:
            return {NESTED: nested}
        has_lists = True
    return {NESTED: nested} if has_lists else _flat_columns(columns, ())
