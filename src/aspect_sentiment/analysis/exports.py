"""Reading an export as the analysis's earlier ones were read, so that its columns mean the same."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..corpora.prediction_columns import saved_columns
from ..reviews.options import NO_COLUMN, ReadingOptions
from ..reviews.records import Review
from ..reviews.table import ReviewTable, preview, read_reviews
from ..store.reviews import Layout, digest_of
from ..tables.cells import column_key, listed, matching_columns

REMEMBERED = ("date_format", "rating_scale", "question")  # what holds for later exports too


@dataclass
class Incoming:
    """An export that has been checked whole. Its reviews come with the analysis's own column names and scale."""

    table: ReviewTable
    layout: Layout  # the analysis's, once this export is in it
    names: dict[str, str]
    digest: bytes = b""

    @property
    def name(self) -> str:
        return Path(self.table.name).name

    @property
    def columns(self) -> list[str]:
        return list(self.names.values())

    def _rating(self, rating: float | None) -> float | None:
        own, stored = self.table.reading.rating_scale, self.layout.rating_scale
        return (
            rating
            if rating is None or not own or not stored or own.high == stored.high
            else own.convert(rating, stored)
        )

    def __iter__(self) -> Iterator[Review]:
        for review in self.table:
            texts = tuple(replace(text, column=self.names[text.column]) for text in review.texts)
            cells = {self.names.get(column, column): cell for column, cell in review.cells.items()}
            yield replace(review, texts=texts, cells=cells, rating=self._rating(review.rating))


def _as_before(source: Any, options: ReadingOptions, layout: Layout) -> ReadingOptions:
    """The options, with the columns of the earlier exports where none are named."""
    options = replace(
        options, **{name: value for name, value in layout.given.items() if getattr(options, name) is None}
    )
    if not layout.text_columns:
        return options
    columns, _ = preview(source, replace(options, text_column=options.text_column or layout.text_columns))
    is_only_texts = len(columns) == 1 == len(layout.text_columns)
    if is_only_texts:
        options = replace(options, text_column=options.text_column or columns)
    earlier = {"text_column": layout.text_columns, "key_column": layout.key_column}
    if not is_only_texts:
        earlier |= {"rating_column": layout.rating_column, "date_column": layout.date_column}
    for setting, value in earlier.items():
        if getattr(options, setting) is not None or not value:
            continue
        names = [value] if isinstance(value, str) else value
        if missing := [name for name in names if not matching_columns(columns, [name])]:
            source_name = source if isinstance(source, str | Path) else "The input"
            none = ', or "" if it has none' if setting in ("rating_column", "date_column") else ""
            raise ValueError(
                f"{source_name} lacks the column {listed(missing)} that the earlier exports had. It has "
                f"{listed(columns)}. Name the one that takes its place with `{setting}`{none}."
            )
        options = replace(options, **{setting: value})  # type: ignore[arg-type]
    return options


def _stored_names(table: ReviewTable, layout: Layout) -> dict[str, str]:
    """Each column's name in the analysis: that of the earlier one with its job, or else with its name."""
    reading, known = table.reading, {column_key(column): column for column in layout.columns}
    names = {c: c if c in layout.columns else known.get(column_key(c), c) for c in table.types}
    new = [column for column in table.text_columns if names[column] not in layout.text_columns]
    gone = [column for column in layout.text_columns if column not in map(names.get, table.text_columns)]
    jobs = list(zip(new, gone, strict=True)) if len(new) == len(gone) else []
    for job in ("key_column", "rating_column", "date_column"):
        if getattr(reading, job) and getattr(layout, job):
            jobs.append((getattr(reading, job), getattr(layout, job)))
    names |= {own: stored for own, stored in jobs if stored not in names.values()}
    return names


def _check_scale(table: ReviewTable, layout: Layout) -> None:
    """A few ratings may not show their scale, so one that differs is converted only if the user has named it."""
    own, stored = table.reading.rating_scale, layout.rating_scale
    if own and stored and (own.high, own.is_turned) != (stored.high, stored.is_turned):
        raise ValueError(
            f"The ratings of {table.name} seem to run from {own}, and the earlier ones from {stored}. "
            "Say which scale it has with `rating_scale`, such as 1-5."
        )
    for words, step in table.rating_words.items():
        if (earlier := layout.rating_words.get(words, step)) != step:
            raise ValueError(
                f"In {table.name} the rating {words!r:.40} seems to be {step:g}, and in the earlier exports it was "
                f"{earlier:g}. Give all the steps from worst to best as `rating_scale`, such as 'poor,fair,good'."
            )


def _layout_with(table: ReviewTable, names: dict[str, str], options: ReadingOptions, layout: Layout) -> Layout:
    reading = table.reading

    def column(stored: str | None, own: str | None) -> str | None:
        return stored or (own and names[own])

    if reading.key_column and layout.key_column not in (None, names[reading.key_column]):
        raise ValueError(f"`key_column`: the stored reviews are known by {layout.key_column!r}, and have to stay so.")
    given = {name: value for name in REMEMBERED if (value := getattr(options, name)) is not None}
    for name in ("rating_column", "date_column"):
        if getattr(options, name) == NO_COLUMN and not getattr(layout, name):
            given[name] = NO_COLUMN
    return Layout(
        columns=list(dict.fromkeys([*layout.columns, *names.values()])),
        text_columns=list(dict.fromkeys([*layout.text_columns, *(names[own] for own in table.text_columns)])),
        key_column=column(layout.key_column, reading.key_column),
        rating_column=column(layout.rating_column, reading.rating_column),
        rating_scale=layout.rating_scale or reading.rating_scale,
        date_column=column(layout.date_column, reading.date_column),
        given=given,
        rating_words=table.rating_words | layout.rating_words,
    )


def _digest(incoming: Incoming) -> bytes:
    """A hash of all that was read. On the way, each key is checked to stand for one review."""
    whole, keys, name = hashlib.blake2b(digest_size=16), dict[str, tuple[int, bytes]](), incoming.table.name
    for review in incoming:
        texts = [(text.column, text.question) for text in review.texts]
        digest = digest_of([review.cells, texts, review.rating, review.date])
        whole.update(digest)
        if incoming.layout.key_column is None:
            continue
        if review.key is None:
            raise ValueError(f"{name}, row {review.row}: the key {incoming.layout.key_column!r} is empty.")
        first, other = keys.setdefault(review.key, (review.row, digest))
        if other != digest:
            raise ValueError(
                f"{name}: rows {first} and {review.row} differ, but both have the key {review.key!r:.60}. "
                "`key_column` has to name a column that no two reviews share."
            )
    return whole.digest()


def read_exports(sources: Sequence[Any], options: ReadingOptions, layout: Layout) -> list[Incoming]:
    """Check every source before any is added."""
    exports = []
    for source in sources:
        if layout.key_column and options.key_column == NO_COLUMN:
            raise ValueError(f"`key_column`: the stored reviews are known by {layout.key_column!r}.")
        own = _as_before(source, options, layout)
        table = read_reviews(source, own)
        if saved_columns(list(table.types), (review.cells for review in table)):
            raise ValueError(f"{table.name} holds predictions already. Analyse the file that they were made from.")
        if own.rating_scale is None:
            _check_scale(table, layout)
        names = _stored_names(table, layout)
        layout = _layout_with(table, names, own, layout)
        incoming = Incoming(table, layout, names)
        incoming.digest = _digest(incoming)
        exports.append(incoming)
    return exports
