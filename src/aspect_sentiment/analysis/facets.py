"""What a report knows of each review beside its text: its date, its rating and its groups."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from ..tables.dates import date_column, parse_dates
from ..tables.reading import is_blank, matching_columns
from ..tables.writing import cell_text
from .reviews import find_column

RATING_NAMES = ("rating", "stars", "star_rating", "overall_rating", "review_rating", "overall")
FEW_VALUES = 30
MANY_VALUES = 5000
MAX_VALUE_CHARACTERS = 80
NO_COLUMN = ""  # as a column's name: use none, and do not look for one
_NUMBER = re.compile(r"-?\d{1,9}(?:[.,]\d+)?")
_RATING = re.compile(rf"({_NUMBER.pattern})(?: ?/ ?\d+| ?[^\d/.,-].*| - .*)?|([\u2605\u2b50]+)\u2606*")


@dataclass
class FacetOptions:
    """Each column is found by its name where it is `None`."""

    by: Sequence[str] = ()
    date_column: str | None = None
    date_format: str | None = None
    rating_column: str | None = None


def rating_column(columns: Sequence[str]) -> str | None:
    return next((found[0] for name in RATING_NAMES if (found := matching_columns(columns, [name]))), None)


def _number(text: str) -> int | float:
    value = float(text.replace(",", "."))
    return int(value) if value.is_integer() else value


def _rating(cell: Any) -> int | float | None:
    """As in 4, "4,5", "4/5", "4 stars" or a row of stars."""
    match = _RATING.fullmatch(cell_text(cell).replace("\ufe0f", "").strip())
    return None if match is None else _number(match[1]) if match[1] else len(match[2])


def _ratings(cells: Sequence[Any], column: str) -> dict[str, Any]:
    ratings = list(map(_rating, cells))
    if not (known := [rating for rating in ratings if rating is not None]):
        raise ValueError(f"{column!r} holds no ratings. They have to be numbers, such as 4, 4/5 or '4 stars'.")
    return {"ratings": ratings, "ratingName": column, "ratingUnit": "stars" if max(known) <= 5 else "points"}


def _days(cells: Sequence[Any], column: str, date_format: str | None) -> dict[str, Any]:
    cells = [cell if isinstance(cell, date) else cell_text(cell) for cell in cells]
    dates = parse_dates([cell for cell in cells if not is_blank(cell)], column, date_format)
    if not dates:
        raise ValueError(f"{column!r} holds no dates.")
    days = {cell: (day - date(1970, 1, 1)).days for cell, day in dates.items()}
    return {"days": [days.get(cell) or None for cell in cells]}  # day 0 is what exports write for a missing date


def _groups(cells: Sequence[Any], column: str) -> dict[str, Any]:
    """A column's values, by size if they are numbers and else the commonest first, and each review's index."""
    texts = [cell_text(cell).strip() for cell in cells]
    is_numeric = all(_NUMBER.fullmatch(text) for text in set(texts) if text)
    keys = [re.sub(r"[.,]0+$", "", text) if is_numeric else text.casefold() for text in texts]
    counts, spelling = Counter(keys), dict(zip(reversed(keys), reversed(keys if is_numeric else texts), strict=True))
    order = sorted(counts, key=lambda key: (not key, _number(key) if is_numeric and key else -counts[key]))
    index = {key: position for position, key in enumerate(order)}
    values = [spelling[key][:MAX_VALUE_CHARACTERS] or "(empty)" for key in order]
    return {"name": column, "values": values, "reviews": [index[key] for key in keys], "isNumeric": is_numeric}


def read_facets(cells: Mapping[str, Sequence[Any]], options: FacetOptions, source: object) -> dict[str, Any]:
    """The figures of these columns. A fault is an error in a column that was asked for, and a note in any other."""
    columns, facets, notes = list(cells), dict[str, Any](days=None, ratings=None), []

    def chosen(name: str | None, flag: str, found: str | None) -> str | None:
        return found if name is None else None if name == NO_COLUMN else find_column(columns, name, flag, source)

    if dated := chosen(options.date_column, "--date-column", date_column(columns)):
        try:
            facets |= _days(cells[dated], dated, options.date_format)
        except ValueError as error:
            if options.date_column or options.date_format:
                raise
            notes.append(f"There is no trend. {error}")
    if rated := chosen(options.rating_column, "--rating-column", rating_column(columns)):
        try:
            facets |= _ratings(cells[rated], rated)
        except ValueError as error:
            if options.rating_column:
                raise
            notes.append(f"There is no ranking. {error}")
    groups = [
        _groups(cells[column], column) for column in (find_column(columns, n, "--by", source) for n in options.by)
    ]
    if not groups:
        left_out = []
        for column in (column for column in columns if column != dated):
            found, count = _groups(cells[column], column), len(cells[column])
            if len(found["values"]) >= min(max(FEW_VALUES + 1, count // 3), MANY_VALUES, count):
                left_out.append(column)
            elif len(found["values"]) > 1:
                groups.append(found)
        groups.sort(key=lambda found: found["isNumeric"])
        if left_out:
            notes.append(f"Not offered as groups, as their values hardly repeat: {', '.join(left_out)}. See --by.")
    return facets | {"columns": groups, "notes": notes}
