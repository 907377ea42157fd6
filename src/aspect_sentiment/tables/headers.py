"""Finding the header in a grid of cells.

A name alone does not make a header, since titles and data say "feedback" too. The row must also begin a table.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from .cells import (
    SAMPLED_ROWS,
    Cells,
    Line,
    filled,
    is_blank,
    is_figure,
    is_question,
    is_spaced,
    matching_columns,
    names_in,
    reach,
)
from .subheaders import read_heading

HeaderTest = Callable[[list[str]], bool]


def _has_figures(cells: Cells) -> bool:
    return any(map(is_figure, cells))


def _with_cells(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if not all(map(is_blank, line[1])))


class Top:
    """The first rows of a grid that are not empty. The header is among the first `SAMPLED_ROWS` of them."""

    def __init__(self, source: object, lines: Iterable[Line]) -> None:
        sample = list(islice(_with_cells(enumerate(cells for _, cells in lines)), 2 * SAMPLED_ROWS))
        self.source = source
        self.places = [index + 1 for index, _ in sample]
        self.rows = [cells for _, cells in sample]

    def _rivals(self, index: int) -> list[Cells]:
        """The rows above that are too like this one to be titles."""
        row = self.rows[index]
        wide = [above for above in self.rows[:index] if reach(above) >= reach(row) and 2 * filled(above) > filled(row)]
        return wide if _has_figures(row) else [above for above in wide if not _has_figures(above)]

    def _fits(self, index: int) -> bool:
        """Whether most rows below have as many cells. A sentence that is cut at its commas has no such rows."""
        row, below = self.rows[index], self.rows[index + 1 :]
        before_a_gap = [other for n, other in enumerate(below, 1) if self.places[index + n] == self.places[index] + n]
        return any(2 * sum(len(other) == len(row) for other in rows) > len(rows) for rows in (below, before_a_gap))

    def _tops_figures(self, index: int) -> bool:
        """Whether the row holds only names, and a column of figures begins just below one."""
        row, below = self.rows[index], self.rows[index + 1 :]
        data_above = [above for above in self.rows[:index] if len(above) == len(row) and filled(above) > 2]

        def begins(column: int) -> bool:
            figures = [_has_figures(other[column : column + 1]) for other in below]
            return all(figures) and not any(is_figure(above[column]) for above in data_above)

        named = [column for column, cell in enumerate(row) if not is_blank(cell)]
        return bool(below) and not _has_figures(row) and any(map(begins, named))

    def _follows_the_gap(self, index: int) -> bool:
        """Whether the row holds only names, and the last empty row is just above it, with data below."""
        gaps = [after for after, (a, b) in enumerate(pairwise(self.places), 1) if b - a > 1]
        return gaps[-1:] == [index] and index < len(self.rows) - 1 and not _has_figures(self.rows[index])

    def _is_below_titles(self, index: int) -> bool:
        return not self._rivals(index) or self._tops_figures(index) or self._follows_the_gap(index)

    def _outranks(self, later: int, first: int) -> bool:
        """Whether a later row that names the wanted columns makes a title of the first that does."""
        row, below = self.rows[later], self.rows[later + 1 :]
        shared = matching_columns(filter(None, names_in(row)), names_in(self.rows[first]))
        comes_again = len(shared) > 1 or names_in(row) == names_in(self.rows[first])
        if not below or _has_figures(row) or comes_again:
            return False
        wider, tops_figures = self._fits(later) and not self._rivals(later), self._tops_figures(later)
        if wider and (tops_figures or not is_spaced(row)):
            return True
        if tops_figures or (wider and len(below) > 1):
            raise ValueError(
                f"{self.source}: rows {self.places[first]} and {self.places[later]} could both be the header. "
                "Delete the rows above the real one, or put texts that hold the separator in quotes."
            )
        return False

    def _is_under_a_title(self, index: int, title: int) -> bool:
        """Whether a row names columns of its own, just below a lone name such as "Customer feedback"."""
        row = self.rows[index]
        if index != title + 1 or filled(self.rows[title]) > 1 or filled(row) < 2 or is_spaced(row):
            return False
        return any(map(is_question, names_in(row))) or self._tops_figures(index)

    def named_header(self, is_header: HeaderTest) -> int | None:
        """The index of the row that names the wanted columns and begins a table."""
        header = None
        for index, row in enumerate(self.rows[:SAMPLED_ROWS]):
            if not is_header(names_in(row)) and not (header is not None and self._is_under_a_title(index, header)):
                continue
            if header is not None:
                header = index if self._outranks(index, header) else header
            elif index == 0 or (self._fits(index) and self._is_below_titles(index)):
                header = index
        return header

    def header(self, is_header: HeaderTest) -> int:
        """The named header, or else the first row as wide as the table, so that the caller can say what it lacks."""
        if not self.rows:
            raise ValueError(f"{self.source} is empty.")
        if (index := self.named_header(is_header)) is not None:
            return index
        width = max(Counter(map(reach, self.rows)).items(), key=lambda item: item[::-1])[0]
        wide = (i for i, row in enumerate(self.rows) if reach(row) >= width and 2 * filled(row) >= width)
        return next((index for index in wide if index == 0 or not is_spaced(self.rows[index])), 0)


@dataclass
class Header:
    """A grid's header: its rows, how many rows with cells end with it, and each column's name by position."""

    source: object
    height: int
    rows: list[Cells]
    columns: dict[int, str]
    labels: dict[str, str]

    @classmethod
    def find(cls, top: Top, is_header: HeaderTest) -> "Header":
        found = top.header(is_header)
        # The row that was found may be the second of a header, or the first under one that has gaps.
        tall = (
            i for i in range(max(found - 2, 0), found) if i + read_heading(top.rows[i:]).height >= max(found, i + 2)
        )
        index = next(tall, found)
        heading = read_heading(top.rows[index:])
        columns = {  # a column without a name is kept if it has values, as a saved index does
            column: name if name.strip() else f"column_{column + 1}"
            for column, name in enumerate(heading.names)
            if any(filled(row[column : column + 1]) for row in top.rows[index:])
        }
        for name, count in Counter(columns.values()).items():
            if count > 1:
                raise ValueError(f"{top.source}, row {top.places[index]}: two columns are named {name!r}. Rename one.")
        labels = {columns[column]: label for column, label in enumerate(heading.labels) if column in columns}
        height = index + heading.height
        return cls(top.source, height, top.rows[index:height], columns, labels)
