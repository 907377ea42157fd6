"""What all formats share: a table, its rows and cells, and how column names compare."""

import datetime
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

Row = dict[str, Any]
Cells = Sequence[Any]
Line = tuple[int, Cells]  # a line's number, and its cells
SAMPLED_ROWS = 30
TEXT_NAMES = (
    "text", "review", "reviews", "review_text", "review_body", "sentence", "comment", "comments", "feedback", "body",
    "content",
)  # fmt: skip
ABOVE_THE_HEADER = "If those are not the names in its header, delete the rows above that."
_FIGURE = re.compile(r"[\s+\-$€£#]*\d[\d\s.,:/+\-%TZ]*(?:[AP]M)?")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_QUESTION_ID = re.compile(r"(?:q|qid|question|v|var)[ _]?\d+[a-z]?(?:[._#]\w+)*", re.IGNORECASE)
_ASKING = re.compile(
    r"(?:(?:q|question)? ?[\d ]+ )?(?:what|why|how|which|please|tell us|describe|explain|let us know|anything"
    r"|(?:do|did|would|were|are|have|can|could) you|is there)\b."
)


@dataclass
class Table:
    """`rows` yields `(line number, row)` once. `columns` are the first rows' keys where the format has no header."""

    columns: list[str]
    rows: Iterator[tuple[int, Row]]
    schema: Any = None  # Parquet's own column types
    labels: dict[str, str] = field(default_factory=dict)  # what a second header row calls a column
    left_out: list[str] = field(default_factory=list)  # phrases for the rows that are no data. It grows with `rows`


def table_of_rows(rows: Iterator[tuple[int, Row]]) -> Table:
    sample = list(islice(rows, SAMPLED_ROWS))
    return Table(list(dict.fromkeys(key for _, row in sample for key in row)), chain(sample, rows))


def column_key(name: str) -> str:
    """Column names compare without regard to case, spaces, hyphens and underscores."""
    return "_".join(name.lower().replace("-", " ").replace("_", " ").split())


def name_words(name: str) -> list[str]:
    """The words of a name in lower case, however they are joined: `reviewText`, `NPSScore` or `Review (text):`."""
    return _WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name).lower())


def squashed(name: str) -> str:
    """Only a name's letters and digits."""
    return "".join(_WORD.findall(name.lower()))


def is_question(name: str) -> bool:
    return "?" in name or "\uff1f" in name or _ASKING.match(" ".join(name_words(name[:200]))) is not None


def is_question_id(name: str) -> bool:
    """As in `Q2` or `QID7_TEXT`."""
    return len(name) < 40 and _QUESTION_ID.fullmatch(name.strip()) is not None


def matching_columns(columns: Iterable[str], names: Iterable[str]) -> list[str]:
    keys = set(map(column_key, names))
    return [column for column in columns if column_key(column) in keys]


def find_column(
    columns: Sequence[str], name: str, setting: str, source: object, labels: Mapping[str, str] | None = None
) -> str:
    """The column that `name` means: itself, or the only one whose name or label has the same letters and digits."""
    found = [name] if name in columns else matching_columns(columns, [name])
    if not found and (key := squashed(name)):
        found = [column for column in columns if key in (squashed(column), squashed((labels or {}).get(column, "")))]
    if len(found) != 1:
        raise ValueError(
            f"`{setting}`: {source} has no single column {name!r}. It has {listed(columns)}. {ABOVE_THE_HEADER}"
        )
    return found[0]


def listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name if len(name) <= 60 else f"{name[:59]}…") for name in names) or "none"


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_figure(cell: Any) -> bool:
    """Whether a cell is a number, a date or a time, stored as one or written in digits."""
    if isinstance(cell, str):
        return _FIGURE.fullmatch(cell) is not None
    return isinstance(cell, int | float | datetime.date | datetime.time | datetime.timedelta)


def is_wording(cell: Any) -> bool:
    return not is_blank(cell) and not is_figure(cell)


def names_in(cells: Cells) -> list[str]:
    return ["" if cell is None else str(cell) for cell in cells]


def filled(cells: Cells) -> int:
    return sum(not is_blank(cell) for cell in cells)


def reach(cells: Cells) -> int:
    """The number of cells up to the last that is filled."""
    return next((index for index in range(len(cells), 0, -1) if not is_blank(cells[index - 1])), 0)


def is_spaced(cells: Cells) -> bool:
    """Whether a space follows every separator, as in prose."""
    return len(cells) > 1 and all(isinstance(cell, str) and cell.startswith(" ") for cell in cells[1:])
