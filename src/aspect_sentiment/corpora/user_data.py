"""A user's labelled data: files by their suffix or their marks, and tables in memory."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..tables.reading import JSON, SUFFIXES, Row, read_table
from ..tables.text_files import DEFAULT_ENCODING
from .columns import has_labels
from .doccano import doccano_rows, is_doccano
from .label_studio import is_label_studio, label_studio_rows
from .labelled_rows import read_rows
from .predictions import result_rows
from .pyabsa import BEGIN, TAGGED_WORD, read_atepc, read_bracketed
from .records import Problems, Record
from .semeval import read_semeval
from .target_lines import PLACEHOLDER, read_target_lines
from .tuple_lines import TUPLE_LINE, tuple_rows


def _read_any_rows(numbered: Iterable[tuple[int, Row]], problems: Problems) -> list[Record]:
    """Rows of a labelling tool, of `predict`, or in this package's own columns. Every row's keys count."""
    rows = list(numbered)
    if is_label_studio(rows):
        problems.unit = "task"
        rows = label_studio_rows(rows, problems)
    elif is_doccano(rows):
        rows = doccano_rows(rows, problems)
    else:
        rows = result_rows(rows, problems)
    if not rows:
        problems.raise_any()
        return []
    return read_rows(rows, problems)


def read_file(path: Path) -> list[Record]:
    suffixes = [suffix.lower() for suffix in path.suffixes] or [""]
    with path.open(encoding=DEFAULT_ENCODING, errors="replace") as file:  # only to look for a format's marks
        head = file.read(100_000)  # the line formats have many names, `.xml.seg` too
    first_line, problems = head.lstrip().partition("\n")[0].strip(), Problems(path)
    is_table = suffixes[-1] != ".txt" and path.name.lower().endswith(tuple(SUFFIXES))
    if (not is_table or suffixes[-1] == ".tsv") and TUPLE_LINE.fullmatch(first_line):
        return _read_any_rows(tuple_rows(path, problems), problems)
    if is_table:
        is_array = suffixes[-1] in JSON and first_line.startswith("[")
        problems.unit = "row" if suffixes[-1] == ".parquet" else "item" if is_array else "line"
        return _read_any_rows(read_table(path, has_labels).rows, problems)
    if BEGIN in head:
        return read_bracketed(path)
    if suffixes[-1] == ".atepc" or (TAGGED_WORD.fullmatch(first_line) and "B-ASP" in head):
        return read_atepc(path)
    if PLACEHOLDER in head:
        return read_target_lines(path)
    if ".xml" in suffixes:
        return read_semeval(path)
    raise ValueError(
        f"{path} is in no known format. Use a table (.csv, .tsv, .xlsx, .parquet), JSON Lines (.jsonl), an export of "
        f"Label Studio or doccano, SemEval's .xml, or the UTF-8 lines of PyABSA, ASTE or ACOS."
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
    return _read_any_rows(enumerate(named), Problems("The data", "row"))
