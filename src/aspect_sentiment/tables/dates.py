"""Reading a column of dates without guessing."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

from .cells import column_key, is_blank

_NUMERIC = [
    f"{order}{year}".replace("/", mark) for mark in "/.-" for year in ("%Y", "%y") for order in ("%d/%m/", "%m/%d/")
]
_NAMED = [
    form.replace("%b", month) for month in ("%b", "%B") for form in ("%d %b %Y", "%b %d, %Y", "%d-%b-%Y", "%d-%b-%y")
]
_YEAR_FIRST = ("%y-%m-%d", "%y/%m/%d")
SERIAL, UNIX = "serial", "unix"  # a spreadsheet's count of days, and seconds or milliseconds since 1970
# Without separators, only the number of digits tells the forms apart.
_DIGITS = {"%Y%m%d": r"(19|20)\d{6}", "%Y%m": r"(19|20)\d{4}", SERIAL: r"[2-6]\d{4}", UNIX: r"1\d{9}(\d{3})?"}
FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m", *_DIGITS, *_NUMERIC, *_YEAR_FIRST, *_NAMED, "%b %Y", "%B %Y")
_TIME = re.compile(r"(?:T|,? +)\d{1,2}[:.]\d\d.*|(?<=^\d{5})[.,]\d+$|(?<=\d{6})\.\d+$")
_DATE_NAMES = ("date", "review_date", "created_at", "timestamp", "time", "month", "day")
_DATE_WORDS = ("date", "datetime", "timestamp", "created", "submitted", "posted", "published")


def date_column(columns: Iterable[str]) -> str | None:
    """The column that is most plainly named like a date, such as `Date`, `reviewDate` or `tweet_created`."""
    keys = {column: column_key(re.sub(r"(?<=[a-z])(?=[A-Z])|\W", " ", column)) for column in columns}
    words = {c: parts for c, key in keys.items() if not (parts := set(key.split("_"))) & {"by", "birth", "id"}}
    named = [column for name in _DATE_NAMES for column, key in keys.items() if key == name]
    worded = [column for word in _DATE_WORDS for column, parts in words.items() if word in parts]
    return next(iter([column for column in named if column in worded] + worded + named), None)


def _parse(text: str, form: str) -> date | None:
    if form in _DIGITS and not re.fullmatch(_DIGITS[form], text):
        return None
    if form == SERIAL:
        return date(1899, 12, 30) + timedelta(int(text))
    if form == UNIX:
        return datetime.fromtimestamp(int(text[:10]), UTC).date()
    with suppress(ValueError, re.error):
        day = datetime.strptime(text, form).date()
        # 31/01/24 is not in 2031 while that is far ahead.
        return None if form in _YEAR_FIRST and day.year > date.today().year + 1 else day
    return None


def _undated(texts: Iterable[str], forms: Iterable[str]) -> set[str]:
    """The texts that are a date in none of the forms."""
    left = set(texts)
    for form in forms:
        left = {text for text in left if _parse(text, form) is None}
    return left


def _one_reading(texts: list[str], forms: Iterable[str], column: str) -> dict[str, date]:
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
        raise ValueError(f"In {column!r}, {texts[furthest]!r:.40} is not a date like the others. Give --date-format.")
    (form, reading), *others = readings.items()
    for other_form, other in others:
        if differing := [text for text in texts if reading[text] != other[text]]:
            raise ValueError(
                f"In {column!r}, {differing[0]!r} can be read two ways. Give --date-format '{form}' or '{other_form}'."
            )
    return reading


def parse_dates(values: Collection[Any], column: str, date_format: str | None) -> dict[Any, date]:
    """Each value's date. One format has to fit them all, and no other may fit with another meaning.

    Values that are no date in any format, such as "n/a", are left out, unless they are most of the column.
    """
    dates = {value: date(value.year, value.month, value.day) for value in values if isinstance(value, date)}
    keeps_time = bool(re.search("%[HI]", date_format or ""))
    texts = {value: str(value).strip() for value in values if value not in dates and not is_blank(value)}
    texts = {value: text if keeps_time else _TIME.sub("", text) for value, text in texts.items()}
    forms = [date_format] if date_format else FORMATS
    undated = _undated(texts.values(), [*forms, *FORMATS])
    odd = [texts[value] for value in values if texts.get(value) in undated]
    if 2 * len(odd) > sum(value in dates or value in texts for value in values):
        raise ValueError(f"In {column!r}, {odd[0]!r:.40} is not a date, nor are most others. Give --date-format.")
    reading = _one_reading([text for text in dict.fromkeys(texts.values()) if text not in undated], forms, column)
    return dates | {value: reading[text] for value, text in texts.items() if text in reading}
