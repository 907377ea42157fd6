"""A user's labelled data: files by their suffix, and tables with a record or an aspect on each row."""

import json
import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..processing.terms import TermFinder
from ..processing.text_requests import is_missing
from ..processing.words import Span
from ..tables.reading import SUFFIXES, TEXT_NAMES, Row, Table, is_blank, matching_columns, read_table, table_of_rows
from .records import Aspect, Problems, Record, check_text, clean_label, make_aspect, make_record, whole_number
from .semeval import read_semeval
from .target_lines import PLACEHOLDER, read_target_lines

logger = logging.getLogger(__name__)

# Each field's accepted column names. The first is the field's own, and wins over the others.
FIELDS = {
    "text": TEXT_NAMES,
    "aspect": ("aspect", "span", "term", "aspect_term", "target"),
    "label": ("label", "polarity", "sentiment"),
    "start": ("start", "from"),
    "end": ("end", "to"),
    "ordinal": ("ordinal",),
    "aspects": ("aspects",),
    "exhaustive": ("exhaustive",),
}


class _Term(NamedTuple):
    """An aspect that was given without offsets."""

    line: int
    mentions: tuple[Span, ...]
    label: str | None


def _columns(columns: Sequence[str], source: object) -> dict[str, str]:
    chosen = {}
    for field, names in FIELDS.items():
        found = matching_columns(columns, names[:1]) or matching_columns(columns, names)
        if len(found) > 1:
            raise ValueError(
                f"{source}: {' and '.join(map(repr, found))} could both be the {field}. Name one `{field}`."
            )
        if found:
            chosen[field] = found[0]
    return chosen


def _has_fields(columns: Sequence[str]) -> bool:
    has = {field for field, names in FIELDS.items() if matching_columns(columns, names)}
    return "text" in has and ("aspects" in has or ("label" in has and ("aspect" in has or {"start", "end"} <= has)))


def _fields(row: Row, columns: Mapping[str, str]) -> Row:
    """The row's values that are not empty, by field."""
    values = {field: row.get(column) for field, column in columns.items()}
    return {field: value for field, value in values.items() if not is_missing(value) and not is_blank(value)}


def _read_aspect(text: str, fields: Row, line: int) -> Aspect | _Term:
    term, label = str(fields["aspect"]) if "aspect" in fields else None, fields.get("label")
    if "start" in fields or "end" in fields:
        return make_aspect(text, fields.get("start"), fields.get("end"), label, term)
    if term is None:
        raise ValueError("there is a label but no aspect")
    mentions = TermFinder(text).mentions(term)
    if "ordinal" in fields:  # SetFit counts plain substrings
        mentions = [(i, i + len(term)) for i in range(len(text)) if text.startswith(term, i)] or mentions
        ordinal = whole_number(fields["ordinal"], "ordinal")
        if mentions and not 0 <= ordinal < len(mentions):
            raise ValueError(f"`ordinal` is {ordinal}, counting from 0, but {term!r:.60} occurs {len(mentions)} times")
        mentions = mentions[ordinal : ordinal + 1]
    if not mentions:
        raise ValueError(f"the aspect {term!r:.60} is not in the text")
    return _Term(line, tuple(mentions), clean_label(label))


def _row_aspects(text: str, fields: Row, line: int, nested: bool) -> list[Aspect | _Term]:
    if not nested:
        if not fields.keys() & {"aspect", "label", "start", "end"}:
            return []
        if "label" not in fields:
            raise ValueError("the aspect has no label")
        return [_read_aspect(text, fields, line)]
    listed = fields.get("aspects", [])
    listed = json.loads(listed) if isinstance(listed, str) else listed
    is_list = hasattr(listed, "__iter__") and not isinstance(listed, Mapping)
    if not is_list or not all(isinstance(entry, Mapping) for entry in listed):
        raise ValueError("`aspects` must be a list of objects with `start`, `end` and `label`")
    aspects = []
    for entry in listed:
        columns = _columns(list(entry), "an aspect")
        if "label" not in columns:
            raise ValueError("an aspect has no `label`; write null for one without a polarity")
        aspects.append(_read_aspect(text, _fields(entry, columns), line))
    return aspects


def _place(text: str, found: list[Aspect | _Term], problems: Problems) -> tuple[list[Aspect], bool]:
    """Give terms their offsets, and say whether every mention got a row.

    As many rows as mentions go to them in order. A term with one label otherwise goes to its first mention.
    """
    aspects, complete = [aspect for aspect in found if isinstance(aspect, dict)], True
    terms: dict[tuple[Span, ...], list[_Term]] = defaultdict(list)
    for term in found:
        if isinstance(term, _Term):
            terms[term.mentions].append(term)
    for mentions, rows in terms.items():
        if len(rows) != len(mentions) > 1:
            complete = False
            with problems.at(rows[-1].line):
                if len({row.label for row in rows}) > 1:
                    raise ValueError(
                        f"{text[slice(*mentions[0])]!r:.60} occurs {len(mentions)} times and has {len(rows)} rows with "
                        "different labels; add `start` and `end`, or `ordinal`"
                    )
        spans = mentions if len(rows) == len(mentions) else mentions[:1] * len(rows)
        aspects += [make_aspect(text, *span, row.label) for span, row in zip(spans, rows, strict=True)]
    return aspects, complete


def _read_rows(table: Table, problems: Problems) -> list[Record]:
    if not _has_fields(table.columns):
        raise ValueError(
            f"{problems.source} needs the columns text, aspect and label, or text and aspects, "
            f"but has {', '.join(map(repr, table.columns)) or 'none'}."
        )
    columns = _columns(table.columns, problems.source)
    nested = "aspects" in columns
    texts: dict[int | str, tuple[str, list[Aspect | _Term]]] = {}
    partial = set()
    for line, row in table.rows:
        with problems.at(line):
            fields = _fields(row, columns | {"exhaustive": columns.get("exhaustive", "exhaustive")})
            if not fields.keys() - {"exhaustive"}:
                continue
            value = fields.get("text", "" if nested else None)
            text = check_text(str(value) if isinstance(value, int | float) else value)
            key = line if nested else text  # a record stands alone; aspect rows join by their text
            aspects = _row_aspects(text, fields, line, nested)
            texts.setdefault(key, (text, []))[1].extend(aspects)
            if str(fields.get("exhaustive")).strip().lower() in ("false", "0", "0.0", "no"):
                partial.add(key)
    records, guessed = [], 0
    for key, (text, found) in texts.items():
        placed, complete = _place(text, found, problems)
        guessed += not complete
        records.append(make_record(text, placed, complete and key not in partial))
    problems.raise_any()
    if guessed:
        logger.warning("%s: in %d texts an aspect repeats; the first is used.", problems.source, guessed)
    return records


def read_file(path: Path) -> list[Record]:
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if suffixes and suffixes[-1] in SUFFIXES and suffixes[-1] != ".txt":
        return _read_rows(
            read_table(path, _has_fields), Problems(path, "row" if suffixes[-1] == ".parquet" else "line")
        )
    with path.open("rb") as file:
        has_placeholder = PLACEHOLDER.encode() in file.read(100_000)  # PyABSA's files have many names, `.xml.seg` too
    if has_placeholder:
        return read_target_lines(path)
    if ".xml" in suffixes:
        return read_semeval(path)
    raise ValueError(
        f"{path} is in no known format. Use a table (.csv, .tsv, .xlsx, .parquet), JSON Lines (.jsonl), "
        f"SemEval's .xml, or UTF-8 lines with {PLACEHOLDER}."
    )


def read_in_memory(data: Any) -> list[Record]:
    """Records from a `Dataset`, a DataFrame or a list of rows. Rows count from 0; a `ClassLabel` gives its names."""
    rows = data.to_dict("records") if hasattr(data, "iloc") else list(data)
    if not all(isinstance(row, Mapping) for row in rows):
        raise TypeError("Labelled data must be a corpus's name, a file, a Dataset, a DataFrame or a list of dicts.")
    for column, feature in (getattr(data, "features", None) or {}).items():
        if hasattr(feature, "int2str"):
            rows = [row | {column: None if row[column] in (None, -1) else feature.int2str(row[column])} for row in rows]
    named = ({str(key): value for key, value in row.items()} for row in rows)
    return _read_rows(table_of_rows(enumerate(named)), Problems("The data", "row")) if rows else []
