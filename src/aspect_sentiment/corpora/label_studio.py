"""Label Studio's JSON tasks: reading an export, and making pre-annotations from the pipeline's results."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..processing.words import Span
from ..tables.reading import Row
from .columns import find_fields
from .linked_spans import ASPECT, OPINION, Link, Region, linked_row, with_coverage
from .offsets import locate, trimmed
from .records import Problems, check_text, make_aspect, span_of, whole_number

logger = logging.getLogger(__name__)

TEXT_TAG, LABEL_TAG, TOPIC_TAG = "text", "label", "topic"  # names in the labelling config of docs/data.md


def is_label_studio(rows: Sequence[tuple[int, Row]]) -> bool:
    return any(isinstance(row.get("data"), Mapping) and row.keys() & {"annotations", "predictions"} for _, row in rows)


def _text(data: Row) -> str:
    names = [name for name, value in data.items() if isinstance(value, str)]
    name = names[0] if len(names) == 1 else find_fields(names, "its data").get("text")
    if name is None:
        raise ValueError(f"its data needs a field named `text`, but has {', '.join(map(repr, data)) or 'none'}")
    return check_text(data[name])


def _span(text: str, value: Row) -> Span:
    span = whole_number(value["start"], "start"), whole_number(value["end"], "end")
    if not isinstance(words := value.get("text"), str):
        return trimmed(text, span)
    words = words if words in text else words.replace("\\n", " ")  # a line break may be spelt out
    return trimmed(text, span_of(make_aspect(text, *locate(text, span, words), None, words)))


def _read_results(text: str, results: Iterable[Row]) -> Row:
    """Each control gives a region a result of its own, under one id. Results on the whole text are passed over."""
    regions: dict[Any, Region] = {}
    links = []
    for index, result in enumerate(results):
        if result["type"] == "relation":
            links.append(Link((result["from_id"], result["to_id"]), result.get("labels") or ()))
        elif result["type"] in ("labels", "choices") and "start" in (value := result["value"]):
            region = regions.setdefault(result.get("id", index), Region(_span(text, value)))
            if str(result.get("from_name")).lower() != TOPIC_TAG:
                region.labels += value[result["type"]]
            elif len(topics := value[result["type"]]) > 1:
                raise ValueError(f"{text[slice(*region.span)]!r:.60} has several topics; mark it once for each")
            else:
                region.topic = next(iter(topics), None)
    return linked_row(text, regions, links)


def label_studio_rows(tasks: Sequence[tuple[int, Row]], problems: Problems) -> list[tuple[int, Row]]:
    """A row for each annotated task: from its ground truth, or else its latest annotation. Predictions never count."""
    rows, unlabelled, disputed = [], 0, 0
    for number, task in tasks:
        with problems.at(number), problems.well_formed("a task of Label Studio's JSON export"):
            done = [each for each in task.get("annotations") or () if not each.get("was_cancelled")]
            unlabelled, disputed = unlabelled + (not done), disputed + (len(done) > 1)
            done.sort(key=lambda each: (bool(each.get("ground_truth")), each.get("updated_at") or ""))
            if done:
                rows.append((number, _read_results(_text(task["data"]), done[-1]["result"])))
    if unlabelled == len(tasks):
        raise ValueError(f"{problems.source} has no annotated task. Submit them in Label Studio, then export JSON.")
    if unlabelled:
        logger.warning("%s: left out %d tasks that are skipped or not yet annotated.", problems.source, unlabelled)
    if disputed:
        message = "%s: %d tasks have several annotations; the ground truth, or else the latest, is used."
        logger.warning(message, problems.source, disputed)
    return with_coverage(rows)


def label_studio_task(text: str, results: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """A task to import, with the pipeline's `results` for `text` as its prediction. A file holds a JSON list of them.

    Each polarity stands in one place: on the opinion, or on an aspect that has none. Offsets count characters.
    """
    ids: dict[tuple[Any, ...], str] = {}
    entries: list[Row] = []

    def region(start: int, end: int, label: str, topic: str | None = None) -> str:
        if (key := (start, end, label, topic)) not in ids:
            ids[key], value = f"r{len(ids) + 1}", {"start": start, "end": end, "text": text[start:end]}
            for tag, kind, name in ((LABEL_TAG, "labels", label), (TOPIC_TAG, "choices", topic)):
                entry = {"id": ids[key], "from_name": tag, "to_name": TEXT_TAG, "type": kind}
                entries.extend([entry | {"value": value | {kind: [name]}}] if name else [])
        return ids[key]

    for result in (mention for each in results for mention in each.get("mentions") or [each]):
        aspect, label, topic = (result["start"], result["end"]), result["label"], result.get("topic")
        if result.get("opinion_start") is not None:
            opinion = region(result["opinion_start"], result["opinion_end"], f"{OPINION} {label}", topic)
            if aspect[0] is not None:
                ends = {"from_id": opinion, "to_id": region(*aspect, ASPECT)}
                entries.append({"type": "relation", "direction": "right"} | ends)
        elif aspect[0] is not None:
            region(*aspect, label, topic)
    return {"data": {"text": text}, "predictions": [{"model_version": "aspect-sentiment", "result": entries}]}
