"""Which column says when each review was written."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from functools import partial
from typing import Any, NamedTuple

from ..tables.cells import Row, is_blank, listed
from ..tables.dates import UnclearDates, evident_date, parse_dates, without_time
from .contents import Tally
from .names import SURE_DATES, date_rank, is_another_date

BY_CELLS_ALONE = 9  # the rank of a column whose name says nothing
YEAR = timedelta(365)
_NULL_DATES = {date(1969, 12, 31), date(1970, 1, 1)}  # the second 0, west and east of Greenwich
_LAST_NULL_YEAR = 1904  # spreadsheets and databases count from 1900, 1904, 1753 or 1


class Dated(NamedTuple):
    tally: Tally
    dates: dict[Any, date]

    def left_out(self) -> list[str]:
        odd = {str(cell): count for cell, count in self.tally.counts.most_common() if cell not in self.dates}
        return [f"the date in {sum(odd.values()):,} of the rows, such as {listed(list(odd)[:2])}"] if odd else []


def _rank(column: str, labels: Mapping[str, str]) -> int:
    ranks = [date_rank(name) for name in (column, labels.get(column)) if name]
    return min((rank for rank in ranks if rank is not None), default=BY_CELLS_ALONE)


def date_tallies(
    columns: Sequence[str], labels: Mapping[str, str], head: Sequence[Row], date_format: str | None, is_named: bool
) -> list[Tally]:
    def holds_dates(column: str) -> bool:
        cells = [cell for row in head if not is_blank(cell := row.get(column))]
        is_short = all(len(str(cell)) < 40 for cell in cells)
        return bool(cells) and is_short and all(evident_date(without_time(cell)) for cell in cells)

    found = [column for column in columns if is_named or _rank(column, labels) < BY_CELLS_ALONE]
    unnamed = [column for column in columns if column not in found and not is_another_date(column)]
    unnamed = list(filter(holds_dates, unnamed))
    key = partial(without_time, date_format=date_format)
    return [Tally(column, key) for column in found + (unnamed if len(unnamed) == 1 else [])]


def _without_placeholders(dates: Mapping[Any, date], counts: Counter[Any]) -> dict[Any, date]:
    """Exports write an extreme date for a missing one. A slip in the year also lies far from all the others."""
    latest = date.today() + 20 * YEAR
    real = {
        c: day for c, day in dates.items() if day.year > _LAST_NULL_YEAR and day < latest and day not in _NULL_DATES
    }
    days = sorted(real[cell] for cell in counts.elements() if cell in real)
    if len(days) < 20:
        return real
    early, late = days[len(days) // 20], days[-1 - len(days) // 20]
    margin = max(10 * YEAR, 3 * (late - early))
    return {cell: day for cell, day in real.items() if early - day <= margin and day - late <= margin}


def read_date_column(tally: Tally, date_format: str | None) -> Dated:
    dates = _without_placeholders(parse_dates(tally.counts, tally.column, date_format), tally.counts)
    if not dates:
        raise ValueError(f"{tally.column!r} holds no dates.")
    return Dated(tally, dates)


def find_date_column(tallies: Sequence[Tally], labels: Mapping[str, str], date_format: str | None) -> Dated | None:
    """The likeliest by name that holds dates. Where those are unclear, the dates of another event do not stand in."""
    fault: ValueError | None = None
    last_rank = BY_CELLS_ALONE
    for tally in sorted(tallies, key=lambda tally: _rank(tally.column, labels)):
        if (rank := _rank(tally.column, labels)) > last_rank or not tally.counts:
            continue
        try:
            return read_date_column(tally, date_format)
        except UnclearDates as error:
            fault, last_rank = fault or error, max(rank, SURE_DATES - 1)
        except ValueError as error:
            fault = fault or (error if rank < SURE_DATES else None)
    if fault:
        raise fault
    return None
