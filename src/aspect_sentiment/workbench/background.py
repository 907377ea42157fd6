"""The work that goes on in the background, and is taken up again after a restart."""

from functools import partial
from typing import Any

from ..analysis.undoing import Extent
from ..processing.topic_requests import parse_topics, plain_topics
from ..report.phrasing import counted
from ..reviews.options import ReadingOptions
from ..store.versions import forget_versions
from .desk import Desk
from .history import REVIEWS, Step
from .jobs import Job
from .uploads import Uploads

PROPOSING = {"codebook": "Finding topics", "additions": "Finding new topics", "split": "Finding the parts of a topic"}
CHECKS_BETWEEN_LESSONS = 10
REVIEWS_FOR_LEARNING_ON_THE_WAY = 10_000  # with more, learning would hold up the next check


def start_adding(desk: Desk, uploads: Uploads, upload: str, reading: dict[str, Any], model: str | None) -> None:
    order = {"work": "add", "upload": upload, "reading": reading, "model": model}
    _start(desk, uploads, order)


def start_proposing(desk: Desk, kind: str, topic: int | None = None) -> None:
    order = {"work": "propose", "kind": kind, "topic": topic}
    desk.start(Job(PROPOSING[kind]), partial(_propose, desk, kind, topic), order)


def start_learning(desk: Desk) -> None:
    desk.start(Job("Learning from your checks"), lambda _: desk.analysis.learn())


def learn_if_due(desk: Desk, unlearnt: int) -> None:
    if unlearnt >= CHECKS_BETWEEN_LESSONS and len(desk.analysis) <= REVIEWS_FOR_LEARNING_ON_THE_WAY:
        start_learning(desk)


def resume(desk: Desk, uploads: Uploads) -> None:
    if (order := desk.pending) is None:
        return
    if order["work"] == "add":
        _start(desk, uploads, order)
    else:
        start_proposing(desk, order["kind"], order["topic"])


def _start(desk: Desk, uploads: Uploads, order: dict[str, Any]) -> None:
    name = uploads.path(order["upload"]).name
    desk.start(Job(f"Adding {name}", keeps_others_out=True), partial(_add, desk, uploads, order), order)


def _forget_what_is_past_undoing(desk: Desk, now: Extent) -> None:
    oldest = next((step.before for step in desk.history.done if step.part == REVIEWS), now)
    with desk.analysis.database.writing():
        forget_versions(desk.analysis.database, oldest["last_version"])


def _add(desk: Desk, uploads: Uploads, order: dict[str, Any], job: Job) -> None:
    """The order keeps the state before its first attempt, so that one Undo takes back all its parts."""
    path = uploads.path(order["upload"])
    before = REVIEWS.upgraded(desk.analysis, order.setdefault("before", REVIEWS.read(desk.analysis)))
    desk.write_notes()
    _forget_what_is_past_undoing(desk, before)
    if order["model"]:
        desk.use_model(order["model"])
    try:
        desk.analysis.update(path, options=ReadingOptions(**order["reading"]), find_topics=False)
    except Exception:
        if not desk.is_closing:
            desk.history.record(Step(f"Added a part of {path.name}", REVIEWS, before, REVIEWS.read(desk.analysis)))
        raise
    finally:
        if order["model"]:
            desk.use_model(None)
    desk.history.record(Step(f"Added {path.name}", REVIEWS, before, REVIEWS.read(desk.analysis)))
    desk.pending = None
    desk.write_notes()
    uploads.discard(order["upload"])


def _propose(desk: Desk, kind: str, topic: int | None, job: Job) -> None:
    analysis = desk.analysis
    if kind == "split" and topic is not None:
        proposal = analysis.codebook.propose_split(topic)
    else:
        proposal = analysis.codebook.propose_additions() if kind == "additions" else analysis.propose_topics()
    job.stop_if_asked()
    if not proposal.topics:
        job.messages.append(f"No further topic stands out in {counted(proposal.texts, 'text')}.")
        return
    topics = [
        {"name": name, "count": proposal.counts.get(name), "meaning": meaning}
        for name, meaning in plain_topics(parse_topics(proposal.topics)).items()
    ]
    desk.proposal = {"id": desk.revision, "kind": kind, "topic": topic, "texts": proposal.texts, "topics": topics}
