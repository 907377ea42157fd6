"""Files, data frames, datasets and lists, each as a table that can be read again and again."""

import codecs
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from ..processing.text_requests import is_missing
from ..tables.cells import SAMPLED_ROWS, Row, Table, matching_columns
from ..tables.headers import HeaderTest
from ..tables.reading import SUFFIXES, TableFile
from ..tables.subheaders import further_rows, read_heading
from ..tables.text_files import DEFAULT_ENCODING
from .names import names_texts
from .options import ReadingOptions

IN_MEMORY = "The input"


@dataclass
class Source:
    """`read` starts a pass. Its argument asks for the row numbers of a spreadsheet in place of line numbers."""

    file: str | None
    read: Callable[[bool], Table]

    @property
    def name(self) -> str:
        return self.file or IN_MEMORY


def _open_file(path: Path, options: ReadingOptions, other_header: HeaderTest | None) -> Source:
    if not path.is_file():
        raise FileNotFoundError(f"{path} is not a file.")
    try:
        is_utf8 = codecs.lookup(options.encoding or "utf-8").name == "utf-8"
    except LookupError:
        raise ValueError(f"`encoding`: {options.encoding!r} is unknown. Try utf-8, cp1252 or utf-16.") from None
    encoding = DEFAULT_ENCODING if is_utf8 else str(options.encoding)
    delimiter = "\t" if options.delimiter in ("tab", "\\t") else options.delimiter
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise ValueError(f"`delimiter` must be one character or 'tab', and no quotation mark, but is {delimiter!r}.")
    named = options.text_columns

    def is_header(cells: list[str]) -> bool:
        if other_header and other_header(cells):
            return True
        return bool(matching_columns(cells, named)) if named else names_texts(cells)

    return Source(str(path), TableFile(path, is_header, encoding, delimiter, options.sheet).read)


def _plain(cell: Any) -> Any:
    """A cell of NumPy or pandas as Python's own type."""
    if isinstance(cell, str) or is_missing(cell):
        return cell if isinstance(cell, str) else None
    if hasattr(cell, "to_pydatetime"):
        return cell.to_pydatetime(warn=False)
    return cell.tolist() if hasattr(cell, "tolist") else cell


def _in_memory(columns: Iterable[Any], values: Callable[[], Iterable[Iterable[Any]]]) -> Source:
    names = [str(column) for column in columns]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"{IN_MEMORY} has two columns named {twice[0]!r}. Rename one.")

    def rows() -> Iterator[Row]:
        return (dict(zip(names, map(_plain, cells), strict=True)) for cells in values())

    return Source(None, lambda _: Table(names, enumerate(rows(), 1)))


def _data_frame(frame: Any) -> Source:
    """pandas takes the second row of a survey's header for data."""

    def values() -> Iterator[Any]:
        return iter(frame.itertuples(index=False, name=None))

    first = ["" if str(column).startswith("Unnamed: ") else str(column) for column in frame.columns]
    heading = read_heading([first, *(list(map(_plain, cells)) for cells in islice(values(), SAMPLED_ROWS))])
    if heading.height == 1:
        return _in_memory(frame.columns, values)
    names = [name or str(column) for column, name in zip_longest(frame.columns, heading.names)]
    source = _in_memory(names, lambda: islice(values(), heading.height - 1, None))
    labels = dict(zip(names, heading.labels, strict=False))
    return Source(None, lambda _: replace(source.read(False), labels=labels, left_out=[further_rows(heading.height)]))


def open_source(source: Any, options: ReadingOptions, other_header: HeaderTest | None = None) -> Source:
    """A file's header is the row that names its texts, or that passes `other_header`."""
    if isinstance(source, str | os.PathLike):
        return _open_file(Path(source), options, other_header)
    if hasattr(source, "itertuples"):  # a DataFrame
        return _data_frame(source)
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise TypeError(
            f"Reviews come from a path, a DataFrame, a Dataset or a sequence of texts, not a {type(source).__name__}."
        )
    if columns := list(getattr(source, "column_names", None) or ()):  # a Dataset
        dataset = source.with_format(None) if hasattr(source, "with_format") else source
        return _in_memory(columns, lambda: (map(row.get, columns) for row in dataset))
    items = list(source)
    if items and all(isinstance(item, Mapping) for item in items):
        columns = list(dict.fromkeys(column for item in items for column in item))
        return _in_memory(columns, lambda: (map(item.get, columns) for item in items))
    return _in_memory(["text"], lambda: ([item] for item in items))


def _is_path(item: Any) -> bool:
    """A text may end as a file's name does, as "I cannot open report.csv". With a space in it, the file must exist."""
    if isinstance(item, str) and item.lower().endswith(SUFFIXES):
        return " " not in item or os.path.isfile(item)
    return isinstance(item, os.PathLike)


def split_sources(source: Any) -> list[Any]:
    """Several paths are several sources. Anything else is one."""
    if not isinstance(source, Iterator | list | tuple):
        return [source]
    items = list(source)
    is_paths = any(map(_is_path, items)) and all(
        str(item).lower().endswith(SUFFIXES) or _is_path(item) for item in items
    )
    return items if is_paths else [items]
