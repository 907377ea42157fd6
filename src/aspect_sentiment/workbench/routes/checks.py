"""Checking reviews, and the accuracy that the checks measure."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel

from ...analysis.analysis import Analysis
from ...report.contents import Measurement
from ..background import learn_if_due, start_learning
from ..history import Part
from .common import TheDesk

router = APIRouter(prefix="/analyses/{analysis}")


class Code(BaseModel):
    topic: int
    label: str | None


class Checked(BaseModel):
    seen: str  # the version of the review's check that the user looked at
    codes: list[Code]


def _tree(analysis: Analysis) -> list[dict[str, Any]]:
    """The codebook's topics and parents, without the counts that would take long."""
    return [row for row in analysis.codebook.state() if row["is_listed"]]


def _topics(analysis: Analysis) -> list[dict[str, Any]]:
    """Those that a review can be coded with."""
    rows = _tree(analysis)
    names = {row["id"]: row["name"] for row in rows}
    return [
        {"id": row["id"], "name": row["name"], "parent": names.get(row["parent"]), "description": row["description"]}
        for row in rows
        if row["phrase"] is not None
    ]


def _shown(analysis: Analysis, review: int) -> dict[str, Any]:
    """A review with all that its editor needs."""
    with analysis.database.reading():
        coded = analysis.coded(review)
        return {
            "review": review,
            "version": Part("check", review).version(analysis),
            "is_checked": coded.check is not None,
            "rating": coded.rating,
            "date": coded.date,
            "texts": [{"question": text.question, "column": text.column, "text": text.text} for text in coded.texts],
            "codes": [code._asdict() for code in coded.codes],
            "marks": [mark._asdict() for mark in coded.marks],
            "labels": analysis.labels,
            "topics": _topics(analysis),
        }


@router.get("/next")
def next_review(desk: TheDesk, skip: Annotated[list[int], Query(default_factory=list)], random: bool = True) -> Any:
    analysis, topics = desk.analysis, _topics(desk.analysis)
    waiting = analysis.to_check(random=random, skip=skip) if topics else []
    return _shown(analysis, waiting[0].review) if waiting else {"review": None, "topics": topics}


@router.get("/reviews/{review}")
def one_review(desk: TheDesk, review: int) -> Any:
    return _shown(desk.analysis, review)


@router.post("/reviews/{review}")
def check(desk: TheDesk, review: int, asked: Checked) -> Any:
    with desk.changing(Part("check", review), asked.seen) as step:
        step.title = f"Checked review {review}"
        desk.analysis.check(review, [(code.topic, code.label) for code in asked.codes])
    return {"said": step.title}


def _figures(measured: Measurement) -> dict[str, Any]:
    estimates = {"precision": measured.precision, "recall": measured.recall, "f1": measured.f1}
    return {"checked": measured.checked} | {name: each and each._asdict() for name, each in estimates.items()}


@router.get("/accuracy")
def accuracy(desk: TheDesk) -> Any:
    with desk.analysis.database.reading():
        measured, rows = desk.analysis.measure(), _tree(desk.analysis)
    topics = [
        {"name": row["name"], "needed": measured.needed_by_topic[row["id"]], **_figures(measured.topics[row["id"]])}
        for row in rows
    ]
    return vars(measured) | {"overall": _figures(measured.overall), "topics": topics}


@router.post("/learn")
def learn(desk: TheDesk, only_if_due: bool = False) -> Any:
    if only_if_due:
        learn_if_due(desk, desk.analysis.measure().unlearnt)
    else:
        start_learning(desk)
    return {}
