"""Reading a column of dates without guessing, and cutting its range into periods."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

_NUMERIC = [
    f"{order}{year}".replace("/", mark) for mark in "/.-" for year in ("%Y", "%y") for order in ("%d/%m/", "%m/%d/")
]
_NAMED = [
    form.replace("%b", month) for month in ("%b", "%B") for form in ("%d %b %Y", "%b %d, %Y", "%d-%b-%Y", "%d-%b-%y")
]
FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y-%m", *_NUMERIC, *_NAMED)
_TIME = re.compile(r"(?:T|,? +)\d{1,2}:\d\d.*")
MAX_PERIODS = 40


def _parse(text: str, form: str) -> date | None:
    with suppress(ValueError, re.error):
        return datetime.strptime(text, form).date()
    return None


def parse_dates(values: Collection[Any], column: str, date_format: str | None) -> dict[Any, date]:
    """Each value's date. One format has to fit them all, and no other may fit with another meaning."""
    dates = {value: date(value.year, value.month, value.day) for value in values if isinstance(value, date)}
    keeps_time = bool(re.search("%[HI]", date_format or ""))
    texts = {value: str(value).strip() for value in values if value not in dates}
    texts = {value: text if keeps_time else _TIME.sub("", text) for value, text in texts.items()}
    distinct, readings, furthest = list(dict.fromkeys(texts.values())), {}, 0
    for form in [date_format] if date_format else FORMATS:
        reading: dict[str, date] = {}
        for text in distinct:
            if (day := _parse(text, form)) is None:
                furthest = max(furthest, len(reading))
                break
            reading[text] = day
        else:
            readings[form] = reading
    if not readings:
        odd = distinct[furthest]
        raise ValueError(f"In {column!r}, {odd!r:.40} is not a date like the others. Give --date-format.")
    (form, reading), *others = readings.items()
    for other_form, other in others:
        if differing := [text for text in distinct if reading[text] != other[text]]:
            raise ValueError(
                f"In {column!r}, {differing[0]!r} can be read two ways. Give --date-format '{form}' or '{other_form}'."
            )
    return dates | {value: reading[text] for value, text in texts.items()}


_PERIODS: dict[str, tuple[int, Callable[[date], str]]] = {
    "day": (1, date.isoformat),
    "week": (7, lambda day: (day - timedelta(day.weekday())).isoformat()),
    "month": (31, lambda day: day.isoformat()[:7]),
    "quarter": (92, lambda day: f"{day.year} Q{(day.month + 2) // 3}"),
    "year": (365, lambda day: str(day.year)),
}


def periods(days: Collection[date]) -> tuple[str, list[str], Callable[[date], str]]:
    """The finest unit that gives a readable chart, every period of the range, and the period of a day."""
    first, span = min(days), (max(days) - min(days)).days
    unit = next((unit for unit, (length, _) in _PERIODS.items() if span < length * MAX_PERIODS), "year")
    length, name = _PERIODS[unit]
    steps = [*range(0, span, max(length // 2, 1)), span]
    return unit, list(dict.fromkeys(name(first + timedelta(step)) for step in steps)), name
