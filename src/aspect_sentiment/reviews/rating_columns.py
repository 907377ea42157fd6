"""Which column holds each writer's own rating."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple

from ..tables.cells import Row, is_blank, listed
from .contents import Tally
from .marks import MAX_CHARACTERS, StatedScale, read_mark
from .names import A_PART_RATED, SURE_RATINGS, names_what_is_rated, rating_rank
from .ratings import MISSING_CODES, Ratings, read_ratings

LEAST_REPEATS = 10  # rows that give a venue the rating of an earlier row, from which that is no chance


class Rated(NamedTuple):
    tally: Tally
    ratings: Ratings

    def words(self) -> dict[str, float]:
        """The rating of each cell that has words and no number."""
        values = self.ratings.values.items()
        return {mark.words: value for cell, value in values if (mark := read_mark(cell)) and mark.value is None}

    def left_out(self) -> list[str]:
        odd = {cell: count for cell, count in self.tally.counts.most_common() if cell not in self.ratings.values}
        if not odd:
            return []
        return [f"the rating in {sum(odd.values()):,} of the rows, such as {listed(list(odd)[:3])}"]


def _cell_key(cell: Any) -> str:
    return str(cell).strip()[:MAX_CHARACTERS]


def _rank(column: str, labels: Mapping[str, str]) -> int | None:
    ranks = [rating_rank(name) for name in (column, labels.get(column)) if name]
    return min((rank for rank in ranks if rank is not None), default=None)


def rating_tallies(columns: Sequence[str], labels: Mapping[str, str], is_named: bool) -> list[Tally]:
    return [Tally(column, _cell_key) for column in columns if is_named or _rank(column, labels) is not None]


def read_rating_column(tally: Tally, labels: Mapping[str, str], given: StatedScale | None) -> Rated:
    counts = tally.counts
    ratings = read_ratings(counts, f"{tally.column} {labels.get(tally.column, '')}", given)
    marks = {cell: read_mark(cell) for cell in counts if cell not in ratings.values}
    unknown = [cell for cell, mark in marks.items() if mark and mark.value is None]
    known = sum(counts[cell] for cell in ratings.values)
    # Words that fill a step of their own cannot be left out without bending the rest.
    is_a_step = any(counts[cell] > max(2, known / 10) for cell in unknown)
    if not known or is_a_step or sum(counts[cell] for cell in unknown) > known:
        example = max(unknown or counts, key=counts.__getitem__, default=None)
        if example is None:
            raise ValueError(f"{tally.column!r} is empty.")
        raise ValueError(
            f"{tally.column!r} holds no ratings on a known scale, but values such as {example!r:.40}. "
            "Give its steps from worst to best as `rating_scale`, such as 1-5 or 'poor,fair,good'."
        )
    return Rated(tally, ratings)


def _is_plausible(rated: Rated) -> bool:
    """A `score` may also count votes, or be a model's."""
    values, counts, scale = rated.ratings.values, rated.tally.counts, rated.ratings.scale
    numbers = [cell for cell in counts if (mark := read_mark(cell)) and mark.value not in (None, *MISSING_CODES)]
    if scale.high <= 1 or scale.high > 100 or 5 * sum(counts[c] for c in numbers if c not in values) > counts.total():
        return False
    return scale.high <= 10 or median(values[cell] for cell in counts.elements() if cell in values) > scale.high / 4


def _is_the_venues(tally: Tally, rows: Sequence[Row]) -> bool:
    """Whether each hotel, product or the like has one rating in all of its rows.

    Rows with a single rating show nothing, as they may be the start of a file that is sorted by it.
    """
    for column in filter(names_what_is_rated, rows[0]):
        pairs = [
            (str(row[column]), key) for row in rows if not is_blank(row.get(column)) and (key := tally.key_in(row))
        ]
        venues, varies = len(dict(pairs)), len({key for _, key in pairs}) > 1
        if varies and len(set(pairs)) == venues <= len(pairs) - LEAST_REPEATS:
            return True
    return False


def find_rating_column(
    tallies: Sequence[Tally], labels: Mapping[str, str], given: StatedScale | None, sample: Callable[[], Iterable[Row]]
) -> Rated | None:
    """The likeliest by name. But a venue's own rating never varies, or is an average. `sample` reads some rows."""
    found: list[tuple[tuple[bool, int, bool], Rated]] = []
    faults = []
    ranks = {tally.column: _rank(tally.column, labels) or 0 for tally in tallies if tally.counts}
    several_parts = list(ranks.values()).count(A_PART_RATED) > 1
    for tally in tallies:
        if (rank := ranks.get(tally.column)) is None or (rank == A_PART_RATED and several_parts):
            continue
        try:
            rated = read_rating_column(tally, labels, given)
        except ValueError as fault:
            faults += [fault] if rank <= SURE_RATINGS else []
            continue
        values = set(rated.ratings.values.values())
        is_constant = len(values) == 1 < tally.counts.total()
        is_average = any(value % 0.5 for value in values)
        if not (is_constant and is_average) and (rank < SURE_RATINGS or _is_plausible(rated)):
            found.append(((is_constant, rank + 2 * is_average, is_average), rated))
    if not found and faults:
        raise faults[0]
    ranked = [rated for _, rated in sorted(found, key=lambda each: each[0])]
    if len(ranked) > 1:
        rows = list(sample())
        ranked.sort(key=lambda rated: _is_the_venues(rated.tally, rows))
    return next(iter(ranked), None)
