"""A user's labelled data: files by their suffix, and tables in memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..tables.reading import SUFFIXES, read_table, table_of_rows
from .columns import has_labels
from .labelled_rows import read_rows
from .records import Problems, Record
from .semeval import read_semeval
from .target_lines import PLACEHOLDER, read_target_lines


def read_file(path: Path) -> list[Record]:
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if suffixes and suffixes[-1] in SUFFIXES and suffixes[-1] != ".txt":
        return read_rows(read_table(path, has_labels), Problems(path, "row" if suffixes[-1] == ".parquet" else "line"))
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
    return read_rows(table_of_rows(enumerate(named)), Problems("The data", "row")) if rows else []
