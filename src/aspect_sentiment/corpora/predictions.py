"""The one reader of the files that `predict` writes, for the report and for training.

People correct such a file in a spreadsheet. What they see and type, the words, outranks the offsets and the scores.
"""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from ..hub.ownership import RECORD, foreign_files, read_record
from ..processing.terms import TermFinder
from ..processing.text_requests import is_missing
from ..processing.topic_requests import name_key
from ..processing.words import Span, plain
from ..tables.cells import TEXT_NAMES, Row, is_blank, matching_columns
from ..tables.escapes import ROW
from .offsets import locate, stands_at
from .opinions import nearest_pair
from .prediction_columns import COLUMN, NESTED, saved_columns
from .records import Problems, whole_number
from .retyped_names import Names, is_another_word, singular_words

logger = logging.getLogger(__name__)

RETYPED_TEXT = 0.85  # difflib's ratio, from which two texts under one `row` are one that was corrected
REWRITTEN_TEXT, TELLING_CELLS = 0.5, 3  # less will do where so many other cells agree
SAMPLED_RESULTS = 200
COMPARED_CHARACTERS = 500
COMPARED_REVIEWS = 12  # of those that share a `row`, as they do in joined files
_INPUT_LABELS = ("aspect", "aspects", "opinions")
_WHAT_A_ROW_SAYS = (COLUMN, "aspect", "start", "opinion", "opinion_start", "label", "topic")


class SavedResult(NamedTuple):
    """A result as it stands after any corrections. A topic may have no span to show it."""

    column: str
    term: str | None
    aspect: Span | None
    opinion: Span | None
    label: str
    score: float | None
    topic: str | None
    request: bool | None
    parent: str | None = None


@dataclass
class SavedReview:
    """`place` is that of its first row. `is_guessed` if an aspect without offsets occurs more than once."""

    place: int
    cells: Row
    entries: list[tuple[int, Row, Row]] = field(default_factory=list)  # each result's place, its row's cells, and ours
    results: list[SavedResult] = field(default_factory=list)
    is_guessed: bool = False


@dataclass
class Saved:
    reviews: list[SavedReview]
    fields: set[str]  # those of a result that the file has
    warnings: list[str]


def _words(cell: Any) -> str | None:
    return None if is_missing(cell) or is_blank(cell) else str(cell)


def _text(cells: Row, column: str) -> str:
    return "" if is_missing(cells.get(column)) else str(cells[column])


def _number(cell: Any) -> Any:
    """A spreadsheet may have saved a decimal comma."""
    return cell.replace(",", ".") if isinstance(cell, str) else cell


def _score(cell: Any) -> float | None:
    """Nothing depends on a score, so one that cannot be read is as good as none."""
    try:
        score = float(_number(cell))
    except (TypeError, ValueError):
        return None
    return score if 0 <= score <= 1 else None


def _offsets(ours: Row, prefix: str) -> Span | None:
    names = f"{prefix}start", f"{prefix}end"
    if any(_words(ours.get(name)) is None for name in names):
        return None
    start, end = (whole_number(_number(ours[name]), name) for name in names)
    return start, end


def _mentions(text: str, kind: str, words: str | None, offsets: Span | None) -> list[Span]:
    """Where `words` may be: at their offsets if they stand there, or else at the nearest mention, or else at any."""
    if words is None:
        return []
    if offsets and stands_at(text, place := locate(text, offsets, words), words):
        return [place]
    mentions = TermFinder(text).mentions(words)
    if not mentions:
        raise ValueError(f"the {kind} {words!r:.60} is not in the text")
    return [min(mentions, key=lambda span: abs(span[0] - offsets[0]))] if offsets else mentions


def _is_edited(path: Path, results: Iterable[Row]) -> bool:
    """Whether a file is known to have changed since `predict` wrote it, which gives each label and topic a score."""
    scores = {"label": "score", "topic": "topic_score"}
    if any(_words(ours.get(name)) and not _words(ours.get(scores[name])) for ours in results for name in scores):
        return True
    was_written_here = any(name == path.name for name, _ in read_record(path.parent / RECORD))
    return was_written_here and bool(foreign_files(path.parent, [path.name]))


class _Reader:
    def __init__(self, reviews: Sequence[SavedReview], text_columns: Sequence[str], path: Path) -> None:
        entries = [ours for review in reviews for _, _, ours in review.entries]
        self.reviews, self.text_columns = reviews, text_columns
        labels, topics = (filter(None, [_words(ours.get(name)) for ours in entries]) for name in ("label", "topic"))
        self.names = Names(labels, topics, self._is_meant, _is_edited(path, entries))

    def _words_of(self, reviews: Iterable[SavedReview]) -> set[str]:
        return singular_words(_text(review.cells, column) for review in reviews for column in self.text_columns)

    @cached_property
    def _all_words(self) -> set[str]:
        return self._words_of(self.reviews)

    def _is_meant(self, topic: str, twin: str) -> bool:
        def has_topic(review: SavedReview) -> bool:
            return any(name_key(_words(ours.get("topic")) or "") == topic for _, _, ours in review.entries)

        return is_another_word(topic, twin, self._words_of(filter(has_topic, self.reviews)), self._all_words)

    def _column(self, ours: Row) -> str:
        column = _words(ours.get(COLUMN))
        if column is None and len(self.text_columns) > 1:
            raise ValueError("it names no column of texts. Fill that in, or name only one with `text_column`")
        if column is not None and column not in self.text_columns:
            raise ValueError(f"it is about {column!r}. Pass `text_column` for each column that was analysed")
        return column or self.text_columns[0]

    def _result(self, review: SavedReview, ours: Row) -> SavedResult | None:
        """`None` for the row of a text without results, and of an aspect that was asked for and is not mentioned."""
        term, words, label, topic = (_words(ours.get(name)) for name in ("aspect", "opinion", "label", "topic"))
        at, opinion_at = _offsets(ours, ""), _offsets(ours, "opinion_")
        if label is None:
            if at or opinion_at or words or topic:
                raise ValueError("it has no label. Type one, or delete the row")
            return None
        column = self._column(ours)
        text = _text(review.cells, column)
        if term is None and at and not opinion_at:
            term = _words(text[slice(*at)])
        if words is None and opinion_at and "opinion" not in ours:
            words = _words(text[slice(*opinion_at)])
        if not (term or words or "topic" in ours or "opinion" in ours):
            raise ValueError("it has a label but no aspect")
        aspects, opinions = _mentions(text, "aspect", term, at), _mentions(text, "opinion", words, opinion_at)
        if len(aspects) > 1 and not opinions:
            taken = {result.aspect for result in review.results if result.column == column}
            aspects = [span for span in aspects if span not in taken] or aspects
            review.is_guessed |= len(aspects) > 1
        request = _words(ours.get("request"))
        return SavedResult(
            column,
            term,
            *nearest_pair(aspects, opinions),
            self.names.label(label),
            _score(ours.get("score")),
            topic and self.names.topic(topic),
            None if request is None else request.strip().lower() in ("true", "1", "yes"),
            _words(ours.get("parent")),
        )

    def _read_with(self, review: SavedReview, cells: Row, source: Problems) -> list[str]:
        """Fill in the review's results, given its `cells`. Returns what is wrong with its rows."""
        review.cells, review.results, review.is_guessed = cells, [], False
        problems = Problems(source.source, source.unit)
        # Rows with offsets go first, so that a row without takes a mention that is still free.
        for place, _, ours in sorted(review.entries, key=lambda entry: _words(entry[2].get("start")) is None):
            with problems.at(place):
                if result := self._result(review, ours):
                    review.results.append(result)
        return problems.messages

    def read(self, review: SavedReview, problems: Problems) -> None:
        """Where a text was corrected in some of its rows only, the version that holds all the words is taken."""
        versions = [review.cells]
        for _, cells, _ in review.entries:
            if cells not in versions:
                versions.append(cells)
        if all(self._read_with(review, cells, problems) for cells in versions):
            problems.messages += self._read_with(review, versions[0], problems)
        order = {column: position for position, column in enumerate(self.text_columns)}
        review.results.sort(key=lambda each: (order[each.column], sorted(filter(None, (each.aspect, each.opinion)))))


def _is_retyped(one: Row, other: Row, text_columns: Sequence[str]) -> bool:
    """Whether two rows differ only by a small change to their texts."""
    rest = {column: cell for column, cell in one.items() if column not in text_columns}
    if any(cell != other.get(column) for column, cell in rest.items()):
        return False
    least = RETYPED_TEXT if sum(not is_blank(cell) for cell in rest.values()) < TELLING_CELLS else REWRITTEN_TEXT
    pairs = ([plain(_text(cells, c))[:COMPARED_CHARACTERS] for cells in (one, other)] for c in text_columns)
    return all(SequenceMatcher(None, a, b, autojunk=False).ratio() >= least for a, b in pairs)


def _identity(row: Row, names: Mapping[str, str], text_columns: Sequence[str]) -> tuple[str, ...]:
    """Without `row`, the input's other cells count too. They stand before ours, and a person's remarks after."""
    inputs = () if ROW in names else takewhile(lambda column: column != names["aspect"], row)
    return tuple(_text(row, column) for column in (*text_columns, *inputs) if column not in names.values())


def _row_number(row: Row, names: Mapping[str, str]) -> str:
    return _text(row, names[ROW]).strip().removesuffix(".0") if ROW in names else ""


def _flat_reviews(
    rows: Sequence[tuple[int, Row]], names: Mapping[str, str], text_columns: Sequence[str]
) -> list[SavedReview]:
    """A table may have been sorted, or joined to another. So a review is the rows, wherever they are, that share their
    `row` and their `_identity`. A result that it has already belongs to a second review like it.
    """
    added = set(names.values())
    by_number: dict[str, dict[tuple[str, ...], Row]] = {}  # the cells of the reviews that have each `row`
    # A row that was added by hand may have none. It takes that of its text above, or else below.
    numbers = {_identity(row, names, text_columns): n for _, row in reversed(rows) if (n := _row_number(row, names))}
    reviews: dict[tuple[Any, ...], SavedReview] = {}
    repeats: Counter[tuple[Any, ...]] = Counter()
    for place, row in rows:
        cells = {column: cell for column, cell in row.items() if column not in added}
        ours = {field: row.get(name) for field, name in names.items()}
        identity = _identity(row, names, text_columns)
        number = numbers[identity] = _row_number(row, names) or numbers.get(identity, "")
        known = by_number.setdefault(number, {})
        if number and identity not in known:
            latest = islice(reversed(known.items()), COMPARED_REVIEWS)
            identity = next((key for key, other in latest if _is_retyped(cells, other, text_columns)), identity)
        first = known.setdefault(identity, cells)
        said = (number, identity, *(name_key(_words(ours.get(name)) or "") for name in _WHAT_A_ROW_SAYS))
        repeats[said] += 1
        cells = first if cells == first else cells
        review = reviews.setdefault((number, identity, repeats[said]), SavedReview(place, cells))
        review.entries.append((place, cells, ours))
    return list(reviews.values())


def _nested_reviews(rows: Iterable[tuple[int, Row]], name: str, problems: Problems) -> Iterator[SavedReview]:
    for place, row in rows:
        cells, listed = {column: cell for column, cell in row.items() if column != name}, row.get(name)
        with problems.at(place):
            if not isinstance(listed, list) or not all(isinstance(each, Mapping) for each in listed):
                raise ValueError(f"its {name!r} is not a list of results")
            yield SavedReview(place, cells, [(place, cells, dict(each)) for each in listed])


def read_saved(
    rows: Sequence[tuple[int, Row]], names: Mapping[str, str], text_columns: Sequence[str], problems: Problems
) -> Saved:
    """The reviews of numbered rows whose `saved_columns` are `names`. One error names every row that is at fault."""
    if NESTED in names:
        reviews = list(_nested_reviews(rows, names[NESTED], problems))
        fields = {name for review in reviews for _, _, ours in review.entries for name in ours}
    else:
        reviews, fields = _flat_reviews(rows, names, text_columns), set(names)
    reader = _Reader(reviews, text_columns, Path(str(problems.source)))
    for review in reviews:
        reader.read(review, problems)
    problems.raise_any()
    return Saved(reviews, fields, reader.names.warnings())


def _labelled_rows(review: SavedReview, column: str) -> Iterator[tuple[int, Row]]:
    """In this package's own columns. A result with neither words nor a topic marks nothing."""
    text = _text(review.cells, column)
    exhaustive = next(map(review.cells.get, matching_columns(review.cells, ["exhaustive"])), None)
    common = {"text": text, "exhaustive": False if review.is_guessed else exhaustive}
    marks = [each for each in review.results if each.column == column and (each.aspect or each.opinion or each.topic)]
    if not marks:
        yield review.place, common | {"aspect": None, "label": None}
    for each in marks:
        spans = (*(each.aspect or (None, None)), *(each.opinion or (None, None)))
        offsets = dict(zip(("start", "end", "opinion_start", "opinion_end"), spans, strict=True))
        yield review.place, common | offsets | {"label": each.label, "topic": each.topic}


def _entries(rows: Iterable[tuple[int, Row]], names: Mapping[str, str]) -> Iterator[tuple[Row, Mapping[str, Any]]]:
    """Each result, unchecked, after its row."""
    for _, row in rows:
        if NESTED not in names:
            yield row, {field: row.get(name) for field, name in names.items()}
        elif isinstance(listed := row.get(names[NESTED]), list):
            yield from ((row, each) for each in listed if isinstance(each, Mapping))


def analysed_columns(rows: Sequence[tuple[int, Row]], names: Mapping[str, str], source: object) -> list[str]:
    """The columns of texts that the results name, or else the one that holds most of their words."""
    columns = list(dict.fromkeys(column for _, row in rows for column in row if column not in names.values()))
    named = {_words(ours.get(COLUMN)) for _, ours in _entries(rows, names)}
    if found := [column for column in columns if column in named]:
        return found
    quotes = ((row, _words(ours.get("opinion")) or _words(ours.get("aspect"))) for row, ours in _entries(rows, names))
    sample = list(islice(((row, words.casefold()) for row, words in quotes if words), SAMPLED_RESULTS))

    def fit(column: str) -> tuple[int, bool, bool]:
        held = sum(words in _text(row, column).casefold() for row, words in sample)
        return held, bool(matching_columns([column], ["text"])), bool(matching_columns([column], TEXT_NAMES))

    best = max(columns, key=fit, default=None)
    if best is None or not any(fit(best)):
        raise ValueError(f"{source} holds predictions, but not the column of texts that they were made from.")
    return [best]


def result_rows(rows: Sequence[tuple[int, Row]], problems: Problems) -> list[tuple[int, Row]]:
    """Saved predictions as labelled rows. Rows from elsewhere stay as they are, also where they share the file."""
    columns = list(dict.fromkeys(column for _, row in rows for column in row))
    names = saved_columns(columns, (row for _, row in rows))
    if not names.keys() & {NESTED, ROW, "score", "topic_score"}:
        return list(rows)
    ours = [(place, row) for place, row in rows if NESTED not in names or names[NESTED] in row]
    others = [(place, row) for place, row in rows if NESTED in names and names[NESTED] not in row]
    source = problems.source
    text_columns = analysed_columns(ours, names, source)
    saved = read_saved(ours, names, text_columns, problems)
    for warning in saved.warnings:
        logger.warning("%s: %s", source, warning)
    reviews = saved.reviews
    replaced = sum(any(not is_blank(review.cells.get(name)) for name in _INPUT_LABELS) for review in reviews)
    if replaced and NESTED in names:
        logger.warning("%s: %d rows have labels of their own beside `predictions`, which win.", source, replaced)
    marks = [row for review in reviews for column in text_columns for row in _labelled_rows(review, column)]
    return sorted(marks + others, key=lambda numbered: numbered[0])
