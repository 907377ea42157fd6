"""Running a model on coded texts with their codebook, for `evaluate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..corpora.records import Record, opinions_of
from ..evaluation.topic_scores import Code, Compared, compare
from ..pipelines.topic_rules import OVERALL
from ..processing.topic_requests import Topics, name_key
from ..reviews.options import ReadingOptions
from ..reviews.sources import open_source
from ..tables.cells import matching_columns
from ..tables.reading import SUFFIXES
from ..teaching.codings import Vocabulary, read_codings
from .analyser import Analyser


class CodedText(NamedTuple):
    text: str
    question: str | None
    codes: set[Code]


def marks_no_words(name: str) -> bool:
    """Whether it is a table that codes whole texts, as `teach` takes them."""
    if not (name.lower().endswith(SUFFIXES) and Path(name).is_file()):
        return False
    columns = open_source(name, ReadingOptions()).read(False).columns
    return not matching_columns(columns, ["aspect", "aspects", "opinions", "predictions", "spans", "annotations"])


def _places(topics: Topics) -> dict[str, int]:
    """Each topic's position, by its name and by the names that it had."""
    former = {
        name_key(name): place
        for place, topic in enumerate(topics.values())
        for name in filter(None, [topic.read_as, *dict(topic.includes)])
    }
    return former | {name_key(name): place for place, name in enumerate(topics)}


def coded_in_table(path: str, topics: Topics, labels: Sequence[str]) -> list[CodedText]:
    names, codings = list(topics), read_codings(path, Vocabulary(_places(topics), labels), ReadingOptions())
    return [
        CodedText(each.text, None, {(names[place], label) for place, label in each.codes})
        for each in codings.checked
        if each.text
    ]


def coded_in_records(records: Sequence[Record], topics: Topics) -> list[CodedText]:
    names, places, coded = list(topics), _places(topics), []
    for record in (record for record in records if record.get("topics")):
        marked = {(name_key(each["topic"]), each["label"]) for each in opinions_of(record) if each["topic"]}
        if unknown := sorted({topic for topic, _ in marked} - places.keys() - {OVERALL}):
            raise ValueError(f"The data has the topic {unknown[0]!r:.60}, which `topics` lacks.")
        codes = {(names[places[topic]], label) for topic, label in marked if topic in places}
        coded.append(CodedText(record["text"], record.get("question"), codes))
    return coded


def compare_topics(analyser: Analyser, coded: Sequence[CodedText], topics: Topics) -> list[Compared]:
    """By the pipeline's results, which have each finding's best topic."""
    if not coded:
        raise ValueError("The data has no coded texts to score `topics` on.")
    results = analyser.asking(topics=topics)({"text": each.text, "question": each.question} for each in coded)
    ours = [{(each["topic"], each["label"].lower()) for each in own if each["topic"]} for own in results]
    return compare([each.text for each in coded], ours, [each.codes for each in coded])
