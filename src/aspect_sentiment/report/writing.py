"""The one way to a report: from its contents to a file, in the format of the file's suffix."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from ..tables.cells import find_column
from .contents import NONE, Contents, ReportOptions
from .page import write_report as write_page

REPORT_SUFFIXES = (".html", ".htm")


def _mentions(contents: Contents, topics: list[str]) -> Iterator[list[Any]]:
    found, codes, answers = contents.findings, contents.codes, list(contents.reviews.texts.values())
    coded = {} if codes is None else dict(zip(codes.finding.tolist(), codes.topic.tolist(), strict=True))
    for index, (review, question) in enumerate(zip(found.review.tolist(), found.question.tolist(), strict=True)):
        aspect, opinion = found.aspect[index].tolist(), found.opinion[index].tolist()
        topic = coded.get(index, NONE) + 1
        if codes is None and (term := answers[question][review][slice(*aspect)].lower()):
            topics += [] if term in topics else [term]
            topic = topics.index(term)
        shift = sum(len(answer[review]) + 1 for answer in answers[:question])
        spans = [None if offset == NONE else offset + shift for offset in (*aspect, *opinion)]
        yield [review, topic, int(found.label[index]), 0, round(100 * float(found.score[index])), *spans]


def check_options(columns: Sequence[str], options: ReportOptions) -> None:
    """Refuse what can be seen to be wrong before any review is analysed."""
    for name in options.by:
        find_column(columns, name, "by", "the input")


def write_report(contents: Contents, path: Path, options: ReportOptions, overwrite: bool = False) -> list[str]:
    """Write the report, and return the notes on it that the user should see."""
    reviews, topics = contents.reviews, ["Fits no topic", *(topic.name for topic in contents.codebook)]
    texts = ["\n".join(answers) for answers in zip(*reviews.texts.values(), strict=True)]
    figures = {
        "mentions": list(_mentions(contents, topics)),
        "topics": topics,
        "texts": texts,
        "states": [0 if text.strip() else 1 for text in texts],
        "days": reviews.dates and [day and (day - date(1970, 1, 1)).days for day in reviews.dates],
        "ratings": reviews.ratings and list(reviews.ratings.values),
        "ratingName": reviews.ratings and reviews.ratings.name,
        "ratingUnit": "points",
        "heading": "Aspects" if contents.codes is None else "Topics",
        "labels": list(contents.labels),
        "reasons": ["Other wording"],
        "place": "Row",
        "places": list(reviews.rows),
        "columns": [],
        "asked": [],
        "warnings": list(contents.warnings),
        "notes": list(contents.notes),
    }
    write_page(options.title, figures, path, overwrite)
    return [*contents.warnings, *contents.notes]
