"""Listing analyses, bringing files into them, and what holds for a whole one: its status, undo and redo."""

from contextlib import closing, suppress
from dataclasses import asdict
from typing import Any, Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel

from ...analysis.analyser import Analyser
from ...analysis.analysis import Analysis
from ...ready.resolve import READY_MODELS
from ...reviews.options import ReadingOptions
from ...reviews.table import preview
from ...store.database import Database
from ...tables.reading import SUFFIXES, sheet_names
from ...tables.writing import cell_text
from ...topics.files import READ_SUFFIXES
from ..background import start_adding
from ..desk import Outcome
from ..folder import Folder
from .common import TheDesk, TheFolder

ROWS_SHOWN = 3
CHARACTERS_SHOWN = 160
ACCEPTED = {"reviews": SUFFIXES, "codebook": READ_SUFFIXES}

router = APIRouter()


class Addition(BaseModel):
    """A file goes into the analysis `into`, or else into a new one that gets `name`."""

    reading: ReadingOptions = ReadingOptions()
    into: str | None = None
    name: str = ""
    model: str | None = None


class Travel(BaseModel):
    step: str


def _models(folder: Folder) -> list[str]:
    """The page chooses among these, and can have no other loaded."""
    return list(dict.fromkeys([folder.model, *READY_MODELS] if folder.model else READY_MODELS))


@router.get("/analyses")
def analyses(folder: TheFolder) -> Any:
    return {"folder": str(folder.path), "analyses": folder.listing()}


@router.post("/uploads")
async def upload(folder: TheFolder, request: Request, name: str, kind: Literal["reviews", "codebook"]) -> Any:
    size = int(request.headers.get("content-length", 0))
    return {"upload": await folder.uploads.receive(name, ACCEPTED[kind], size, request.stream())}


@router.post("/uploads/{upload}/preview")
def preview_upload(folder: TheFolder, upload: str, asked: Addition) -> Any:
    """As much as can be read of the file, so that a problem can be put right on the same screen."""
    path = folder.uploads.path(upload)
    shown: dict[str, Any] = {"name": path.name, "models": _models(folder), "model": folder.model}
    shown |= {"sheets": [], "columns": [], "rows": []}
    with suppress(OSError, ValueError):  # what is wrong is said below
        shown["sheets"] = sheet_names(path)
        shown["columns"], rows = preview(path, asked.reading, ROWS_SHOWN)
        shown["rows"] = [[cell_text(row.get(name))[:CHARACTERS_SHOWN] for name in shown["columns"]] for row in rows]
    try:
        with closing(Analysis(Database(None, create=True), Analyser())) as empty:
            analysis = folder.desk(asked.into).analysis if asked.into else empty
            reading, added = analysis.preview(path, **asdict(asked.reading))
    except (OSError, ValueError) as error:
        return shown | {"problem": folder.worded(error)}
    lines = [folder.worded(line) for line in reading.lines()]
    return shown | {"reading": asdict(reading), "lines": lines, "added": added and added._asdict()}


@router.post("/uploads/{upload}/add")
def add_upload(folder: TheFolder, upload: str, asked: Addition) -> Any:
    if asked.model not in (None, *_models(folder)):
        raise ValueError(f"“Model” has to be one of {', '.join(_models(folder))}.")
    folder.uploads.path(upload)  # a file that has gone starts no analysis
    desk = folder.desk(asked.into) if asked.into else folder.create(asked.name)
    model = asked.model or (None if len(desk.analysis) else folder.model)
    start_adding(desk, folder.uploads, upload, asdict(asked.reading), model)
    return {"analysis": desk.path.name}


@router.get("/analyses/{analysis}/status")
def status(folder: TheFolder, desk: TheDesk) -> Any:
    shown = desk.status()
    shown["outcome"]["lines"] = [folder.worded(line) for line in shown["outcome"]["lines"]]
    if shown["job"]:
        shown["job"]["messages"] = [folder.worded(line) for line in shown["job"]["messages"]]
    return shown


@router.post("/analyses/{analysis}/cancel")
def cancel(desk: TheDesk) -> Any:
    desk.cancel()
    return {}


@router.post("/analyses/{analysis}/dismiss")
def dismiss(desk: TheDesk) -> Any:
    desk.outcome = Outcome([])
    return {}


@router.post("/analyses/{analysis}/history/{direction}")
def travel(desk: TheDesk, direction: Literal["undo", "redo"], asked: Travel) -> Any:
    with desk.working("Undoing" if direction == "undo" else "Redoing"):
        step = (desk.history.undo if direction == "undo" else desk.history.redo)(desk.analysis, asked.step)
    desk.outcome = Outcome([])
    said = f"{'Undone' if direction == 'undo' else 'Redone'}: {step.title}"
    return {"said": said, "review": step.part.review if step.part.kind == "check" else None}
