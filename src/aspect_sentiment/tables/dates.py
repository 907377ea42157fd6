"""Reading a column of dates without guessing.

A date with its year first, or with its month in words, speaks for itself. All the others must share one format.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any

from .cells import is_blank

SERIAL, UNIX = "serial", "unix"  # a spreadsheet's count of days, and seconds or milliseconds since 1970
LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "pl", "ro", "tr", "ru", "id", "de_AT")
_NUMERIC = [
    f"{order}{year}".replace("/", mark) for mark in "/.-" for year in ("%Y", "%y") for order in ("%d/%m/", "%m/%d/")
]
_YEAR_FIRST = ("%y-%m-%d", "%y/%m/%d")
# Without separators, only the number of digits tells the forms apart.
_DIGITS = {"%Y%m%d": r"(19|20)\d{6}", "%Y%m": r"(19|20)\d{4}", SERIAL: r"[2-6]\d{4}", UNIX: r"(1\d|9)\d{8}(\d{3})?"}
FORMATS = (*_DIGITS, *_NUMERIC, *_YEAR_FIRST, "%m %d, %Y", "%d %m, %Y", "%d. %m. %Y", "%m/%Y", "%m.%Y")
_TIME = re.compile(
    r"(?:(?<=\d)T|(?:,| -)? +)\d{1,2}(?::\d\d|(?<=\d{2} \d)\.\d\d|(?<=\d{2} \d\d)\.\d\d).*?(?= (?:19|20)\d\d$|$)"
    r"|(?<=^\d{5})[.,]\d+$|(?<=\d{6})\.\d+$"
)
_ISO = re.compile(r"(\d{4})(?:[-/.]|[年년] ?)(\d\d?)(?:(?:[-/.]|[月월] ?)(\d\d?))?[.月월日일]?")
MAX_CHARACTERS = 80


@cache
def _months() -> dict[str, int]:
    """Each name of a month, and each beginning of one with three letters or more, that has one meaning."""
    from babel.dates import get_month_names

    meanings: dict[str, set[int]] = {}
    for language in LANGUAGES:
        for width, context in (("wide", "format"), ("wide", "stand-alone"), ("abbreviated", "format")):
            for number, name in get_month_names(width, context, language).items():  # type: ignore[arg-type]
                for end in range(3, len(name.rstrip(".")) + 1):
                    meanings.setdefault(name[:end].lower(), set()).add(number)
    return {"mrz": 3} | {name: min(numbers) for name, numbers in meanings.items() if len(numbers) == 1}


def _with_month_in_words(text: str) -> tuple[int, int, int] | None:
    """As in "6 Sept 2024", "Friday, Jan. 5th, 2024", "3. Mai 24" or "March 2024"."""
    numbers, words = re.findall(r"\d+", text), re.findall(r"[^\W\d_]{3,}", text.lower())
    months = [_months()[word] for word in words if word in _months()] if numbers else []
    years = [int(number) for number in numbers if len(number) == 4]
    others = [int(number) for number in numbers if len(number) < 3]
    if not months or len(years) + len(others) != len(numbers):
        return None
    month = months[-1]  # a weekday comes first, and may look like a month
    if len(years) == 1 and len(others) < 2:
        return years[0], month, others[0] if others else 1
    if not years and len(others) == 2 and len(numbers[1]) == 2:
        return datetime.strptime(numbers[1], "%y").year, month, others[0]
    return None


def evident_date(cell: Any) -> date | None:
    """The date of a cell that can mean only one."""
    if isinstance(cell, date):
        return date(cell.year, cell.month, cell.day)
    match = _ISO.fullmatch(text := str(cell))
    parts = (int(match[1]), int(match[2]), int(match[3] or 1)) if match else _with_month_in_words(text)
    with suppress(ValueError):
        return date(*parts) if parts else None
    return None


def without_time(cell: Any, date_format: str | None = None) -> date | str:
    """A cell as `parse_dates` takes it. A column then has few distinct ones."""
    if isinstance(cell, date):
        return date(cell.year, cell.month, cell.day)
    text = str(cell).strip()[:MAX_CHARACTERS]
    return text if date_format and re.search("%[HI]", date_format) else _TIME.sub("", text)


def _parse(text: str, form: str) -> date | None:
    if form in _DIGITS and not re.fullmatch(_DIGITS[form], text):
        return None
    if form == SERIAL:
        return date(1899, 12, 30) + timedelta(int(text))
    if form == UNIX:
        return datetime.fromtimestamp(int(text[:-3] if len(text) > 10 else text), UTC).date()
    with suppress(ValueError, re.error):
        day = datetime.strptime(text, form).date()
        # 31/01/24 is not in 2031 while that is far ahead.
        return None if form in _YEAR_FIRST and day.year > date.today().year + 1 else day
    return None


def _undated(texts: Iterable[str], forms: Iterable[str]) -> set[str]:
    """The texts that are a date in none of the forms."""
    left = set(texts)
    for form in forms:
        left = {text for text in left if not text[:1].isdigit() or _parse(text, form) is None}
    return left


class UnclearDates(ValueError):
    """A column holds dates, but which ones cannot be told."""


def _one_reading(texts: list[str], forms: Iterable[str], column: str) -> tuple[str, dict[str, date]]:
    readings, furthest = {}, 0
    for form in forms:
        reading: dict[str, date] = {}
        for text in texts:
            if (day := _parse(text, form)) is None:
                furthest = max(furthest, len(reading))
                break
            reading[text] = day
        else:
            readings[form] = reading
    if not readings:
        raise UnclearDates(f"In {column!r}, {texts[furthest]!r:.40} is not a date like the others. Give `date_format`.")
    (form, reading), *others = readings.items()
    for other_form, other in others:
        if differing := [text for text in texts if reading[text] != other[text]]:
            raise UnclearDates(
                f"In {column!r}, {differing[0]!r} can be read two ways. Give `date_format` '{form}' or '{other_form}'."
            )
    return form, reading


def _is_half_converted(stored: Iterable[date], written: Iterable[date], form: str) -> bool:
    """A spreadsheet that expects the other order swaps day and month where it can, and leaves the rest as text."""
    stored, written = list(stored), list(written)
    could_be_swapped = all(day.day <= 12 for day in stored) and any(day.day != day.month for day in stored)
    return form in _NUMERIC and could_be_swapped and bool(written) and all(day.day > 12 for day in written)


def parse_dates(counts: Mapping[Any, int], column: str, date_format: str | None) -> dict[Any, date]:
    """The date of each cell, as `without_time` gives it. `counts` says how many rows have each.

    Cells that are no date in any format, such as "n/a", are left out, unless they are most of the column.
    """
    counts = Counter({cell: count for cell, count in counts.items() if not is_blank(cell)})
    stored = {cell: cell for cell in counts if isinstance(cell, date)}
    texts = [cell for cell in counts if cell not in stored]
    given = {text for text in texts if date_format and _parse(text, date_format)}
    evident = {text: day for text in texts if text not in given and (day := evident_date(text))}
    texts = [text for text in texts if text not in evident]
    undated = _undated(set(texts) - given, FORMATS)
    if 2 * sum(counts[text] for text in undated) > counts.total():
        odd = next(text for text in texts if text in undated)
        raise ValueError(f"In {column!r}, {odd!r:.40} is not a date, nor are most others. Give `date_format`.")
    texts = [text for text in texts if text not in undated]
    form, written = _one_reading(texts, [date_format] if date_format else FORMATS, column)
    if _is_half_converted(stored, written.values(), form):
        if not date_format:
            raise UnclearDates(
                f"In {column!r}, a spreadsheet made dates of some cells and left others, such as {texts[0]!r}, as "
                f"text. It has likely swapped their days and months. Give `date_format` '{form}' to swap them back."
            )
        stored = {day: date(day.year, day.day, day.month) for day in stored}
    return stored | evident | written
