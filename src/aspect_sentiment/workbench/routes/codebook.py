"""The codebook: its tree, its edits, proposals for it, and its files."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel

from ...report.phrasing import counted
from ..background import start_proposing
from ..desk import Desk
from ..history import CODEBOOK
from ..wording import Conflict, quoted
from .common import TheDesk, TheFolder, download

QUOTES_OF_A_TOPIC = 6
QUOTES_OF_NO_TOPIC = 30

router = APIRouter(prefix="/analyses/{analysis}/codebook")


class Edit(BaseModel):
    seen: str  # the version of the codebook that the user looked at


class TopicEdit(Edit):
    topic: int
    called: str  # its name, for the history


class Add(Edit):
    name: str
    description: str = ""
    parent: str = ""


class Lines(Edit):
    lines: str


class Rename(TopicEdit):
    name: str


class Describe(TopicEdit):
    description: str
    examples: list[str]
    read_as: str | None = None


class Move(TopicEdit):
    parent: str = ""
    before: int | None = None


class Merge(TopicEdit):
    into: int
    name: str = ""


class Split(TopicEdit):
    lines: str


class Import(Edit):
    upload: str


class Propose(BaseModel):
    kind: Literal["codebook", "additions", "split"]
    topic: int | None = None


class Accept(Edit):
    proposal: str
    names: list[str]


@contextmanager
def _edit(desk: Desk, asked: Edit, title: str) -> Iterator[dict[str, Any]]:
    """Gives the answer for the page."""
    with desk.changing(CODEBOOK, asked.seen) as step:
        step.title = title
        yield {"said": title}


def _typed_topics(lines: str) -> dict[str, str | None]:
    """A name on each line. A description follows a colon, or a tab as in two columns pasted from a spreadsheet."""
    topics = {}
    for line in filter(str.strip, lines.splitlines()):
        name, *description = re.split(r"\t|:(?:\s|$)", line.strip(), maxsplit=1)
        topics[name.strip()] = "".join(description).strip() or None
    if not topics:
        raise ValueError("Type a name on each line.")
    return topics


@router.get("")
def tree(desk: TheDesk) -> Any:
    analysis = desk.analysis
    with analysis.database.reading():
        return {
            "version": CODEBOOK.version(analysis),
            "reviews": len(analysis),
            "entries": [asdict(entry) for entry in analysis.codebook.entries(QUOTES_OF_A_TOPIC)],
            "unfitted": asdict(analysis.codebook.unfitted(QUOTES_OF_NO_TOPIC)),
            "proposal": desk.proposal,
        }


@router.post("/add")
def add(desk: TheDesk, asked: Add) -> Any:
    with _edit(desk, asked, f"Added {quoted(asked.name)}") as answer:
        parent = asked.parent.strip() or None
        answer["topic"] = desk.analysis.codebook.add(asked.name, asked.description.strip() or None, parent=parent)
    return answer


@router.post("/add-several")
def add_several(desk: TheDesk, asked: Lines) -> Any:
    topics = _typed_topics(asked.lines)
    with _edit(desk, asked, f"Added {counted(len(topics), 'topic')}") as answer:
        desk.analysis.codebook.extend(topics)
    return answer


@router.post("/rename")
def rename(desk: TheDesk, asked: Rename) -> Any:
    with _edit(desk, asked, f"Renamed {quoted(asked.called)} to {quoted(asked.name)}") as answer:
        desk.analysis.codebook.rename(asked.topic, asked.name)
    return answer


@router.post("/describe")
def describe(desk: TheDesk, asked: Describe) -> Any:
    with _edit(desk, asked, f"Described {quoted(asked.called)}") as answer:
        desk.analysis.codebook.describe(asked.topic, asked.description.strip(), asked.examples, asked.read_as)
    return answer


@router.post("/move")
def move(desk: TheDesk, asked: Move) -> Any:
    with _edit(desk, asked, f"Moved {quoted(asked.called)}") as answer:
        desk.analysis.codebook.move(asked.topic, asked.parent.strip() or None, asked.before)
    return answer


@router.post("/merge")
def merge(desk: TheDesk, asked: Merge) -> Any:
    with _edit(desk, asked, f"Merged {quoted(asked.called)} into another topic") as answer:
        desk.analysis.codebook.merge([asked.topic], asked.into, asked.name.strip() or None)
    return answer | {"topic": asked.into}


@router.post("/split")
def split(desk: TheDesk, asked: Split) -> Any:
    parts = _typed_topics(asked.lines)
    with _edit(desk, asked, f"Split {quoted(asked.called)}") as answer:
        answer["topic"] = desk.analysis.codebook.split(asked.topic, parts)[0]
    return answer


@router.post("/delete")
def delete(desk: TheDesk, asked: TopicEdit) -> Any:
    with _edit(desk, asked, f"Deleted {quoted(asked.called)}") as answer:
        desk.analysis.codebook.delete(asked.topic)
    return answer


@router.post("/import")
def import_file(folder: TheFolder, desk: TheDesk, asked: Import) -> Any:
    path = folder.uploads.path(asked.upload)
    try:
        with _edit(desk, asked, f"Imported {path.name}") as answer:
            desk.analysis.set_topics(path)
    finally:
        folder.uploads.discard(asked.upload)
    return answer


@router.get("/export.xlsx")
def export(desk: TheDesk) -> Response:
    return download(desk, ".xlsx", desk.analysis.codebook.export)


@router.post("/propose")
def propose(desk: TheDesk, asked: Propose) -> Any:
    start_proposing(desk, asked.kind, asked.topic)
    return {}


@router.post("/accept")
def accept(desk: TheDesk, asked: Accept) -> Any:
    proposal, analysis = desk.proposal, desk.analysis
    if proposal is None or proposal["id"] != asked.proposal:
        raise Conflict("This proposal has been used or replaced in another tab.")
    topics = {topic["name"]: topic["meaning"] for topic in proposal["topics"] if topic["name"] in asked.names}
    with _edit(desk, asked, f"Took {counted(len(topics), 'proposed topic')}") as answer:
        if proposal["kind"] == "split":
            analysis.codebook.split(proposal["topic"], topics)
        elif proposal["kind"] == "additions":
            analysis.codebook.extend(topics)
        else:
            analysis.set_topics(topics)
        desk.proposal = None
    return answer


@router.post("/decline")
def decline(desk: TheDesk) -> Any:
    with desk.working("Saving"):
        desk.proposal = None
    return {}
