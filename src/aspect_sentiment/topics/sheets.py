"""Codebooks in rows and columns."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from ..processing.topic_requests import Topics, name_key, plain_topics
from ..tables.cells import Row, listed
from ..tables.escapes import unguard_formula
from ..tables.reading import TableFile
from ..tables.writing import Types, cell_text
from .listings import Listed, is_number, level_of, role_of, split_examples, tidy, within_limit, words_of

Line = tuple[str, dict[str, str]]  # a row's place, and its cells as text


class _Columns(NamedTuple):
    name: str
    parent: str | None
    descriptions: list[str]  # the first that is filled counts
    parent_descriptions: list[str]
    examples: list[str]
    ours: dict[str, str]  # the columns that only an export has, by field


def _is_header(names: list[str]) -> bool:
    return any(role_of(name) == "name" for name in names)


def _text(cell: Any) -> str:
    if isinstance(cell, list) and all(isinstance(each, str) for each in cell):
        return tidy("".join(f"{each}\n" for each in cell))
    return tidy(unguard_formula(cell_text(cell))).strip(" \t")


def _name_columns(columns: Sequence[str], lines: Sequence[Line]) -> list[str]:
    """From the widest. A column of numbers holds no names, and one that only spells out another is no level."""

    def values(column: str) -> list[str]:
        return [cells[column] for _, cells in lines if cells.get(column, "").strip()]

    named = [column for column in columns if role_of(column) == "name" and values(column)]
    worded = [column for column in named if not all(map(is_number, values(column)))]
    levels = sorted(worded, key=lambda column: level_of(column) or (0, 0))
    if len(levels) > 1 and words_of(levels[-1])[-1] in ("label", "name", "title"):
        short, spelt = levels[-2:]
        is_one_each = all(bool(cells.get(short)) == bool(cells.get(spelt)) for _, cells in lines)
        if words_of(short)[0] in ("code", "tag") and is_one_each and len(set(values(short))) == len(values(short)):
            levels.remove(short)
    return levels


def _is_about(column: str, level: str, other_level: str) -> bool:
    """Whether a heading shares more words with one level's, as "Theme description" does with "Main theme"."""
    words = set(words_of(column))
    shared, other = (words.intersection(words_of(each)) for each in (level, other_level))
    return "parent" in words or len(shared) > len(other)


def _columns(columns: Sequence[str], lines: Sequence[Line]) -> _Columns:
    levels = _name_columns(columns, lines)
    roles = {column: role_of(column) for column in columns}
    descriptions = [column for column in columns if roles[column] == "description"]
    if not levels and descriptions and "name" in roles.values():  # numbered codes, each with its wording
        levels = [descriptions.pop(0)]
    if not levels:
        raise ValueError(f"no column is called topic, code, theme, category or the like. It has {listed(columns)}.")
    if len(levels) > 2:
        raise ValueError(f"a codebook has two levels, but {listed(levels)} all hold names. Delete or rename one.")
    name, parent = levels[-1], levels[0] if len(levels) == 2 else None
    of_parents = [column for column in descriptions if parent and _is_about(column, parent, name)]
    of_topics = [column for column in descriptions if column not in of_parents]
    examples = [column for column in columns if roles[column] == "examples"]
    ours = {role: column for column, role in roles.items() if role in ("read_as", "includes")}
    return _Columns(name, parent, of_topics, of_parents, examples, ours)


def _fields(place: str, cells: dict[str, str], columns: _Columns) -> dict[str, Any]:
    fields: dict[str, Any] = {field: cells.get(column, "").strip() for field, column in columns.ours.items()}
    if fields.get("includes", "").startswith("{"):
        try:
            fields["includes"] = json.loads(fields["includes"])
        except (ValueError, RecursionError):
            raise ValueError(f"{place}: the cell under {columns.ours['includes']!r} was changed. Clear it.") from None
    for field, own in (("description", columns.descriptions), ("parent_description", columns.parent_descriptions)):
        fields[field] = " ".join(next(filter(None, map(cells.get, own)), "").split())
    fields["examples"] = [phrase for column in columns.examples for phrase in split_examples(cells.get(column, ""))]
    if isinstance(fields.get("includes"), str):  # the user's own column, of what belongs to the topic
        fields["examples"] += split_examples(fields.pop("includes"))
    return {field: value for field, value in fields.items() if value}


def _with_parents(lines: Sequence[Line], columns: _Columns) -> Iterator[Listed]:
    """A topic has no name where its row names only a parent. Those that follow such a row are under that parent.

    An empty cell repeats the parent above, unless that one was spelt out on each of its rows. `-` stands for none.
    """
    parent, is_spelt_out = "", False
    for place, cells in lines:
        name, own = (" ".join(cells.get(column or "", "").split()) for column in (columns.name, columns.parent))
        fields = _fields(place, cells, columns)
        if own:
            parent, is_spelt_out = "" if own == "-" else own, name_key(own) == name_key(parent)
        elif name and is_spelt_out:
            parent = ""
        if name or own or fields:
            yield Listed(place, name, fields | ({"parent": parent} if parent else {}))


def topics_in_rows(columns: Sequence[str], rows: Iterable[tuple[str, Row]]) -> Iterator[Listed]:
    """Rows that repeat a topic, or leave its name out, add examples to it. A parent with no topics is one itself."""
    lines = [(place, {column: _text(cell) for column, cell in row.items()}) for place, row in rows]
    chosen = _columns(columns, lines)
    lines = [(place, cells) for place, cells in lines if cells.get(chosen.name) != chosen.name or len(cells) == 1]
    for parent, family in groupby(_with_parents(lines, chosen), lambda each: each.fields.get("parent")):
        own, topics = list(family), list[Listed]()
        about_parent = next(filter(None, (each.fields.get("parent_description") for each in own)), None)
        if parent and not any(each.name for each in own):
            own[0] = Listed(own[0].place, parent, {"description": about_parent, **own[0].fields, "parent": None})
        elif not own[0].name:  # the parent has a row to itself
            about_parent = about_parent or own[0].fields.get("description")
        for each in own:
            goes_on = topics and name_key(each.name) in ("", name_key(topics[-1].name))
            if goes_on and each.fields.get("description") in (None, topics[-1].fields.get("description")):
                examples = [*topics[-1].fields.get("examples", ()), *each.fields.get("examples", ())]
                topics[-1] = topics[-1]._replace(fields={**topics[-1].fields, "examples": examples})
            elif each.name:
                topics.append(each)
            elif topics or not parent:
                raise ValueError(f"{each.place} has nothing under {chosen.name!r:.60}. Name its topic, or delete it.")
        for each in topics:
            about = about_parent if each.fields.get("parent") else None
            yield each._replace(fields={**each.fields, "parent_description": about})


def read_sheet(path: Path, delimiter: str | None = None) -> Iterator[Listed]:
    table = TableFile(path, _is_header, delimiter=delimiter).read(as_in_a_spreadsheet=True)
    rows = [(f"row {number}", row) for number, row in within_limit(table.rows, path)]
    if len(table.columns) == 1 and not _is_header(table.columns):  # names with no header
        (first,) = table.columns
        yield from topics_in_rows(
            ["topic"], [("row 1", {"topic": first}), *((p, {"topic": r[first]}) for p, r in rows)]
        )
    else:
        yield from topics_in_rows(table.columns, rows)


def _examples_cell(examples: Sequence[str]) -> str:
    joined = "; ".join(examples)
    return joined if split_examples(joined) == list(examples) else "; ".join(f'"{each}"' for each in examples)


def sheet_rows(topics: Topics) -> tuple[Types, list[Row]]:
    """The columns and the rows of an export. Only the first four are always there."""
    rows: list[Row] = [
        {
            "parent": topic.parent or "-",
            "topic": name,
            "description": topic.description,
            "examples": _examples_cell(topic.examples),
            "parent description": topic.parent_description,
            "read as": topic.read_as,
            "includes": plain_topics(dict(topic.includes)) or None,
        }
        for name, topic in topics.items()
    ]
    has_parents = any(topic.parent for topic in topics.values())
    for row in rows if not has_parents else ():
        row["parent"] = None
    columns = [column for index, column in enumerate(rows[0]) if index < 4 or any(row[column] for row in rows)]
    return {column: {str} for column in columns}, [{column: row[column] for column in columns} for row in rows]
