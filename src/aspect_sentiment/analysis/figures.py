"""The figures of a report: predictions reduced to compact data."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..tables.dates import date_column, parse_dates, periods
from ..tables.reading import Row, is_blank
from ..tables.writing import cell_text
from .grouping import name_aspects
from .layout import Analysed, read_saved, saved_columns
from .predicting import Analyser, analyse, messages, with_progress
from .reviews import Reviews, find_column

FEW_VALUES = 30
QUOTE_CHARACTERS = 300
LABEL_ORDER = ("positive", "neutral", "negative")


@dataclass
class ReportOptions:
    by: Sequence[str] = ()
    date_column: str | None = None
    date_format: str | None = None
    groups: Mapping[str, str] = field(default_factory=dict)


def _breakdowns(rows: Iterable[Row], columns: Sequence[str], limit: int | None) -> list[dict[str, Any]]:
    """For each column with at most `limit` values: those values, and each review's index among them."""
    values: dict[str, dict[str, tuple[int, str]]] = {column: {} for column in columns}
    indices: dict[str, list[int]] = {column: [] for column in columns}
    for row in rows:
        for column, seen in list(values.items()):
            value = cell_text(row.get(column)).strip() or "(empty)"
            indices[column].append(seen.setdefault(value.casefold(), (len(seen), value[:80]))[0])
            if limit and len(seen) > limit:
                del values[column], indices[column]
    useful = [column for column, seen in values.items() if not limit or 1 < len(seen) < len(indices[column])]
    return [{"name": c, "values": [value for _, value in values[c].values()], "reviews": indices[c]} for c in useful]


def _trend(rows: Iterable[Row], column: str, date_format: str | None) -> dict[str, Any] | None:
    cells = [value if hasattr(value := row.get(column), "year") else cell_text(value) for row in rows]
    dates = parse_dates(dict.fromkeys(cell for cell in cells if not is_blank(cell)), column, date_format)
    if not dates:
        return None
    unit, names, period_of = periods(dates.values())
    index = {name: position for position, name in enumerate(names)}
    return {"name": unit, "values": names, "reviews": [index[period_of(dates[c])] if c in dates else -1 for c in cells]}


def _facets(reviews: Reviews, rows: Any, columns: list[str], options: ReportOptions) -> dict[str, Any]:
    """The breakdowns and the trend. They need no model, so a mistake in them is found before the long part."""
    dated = list(filter(None, [date_column(columns)]))
    if options.date_column:
        dated = [find_column(columns, options.date_column, "--date-column", reviews.name)]
    try:
        trend = _trend(rows(), dated[0], options.date_format) if dated else None
    except ValueError as error:
        if options.date_column or options.date_format:
            raise
        messages.print(f"The report has no trend. {error}")
        trend = None
    chosen = [find_column(columns, name, "--by", reviews.name) for name in options.by]
    others = [column for column in columns if column not in reviews.text_columns and column not in dated]
    return {"trend": trend, "breakdowns": _breakdowns(rows(), chosen or others, None if chosen else FEW_VALUES)}


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _quote(text: str, start: int, end: int) -> tuple[str, int, int]:
    """The text, or the part of a long one around the aspect, with the aspect's place as JavaScript counts."""
    margin = len(text) if len(text) <= QUOTE_CHARACTERS else QUOTE_CHARACTERS // 3
    before, after = text[max(start - margin, 0) : start], text[end : end + margin]
    before = "…" + before.split(" ", 1)[-1] if start > margin else before
    after = after.rsplit(" ", 1)[0] + "…" if end + margin < len(text) else after
    return before + text[start:end] + after, _utf16_length(before), _utf16_length(before + text[start:end])


def _mentions(reviews: Reviews, analysed: Iterable[Analysed], groups: Mapping[str, str]) -> dict[str, Any]:
    """`mentions` has `[review, aspect, label, percent, quote, start, end]` for each, with indices for the strings."""
    quotes: dict[str, int] = {}
    found: list[tuple[Any, ...]] = []
    count = 0
    for count, (row, predictions) in enumerate(analysed, 1):
        for each in predictions:
            if each["label"] is not None and each["aspect"] is not None:
                text = reviews.texts(row)[each.get("column", reviews.text_column)]
                quote, *span = _quote(text, each["start"], each["end"])
                rest = round(100 * each["score"]), quotes.setdefault(quote, len(quotes)), *span
                found.append((count - 1, each["aspect"], each["label"], *rest))
    names = name_aspects(Counter(mention[1] for mention in found), groups)
    aspects = {name: index for index, name in enumerate(sorted(set(names.values())))}
    seen = {mention[2] for mention in found}
    labels = list(LABEL_ORDER) if seen <= set(LABEL_ORDER) else sorted(seen)
    mentions = [(review, aspects[names[term]], labels.index(label), *rest) for review, term, label, *rest in found]
    return {"reviews": count, "aspects": list(aspects), "labels": labels, "quotes": list(quotes), "mentions": mentions}


def report_figures(reviews: Reviews, analyser: Analyser, options: ReportOptions) -> dict[str, Any]:
    """The figures of raw reviews, or of the predictions that a file already holds."""
    survey, added = reviews.survey(), saved_columns(reviews)
    columns = [column for column in survey.types if column not in added.values()]
    if added and any(analyser.arguments.values()):
        raise ValueError(f"{reviews.name} holds predictions already, so --aspect and --threshold cannot apply.")
    rows = (lambda: (row for row, _ in read_saved(reviews))) if added else reviews.rows
    facets = _facets(reviews, rows, columns, options)
    analysed = read_saved(reviews) if added else with_progress(analyse(reviews, analyser), survey.rows)
    return _mentions(reviews, analysed, options.groups) | facets
