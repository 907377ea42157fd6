"""Days, counted from 1970, and the weeks, months, quarters and years that they fall in."""

import re
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from .contents import Integers

EPOCH = date(1970, 1, 1)
UNDATED = -1_000_000  # before any date
UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "quarter": 91, "year": 365}
UNIT_MONTHS = {"month": 1, "quarter": 3, "year": 12}
MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
MOST_PERIODS = 120
READABLE_PERIODS = 16
READABLE_REVIEWS = 25  # in a period, on average


class Period(NamedTuple):
    """The days from `first` to `last`, both included."""

    name: str
    first: int
    last: int

    @property
    def start_name(self) -> str:
        """What "since" can stand before."""
        return self.name.removeprefix("week of ")

    @property
    def key(self) -> str:
        return f"{date_of(self.first)}..{date_of(self.last)}"


def day_of(when: date) -> int:
    return when.toordinal() - EPOCH.toordinal()


def date_of(day: int) -> date:
    return EPOCH + timedelta(day)


def period_of(day: int, unit: str) -> Period:
    if unit == "day":
        return Period(str(date_of(day)), day, day)
    if unit == "week":
        monday = day - date_of(day).weekday()
        return Period(f"week of {date_of(monday)}", monday, monday + 6)
    when, length = date_of(day), UNIT_MONTHS[unit]
    month = (when.month - 1) // length * length
    first = np.datetime64(when, "Y") + np.timedelta64(month, "M")
    start, stop = np.array([first, first + np.timedelta64(length, "M")], "datetime64[D]").astype(int).tolist()
    prefix = {"month": f"{MONTH_NAMES[month]} ", "quarter": f"Q{month // 3 + 1} ", "year": ""}[unit]
    return Period(f"{prefix}{when.year}", start, stop - 1)


def units_for(days: Integers) -> tuple[str, str]:
    """The finest unit in which to look for a change in these days, and the finest that makes a readable chart."""
    span = int(days.max() - days.min()) + 1

    def finest(most: float) -> str:
        return next((unit for unit, length in UNIT_DAYS.items() if span / length <= most), "year")

    return finest(MOST_PERIODS), finest(max(4, min(READABLE_PERIODS, len(days) / READABLE_REVIEWS)))


def split_by_period(days: Integers, unit: str) -> tuple[list[Period], Integers]:
    """The periods that have any of `days`, in order, and the position of each day's, or -1 if it is `UNDATED`."""
    periods: list[Period] = []
    for day in np.unique(days[days != UNDATED]).tolist():
        if not periods or day > periods[-1].last:
            periods.append(period_of(day, unit))
    return periods, np.searchsorted([period.first for period in periods], days, side="right") - 1


def parse_period(text: str) -> Period | None:
    """`2024`, `2024-Q3`, `2024-07`, `2024-07-15`, or two of those with `..` between."""
    if ".." in text:
        start, end = map(parse_period, text.split("..", 1))
        if start is None or end is None or start.first > end.last:
            return None
        return Period(f"{start.name} to {end.name}", start.first, end.last)
    match = re.fullmatch(r"(\d{4})(?:[- ]?[Qq]([1-4])|-(\d\d?)(?:-(\d\d?))?)?", text.strip())
    if match is None:
        return None
    year, quarter, month, day = match.groups()
    unit = "day" if day else "month" if month else "quarter" if quarter else "year"
    try:
        return period_of(day_of(date(int(year), 3 * int(quarter) if quarter else int(month or 1), int(day or 1))), unit)
    except ValueError:
        return None
