"""Reading a column of ratings."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from ..tables.cells import matching_columns
from ..tables.writing import cell_text
from .records import RatingScale

RATING_NAMES = ("rating", "stars", "star_rating", "overall_rating", "review_rating", "overall")
_RATING = re.compile(r"(-?\d{1,9}(?:[.,]\d+)?)(?: ?/ ?\d+| ?[^\d/.,-].*| - .*)?|([\u2605\u2b50]+)\u2606*")


def rating_column(columns: Sequence[str]) -> str | None:
    return next((found[0] for name in RATING_NAMES if (found := matching_columns(columns, [name]))), None)


def parse_ratings(cells: Iterable[Any], column: str) -> tuple[dict[Any, float], RatingScale]:
    matches = {cell: _RATING.fullmatch(cell_text(cell).replace("\ufe0f", "").strip()) for cell in cells}
    ratings = {c: float(m[1].replace(",", ".") if m[1] else len(m[2])) for c, m in matches.items() if m}
    if not ratings:
        raise ValueError(f"{column!r} holds no ratings. They have to be numbers, such as 4, 4/5 or '4 stars'.")
    highest = max(ratings.values())
    return ratings, RatingScale(min(1, *ratings.values()), 5 if highest <= 5 else max(10, highest))
