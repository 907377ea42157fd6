"""The report as a workbook. Numbers are numbers, and users' text is text, never a formula or a link."""

import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from ..tables.escapes import encodable, fits_xlsx
from ..tables.writing import FIRST_XLSX_MONTH
from . import listings
from .contents import NONE, Flags
from .figures import Figures
from .headlines import coverage, date_range, headlines, method, overview
from .listings import TEXT, Format, Listing
from .long_sheet import copy_with_rows, xml_rows
from .periods import UNDATED, date_of
from .phrasing import clipped

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384
FIRST_DATE = date(*FIRST_XLSX_MONTH, 1)
SUMMARY_COLUMNS = 8
DATE, NUMBER = Format(str, "yyyy-mm-dd"), Format(str, "General")


def _fitted(text: str) -> str:
    """As much of a text as a cell holds."""
    text = encodable(text)
    while not fits_xlsx(text):
        text = text[: len(text) * 9 // 10] + "…"
    return text


def cell_text(text: str) -> str:
    """A text for XlsxWriter, which takes <r>…</r> for markup of its own."""
    return _fitted(f"{text} " if text.startswith("<r>") else text)


class _Book:
    def __init__(self, workbook: Workbook) -> None:
        self.workbook = workbook
        self.style = cache(lambda **properties: workbook.add_format(properties))

    def write_row(self, sheet: Any, row: int, cells: Iterable[Any], styles: Sequence[Any]) -> None:
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                sheet.write_string(row, column, cell_text(cell), styles[column])
            elif cell is not None:
                sheet.write_number(row, column, cell, styles[column])

    def style_of(self, form: Format) -> Any:
        return None if form in (TEXT, NUMBER) else self.style(num_format=form.code, align="right", indent=1)

    def write_table(self, sheet: Any, top: int, columns: Sequence[tuple[str, Format]], rows: Iterable[Any]) -> int:
        """Returns the last row written."""
        head = {"bold": True, "bottom": 1, "bg_color": "#EEF1F5", "text_wrap": True, "valign": "top"}
        heads = [
            self.style(**head, align="left" if form is TEXT else "right", indent=int(form is not TEXT))
            for _, form in columns
        ]
        sheet.set_row(top, 32 if any(len(name) > 12 for name, _ in columns) else 18)
        self.write_row(sheet, top, [name for name, _ in columns], heads)
        styles = [self.style_of(form) for _, form in columns]
        row = top
        for row, cells in enumerate(rows, top + 1):
            self.write_row(sheet, row, cells, styles)
        return row

    def add_table_sheet(
        self, name: str, columns: Sequence[tuple[str, Format]], rows: Sequence[Any], later: int = 0
    ) -> None:
        """One table from the first cell, as filters and pivot tables want it. So many rows are added `later`."""
        sheet = self.workbook.add_worksheet(name)
        for index, (heading, form) in enumerate(columns):
            width = 36 if heading in ("What", "Reason") else 24 if form is TEXT else 16
            sheet.set_column(index, index, width, self.style_of(form))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, self.write_table(sheet, 0, columns, rows) + later, len(columns) - 1)

    def add_summary(self, figures: Figures, tables: Iterable[Listing]) -> None:
        material, sheet = figures.material, self.workbook.add_worksheet("Summary")
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_column(0, 0, 50)
        sheet.set_column(1, SUMMARY_COLUMNS, 15)
        bold, wrapped = self.style(bold=True, valign="top"), self.style(text_wrap=True, valign="top")

        def paragraph(row: int, lead: str, text: str) -> int:
            sheet.set_row(row, 15 * (1 + len(text) // 110) + 3)
            sheet.merge_range(row, 1, row, SUMMARY_COLUMNS, "", wrapped)
            self.write_row(sheet, row, [lead, text], [bold, wrapped])
            return row + 1

        self.write_row(sheet, 0, [clipped(material.title, 120)], [self.style(bold=True, font_size=16)])
        row = paragraph(1, date_range(figures), overview(figures)) + 1
        for warning in material.warnings:
            row = paragraph(row, "Warning", warning)
        for headline in headlines(figures):
            row = paragraph(row, headline.lead, headline.text)
        for listing in tables:
            row = paragraph(row + 1, listing.title, listing.note)
            row = self.write_table(sheet, row, list(listing.columns.items()), listing.rows) + 1
        for index, line in enumerate([*method(figures), *coverage(figures), *material.notes]):
            row = paragraph(row + (index == 0), "" if index else "Method", line)


def _distinct_names(columns: Iterable[tuple[str, Format]]) -> list[tuple[str, Format]]:
    """A pivot table needs them, and a topic may be named like one of the user's columns."""
    seen, distinct = set(), []
    for name, form in columns:
        shown, number = name, 1
        while shown.casefold() in seen:
            number += 1
            shown = f"{name} ({number})"
        seen.add(shown.casefold())
        distinct.append((shown, form))
    return distinct


def _review_columns(figures: Figures) -> Iterator[tuple[str, Format, Sequence[Any]]]:
    material = figures.material

    def named(names: Sequence[Any], positions: Any) -> list[Any]:
        return [None if position == NONE else names[position] for position in positions.tolist()]

    yield "Review", NUMBER, material.ids
    if material.exports:
        yield "File", TEXT, named(material.exports, material.export)
    yield "Row", NUMBER, material.rows
    if figures.periods:
        dates = [None if day == UNDATED else date_of(day) for day in material.days.tolist()]
        yield "Date", DATE, [str(when) if when and when < FIRST_DATE else when for when in dates]
        yield "Period", TEXT, named(figures.by_period.names, figures.by_period.of_review)
    if material.scale:
        yield material.scale.name, NUMBER, [None if np.isnan(value) else value for value in material.ratings.tolist()]
    for category in material.categories:
        if not (material.scale and category.name == material.scale.name):
            yield category.name, TEXT, named(category.cells, category.reviews)
    for question, answers in zip(material.questions, material.answers, strict=True):
        yield question, TEXT, [_fitted(answer) or None for answer in answers]


def _review_table(figures: Figures) -> tuple[list[tuple[str, Format]], Iterator[tuple[Sequence[Any], Flags]]]:
    """A topic's columns hold 1 or 0, so that their sum is a count and their average a share."""
    material, counts = figures.material, figures.counts
    facts = list(_review_columns(figures))
    columns = [(name, form) for name, form, _ in facts]
    flagged = [(topic, kind) for kind in (None, *material.main_kinds) for topic in counts.topics]
    if len(material.ids) >= MOST_ROWS or len(columns) + len(flagged) > MOST_COLUMNS:
        raise ValueError(
            f"A workbook holds {MOST_ROWS - 1:,} reviews and {MOST_COLUMNS:,} columns. Write a page instead."
        )
    flags = np.zeros((len(material.ids), len(flagged)), dtype=bool)
    for index, (topic, kind) in enumerate(flagged):
        title = material.topics[topic].title
        columns.append((title if kind is None else f"{title}: {material.kinds[kind].lower()}", NUMBER))
        flags[counts.having(topic, kind), index] = True
    values = zip(*(cells for _, _, cells in facts), strict=True)
    own_flags = (own if is_counted else own[:0] for own, is_counted in zip(flags, material.counted, strict=True))
    return _distinct_names(columns), zip(values, own_flags, strict=True)


def write_workbook(figures: Figures, path: Path) -> None:
    summary = [*listings.rankings(figures).values(), listings.changes(figures), listings.shifts(figures)]
    summary.append(listings.periods(figures))
    sheets = (listings.topics, listings.reasons, listings.topics_by_period, listings.topics_by_group)
    (columns, reviews), count = _review_table(figures), len(figures.material.ids)
    unfinished = io.BytesIO()
    try:
        with Workbook(unfinished, {"constant_memory": True, "use_zip64": True}) as workbook:
            book = _Book(workbook)
            book.add_summary(figures, [listing for listing in summary if listing.rows])
            for make in (*sheets, listings.topics_by_question, listings.contrasts, listings.accuracy):
                if (listing := make(figures)).rows:
                    book.add_table_sheet(listing.title, list(listing.columns.items()), listing.rows)
            book.add_table_sheet("Reviews", columns, [], later=count)
    except FileCreateError as error:
        raise OSError(str(error)) from None
    rows = xml_rows(reviews, book.style_of(DATE).xf_index)
    copy_with_rows(unfinished, path, len(workbook.worksheets()), rows, count)
