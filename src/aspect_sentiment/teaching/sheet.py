"""The workbook in which a person checks a sample. `codings` reads it back."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from ..processing.topic_requests import Topics
from ..report.workbook import cell_text
from ..tables.destinations import whole_file
from .codings import CHECKED

TEXT_WIDTH, LINE_HEIGHT, MOST_HEIGHT = 80, 15, 409
ADVICE = (
    "Read each review, and put its codes right: change a topic or a label, clear a wrong one, add a missing one.",
    "Then choose yes under 'checked', also where nothing was wrong. A row without it is not used.",
    "A review with no topic is checked with its topics empty. A topic with no label is a mere mention.",
    "Work from the top, and skip no review for being hard: that would flatter the measured accuracy.",
)


def _height(text: str) -> int:
    lines = sum(math.ceil(max(len(line), 1) * 1.1 / TEXT_WIDTH) for line in text.split("\n"))
    return min(lines * LINE_HEIGHT + 4, MOST_HEIGHT)


def _write_codebook(book: Workbook, topics: Topics, labels: Sequence[str], head: Any) -> None:
    sheet = book.add_worksheet("Codebook")
    sheet.write_row(0, 0, ["topic", "parent", "meaning", "", "labels"], head)
    for row, (name, topic) in enumerate(topics.items(), 1):
        for column, words in enumerate((name, topic.parent, topic.description or ", ".join(topic.examples))):
            sheet.write_string(row, column, cell_text(words or ""))
    for row, label in enumerate(labels, 1):
        sheet.write_string(row, 4, cell_text(label))
    sheet.set_column(0, 1, 26)
    sheet.set_column(2, 2, TEXT_WIDTH)


def write_sheet(
    path: Path, rows: Sequence[Mapping[str, Any]], topics: Topics, labels: Sequence[str], overwrite: bool = False
) -> None:
    """`rows` have `review`, `text` and `checked`, and then topics and labels in pairs."""
    choices = {
        CHECKED: ["yes", "no"],
        "topic": f"=Codebook!$A$2:$A${len(topics) + 1}",
        "label": f"=Codebook!$E$2:$E${len(labels) + 1}",
    }
    widths = {"text": TEXT_WIDTH, "topic": min(max(map(len, topics)) + 4, 32)}
    with whole_file(path, overwrite=overwrite) as scratch, Workbook(scratch, {"in_memory": True}) as book:
        head = book.add_format({"bold": True, "bottom": 1, "bg_color": "#EEF1F5"})
        body = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        sheet = book.add_worksheet("Check")
        sheet.write_row(0, 0, list(rows[0]), head)
        sheet.freeze_panes(1, 2)
        for column, name in enumerate(rows[0]):
            kind = name.split()[0]
            sheet.set_column(column, column, widths.get(kind, 10), body)
            if kind in choices:
                sheet.data_validation(1, column, len(rows), column, {"validate": "list", "source": choices[kind]})
        for index, row in enumerate(rows, 1):
            sheet.set_row(index, _height(row["text"]))
            for column, cell in enumerate(row.values()):
                if isinstance(cell, str):
                    sheet.write_string(index, column, cell_text(cell), body)
                elif cell is not None:
                    sheet.write_number(index, column, cell, body)
        _write_codebook(book, topics, labels, head)
        book.add_worksheet("How to check").write_column(0, 0, ADVICE)
