"""What one pass over a table finds in its columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..processing.text_requests import MAX_CHARACTERS, is_missing
from ..tables.cells import Row, is_figure
from ..tables.escapes import ALWAYS_FITS_XLSX, fits_xlsx
from ..tables.json_files import leaves
from ..tables.writing import cell_text, value_type
from .word_scales import WORDINGS, wording

SAMPLED_CELLS = 500
SAMPLED_CHARACTERS = 200
MAX_CHOICES = 12
_NO_TEXT = {"", "-", "true", "false", "yes", "no", "y", "n", "na", "n/a", "#n/a", "nan", "null", "none"}
_LABELS = WORDINGS | {"complaint", "praise", "compliment", "suggestion", "question", "promoter", "passive", "detractor"}
_CODE = re.compile(r"""\S*[\d@/_]\S*|\[?\{["'].*|\[["'].*|\[\]""", re.ASCII | re.DOTALL)  # an id, an address or JSON
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")  # scripts without spaces between words
_REPLY = re.compile(
    r"\b(?:than(?:k you|ks)(?: \w+){0,2} for (?:your (?:\w+ )?(?:feedback|review|comments?|words|rating|message)"
    r"|taking the time|sharing|staying|choosing|visiting|letting us|reaching out|contacting)"
    r"|we(?: are|['\u2019]re)(?: \w+)? (?:sorry|glad|delighted|thrilled|pleased) (?:to hear|(?:that )?you)"
    r"|we(?: \w+)? apologi[sz]e|sorry to hear)\b",
    re.IGNORECASE,
)
_SMALL_WORD = re.compile(r" (?!(?:the|and|for|with|from)\b)[a-z]{3}")  # that a name would have capitalised


def _word_count(text: str) -> float:
    return max(len(text.split()), len(_UNSPACED.findall(text)) / 2)


@dataclass
class Column:
    """A column's types, its first cells that are not blank, and the first lines at which something is odd."""

    types: set[type] = field(default_factory=set)
    sample: list[str] = field(default_factory=list)
    has_words: bool = False
    is_nested: bool = False  # a field inside one of the table's own columns
    no_text_at: int | None = None
    too_long_at: int | None = None

    def add(self, line: int, cell: Any) -> None:
        if not isinstance(cell, str):
            self.types.add(value_type(cell))
            if isinstance(cell, list | dict | bytes):
                self.no_text_at = self.no_text_at or line
            elif len(self.sample) < SAMPLED_CELLS and not is_missing(cell):
                self.sample.append(str(cell))
            return
        self.types.add(str)
        if len(cell) > MAX_CHARACTERS:
            self.too_long_at = self.too_long_at or line
        if (len(self.sample) < SAMPLED_CELLS or not self.has_words) and (text := cell[:SAMPLED_CHARACTERS].strip()):
            self.has_words = self.has_words or not (text.lower() in _NO_TEXT or is_figure(text))
            if len(self.sample) < SAMPLED_CELLS:
                self.sample.append(text)

    @cached_property
    def _answers(self) -> list[str]:
        return [text for text in self.sample if text.lower() not in _NO_TEXT]

    @cached_property
    def words_per_cell(self) -> float:
        return sum(map(_word_count, self._answers)) / max(len(self._answers), 1)

    @cached_property
    def is_writing(self) -> bool:
        """Whether most cells are words, and not figures, ids or labels such as "Negative"."""
        written = [t for t in self._answers if not (is_figure(t) or _CODE.fullmatch(t) or _is_label(t))]
        return self.has_words and 3 * len(written) >= len(self._answers)

    @cached_property
    def repeats(self) -> bool:
        """Whether hardly a cell says something of its own. Several choices in one cell count one by one."""
        if len(set(self._answers)) == 1 < len(self._answers):
            return True
        parts = Counter(part.strip().lower() for text in self._answers for part in re.split("[,;|]", text))
        return len(self._answers) >= 8 and 10 * sum(count == 1 for count in parts.values()) < len(self._answers)

    @property
    def is_choice(self) -> bool:
        return self.repeats and self.words_per_cell < 3 and len(set(self._answers)) <= MAX_CHOICES

    @cached_property
    def is_replies(self) -> bool:
        """Whether a business wrote the cells, in answer to its customers."""
        return 3 * sum(_REPLY.search(text) is not None for text in self._answers) > len(self._answers)

    @property
    def is_names(self) -> bool:
        """Whether nearly all cells are capitalised as the names of films or products are. People's titles vary."""
        phrases = [text for text in self._answers if " " in text and text.isascii()]
        return len(phrases) >= 8 and 10 * sum(_SMALL_WORD.search(text) is not None for text in phrases) < len(phrases)

    @cached_property
    def is_prose(self) -> bool:
        """Names and addresses have several words too, but with capitals."""
        sentences = [text for text in self._answers if re.search(r" [^\W\dA-Z]{2}", text) or _UNSPACED.search(text)]
        return self.is_writing and self.words_per_cell >= 2.5 and 2 * len(sentences) >= len(self._answers)


def _is_label(text: str) -> bool:
    """A step of a scale, with or without its number."""
    return wording(re.sub(r"\d", "", text)) in _LABELS or (len(text) < 12 and text.strip("★☆⭐½\ufe0f") == "")


@dataclass
class Tally:
    """How many rows have each cell of a column, in the form that `key` gives it."""

    column: str
    key: Callable[[Any], Any]
    counts: Counter[Any] = field(default_factory=Counter)

    def key_in(self, row: Row) -> Any:
        cell = row.get(self.column)
        return "" if cell is None or isinstance(cell, dict) or is_missing(cell) else self.key(cell)


def with_leaves(row: Row) -> Row:
    """The row, and the fields inside its objects as columns of their own."""
    if dict not in map(type, row.values()):
        return row
    return row | {name: value for name, value in leaves(row) if name not in row}


class Contents:
    """Reads the whole table, so that a bad row is refused before any model runs. It fills the tallies on the way."""

    def __init__(self, names: Iterable[str], rows: Iterable[tuple[int, Row]], tallies: Sequence[Tally]) -> None:
        self.rows = 0
        self.columns = {name: Column() for name in names}
        self.beyond_xlsx_at: int | None = None
        for line, own in rows:
            self.rows += 1
            row = with_leaves(own)
            for name, cell in row.items():
                if name not in self.columns:
                    self.columns[name] = Column(is_nested=name not in own)
                if cell is None:
                    continue
                self.columns[name].add(line, cell)
                text = cell_text(cell) if type(cell) in (list, dict, bytes) else cell
                if type(text) is str and len(text) > ALWAYS_FITS_XLSX and not self.beyond_xlsx_at:
                    self.beyond_xlsx_at = None if fits_xlsx(text) else line
            for tally in tallies:
                if (key := tally.key_in(row)) != "":
                    tally.counts[key] += 1
