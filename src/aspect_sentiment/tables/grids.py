"""The rows below a grid's header, without what is no data: a header that comes again, totals and closing notes."""

import re
from collections.abc import Callable, Iterable, Iterator

from .cells import Cells, Line, Row, Table, column_key, filled, is_blank, is_figure, is_wording, names_in
from .escapes import has_offsets
from .headers import Header, HeaderTest
from .subheaders import further_rows

MAX_FOOTER_ROWS = 30
_THINGS = "(?:responses?|respondents|reviews?|rows?|records?|answers|ratings?|scores?)"
_FIGURE = rf"(?: (?:of |number of |no\. of )?{_THINGS})?\W*(?:\d[\d.,]*(?: {_THINGS})?\W*)?"
_TOTAL = re.compile(rf"(?:(?:grand |sub ?-?)?totals?|gesamt|summe|totale|totaal){_FIGURE}", re.IGNORECASE)
_GROUP_TOTAL = re.compile(r".+ total", re.IGNORECASE)  # as a spreadsheet's subtotals are named
_STATISTIC = re.compile(
    r"(?:average|avg|mean|median|min(?:imum)?|max(?:imum)?|st(?:an)?d(?:ard)?\.? ?dev(?:iation)?|sum|count|number"
    rf"|summary|overall|base|n|mittelwert|durchschnitt|moyenne|promedio){_FIGURE}",
    re.IGNORECASE,
)
_RULE = re.compile(r"[\s\-\u2013\u2014=_]+")
_NOTE = re.compile(
    r"(?:report |data )?(?:exported|generated|downloaded|printed|created) (?:by|on|at|from|with|\d)|source:"
    r"|(?:applied )?filters?(?: applied)?:|confidential\b|copyright\b|©|page \d|end of (?:report|export|file|data)"
    rf"|\(?\d+ {_THINGS}(?: affected| found| in total)?\W*$",
    re.IGNORECASE,
)
_COUNT = re.compile(r"\W*\d[\d.,]* ?\w*\W*|\w+ ?[:=]? ?\d[\d.,]*%?")  # as in "2 responses" or "avg: 3.5"


def _first_filled(cells: Cells) -> int | None:
    for index, cell in enumerate(cells):
        if not is_blank(cell):
            return index
    return None


def _is_rule(cells: Cells) -> bool:
    """A line that was drawn across the table, as `-,-,-`."""
    return all(is_blank(cell) or (isinstance(cell, str) and _RULE.fullmatch(cell)) for cell in cells)


class _Body:
    """One pass over the rows. What may be a footer is held back until the end shows that it is one."""

    def __init__(self, header: Header, is_header: HeaderTest, left_out: list[str]) -> None:
        self.header, self.left_out = header, left_out
        self.columns = header.columns  # by position, as the latest header has them
        self.names = {column_key(name): name for name in header.columns.values()}
        self.texts = {name for name in header.columns.values() if is_header([name])}
        self.header_rows = [set(names_in(row)) - {""} for row in header.rows]
        spellings = {name for row in self.header_rows for name in row}
        self.spellings = {form for name in spellings for form in (name, name.lower(), name.upper(), name.title())}
        self.has_no_footer = has_offsets(header.columns.values())
        self.starts: set[int] = set()  # the columns in which rows of data have begun

    def _is_header_again(self, number: int, cells: Cells) -> bool:
        """Joined files repeat their header, not always in the same order. The columns then follow the new one."""
        if len(self.header.columns) < 2 or self.spellings.isdisjoint(cells):
            return False
        names = {index: name for index, name in enumerate(names_in(cells)) if name.strip()}
        if names_in(cells) == names_in(self.header.rows[0]):
            self.columns = self.header.columns
            return True
        if set(names.values()) in self.header_rows[1:]:
            return True
        known = {index: self.names[column_key(name)] for index, name in names.items() if column_key(name) in self.names}
        if len(set(known.values())) < 2 or 2 * len(known) < len(names) or any(map(is_figure, cells)):
            return False
        if len(set(known.values())) < len(names):
            raise ValueError(
                f"{self.header.source}, line {number}: a second header begins here, with other columns. "
                "Save each table as a file of its own."
            )
        self.columns = known
        return True

    def _is_summary(self, label: re.Pattern[str], cells: Cells, first: int) -> bool:
        """A label such as "Total", with nothing but figures beside it."""
        text = str(cells[first]).strip()
        if len(text) > 60 or not label.fullmatch(text):
            return False
        others = [cell for cell in cells[first + 1 :] if not is_blank(cell)]
        has_figures = bool(others) or any(map(str.isdigit, text))
        return has_figures and all(is_figure(cell) or _COUNT.fullmatch(str(cell)[:40]) for cell in others)

    def _is_total(self, cells: Cells, first: int) -> bool:
        is_in_texts = self.columns.get(first) in self.texts
        return self._is_summary(_TOTAL, cells, first) or (
            not is_in_texts and self._is_summary(_GROUP_TOTAL, cells, first)
        )

    def _is_unlabelled_total(self, cells: Cells, first: int, is_set_off: bool) -> bool:
        """Only figures, and a blank where all the rows above begin. If that is a text, it may be a lone rating."""
        if len(self.starts) != 1 or first <= min(self.starts) or any(map(is_wording, cells)):
            return False
        if self.columns.get(min(self.starts)) not in self.texts or is_set_off:
            return True
        return filled(cells) == 1 and re.fullmatch(r"\d+[.,]\d*[1-9]\d*", str(cells[first])) is not None

    def _may_be_footer(self, cells: Cells, first: int, is_set_off: bool) -> bool:
        if self.has_no_footer:
            return False
        if self._is_total(cells, first) or self._is_unlabelled_total(cells, first, is_set_off):
            return True
        if not isinstance(cells[first], str):
            return False
        is_in_texts = self.columns.get(first) in self.texts
        if self._is_summary(_STATISTIC, cells, first):
            return is_set_off or not is_in_texts  # "Average" is a review too
        if not is_set_off and not _NOTE.match(cells[first]):
            return False
        if filled(cells) > 1 or not is_wording(cells[first]):
            return False
        return (is_set_off and _NOTE.match(cells[first]) is not None) if is_in_texts else first == 0

    def _leave_out(self, lines: list[Line]) -> None:
        for number, cells in lines:
            label = next(str(cell) for cell in cells if not is_blank(cell))
            self.left_out.append(f"line {number} ({label[:30]!r}), which is no data")
        lines.clear()

    def data(self, lines: Iterable[Line]) -> Iterator[Line]:
        held: list[Line] = []
        to_skip, follows_a_gap = self.header.height, False
        for number, cells in lines:
            if (first := _first_filled(cells)) is None:
                follows_a_gap = True
                continue
            if to_skip:
                to_skip -= 1
            elif self._is_header_again(number, cells):
                self._leave_out(held)
            elif _is_rule(cells):
                self._leave_out([(number, cells)])
            elif len(held) < MAX_FOOTER_ROWS and self._may_be_footer(cells, first, follows_a_gap or bool(held)):
                held.append((number, cells))
            else:
                if held:
                    yield from self._release(held)
                self.starts.add(first)
                yield number, cells
            follows_a_gap = False
        self._leave_out(held)

    def _release(self, held: list[Line]) -> Iterator[Line]:
        """In the middle of the table, only a total is no data."""
        for number, cells in held:
            if self._is_total(cells, first := _first_filled(cells) or 0):
                self._leave_out([(number, cells)])
            else:
                self.starts.add(first)
                yield number, cells
        held.clear()

    def rows(self, lines: Iterable[Line], hint: str) -> Iterator[tuple[int, Row]]:
        empty = dict.fromkeys(self.header.columns.values())
        for number, cells in lines:
            row = empty.copy()
            for index, cell in enumerate(cells):
                if (name := self.columns.get(index)) is not None:
                    row[name] = cell
                elif not is_blank(cell):
                    raise ValueError(
                        f"{self.header.source}, line {number}: a cell has no column name above it. The header seems to "
                        f"be {', '.join(empty)!r:.80}: add the name, or delete it if it is a title.{hint}"
                    )
            yield number, row


def grid_table(
    header: Header,
    is_header: HeaderTest,
    lines: Iterable[Line],
    checked: Callable[[Iterator[Line]], Iterator[Line]] = iter,
    hint: str = "",
) -> Table:
    """`checked` sees the lines of data before they become rows. `hint` ends the error for a row that is too long."""
    titles = header.height - len(header.rows)
    left_out = [f"{titles} {'row' if titles == 1 else 'rows'} above the header"] if titles else []
    left_out += [further_rows(len(header.rows))] if len(header.rows) > 1 else []
    body = _Body(header, is_header, left_out)
    rows = body.rows(checked(body.data(lines)), hint)
    return Table(list(header.columns.values()), rows, labels=header.labels, left_out=left_out)
