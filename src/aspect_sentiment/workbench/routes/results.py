"""The report, to read in the page and to download."""

from typing import Any, Literal

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from ..desk import Desk
from .common import TheDesk, download

router = APIRouter(prefix="/analyses/{analysis}")


def _learn_first(desk: Desk) -> None:
    """Results follow from all the checks. While reviews are being added, they show what is there."""
    is_adding = (job := desk.job) is not None and job.keeps_others_out
    if not is_adding and desk.analysis.topics and desk.analysis.measure().unlearnt:
        with desk.working("Learning from your checks"):
            desk.analysis.learn()


def _page(desk: Desk) -> tuple[str, str]:
    _learn_first(desk)
    revision = desk.revision
    if desk.report is None or desk.report[0] != revision:
        desk.report = revision, desk.analysis.report_html()
    return desk.report


@router.post("/report")
def prepare(desk: TheDesk) -> Any:
    """A frame cannot word an error, so the page asks for this first."""
    return {"revision": _page(desk)[0], "has_topics": bool(desk.analysis.topics)}


@router.get("/report")
def page(desk: TheDesk) -> Response:
    return HTMLResponse((desk.report or _page(desk))[1])


@router.get("/report.{kind}")
def report_file(desk: TheDesk, kind: Literal["html", "xlsx", "pptx"]) -> Response:
    _learn_first(desk)
    return download(desk, f".{kind}", desk.analysis.report)
