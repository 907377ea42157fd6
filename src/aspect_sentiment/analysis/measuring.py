"""How right an analysis is, by a person's checks of randomly drawn reviews."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..report.contents import Estimate, Measurement
from ..report.mentions import COMPLAINTS, kinds_of_labels
from ..store.checks import Code, read_checks
from ..store.codebook import TOPIC_IDS, read_codebook, read_numbers, read_tree
from ..store.database import Database
from ..store.findings import Ids, StoredModel, current_model
from ..store.reviews import HAS_WORDS, count_reviews
from ..teaching.estimates import CONFIDENCE, LEAST_CHECKS, Tally, checks_needed, corrected_count, scores, tally
from ..teaching.examples import ANY_LABEL, Flags
from .learning import CodeGrid

ALL_TOPICS = "all topics"
FIGURES = ("precision", "recall", "f1", "share", "complaint_share")
_MEASURING = "is_random AND coder IS NULL"


@dataclass(frozen=True)
class Accuracy:
    """Topics and their parents are known by their ids.

    Attributes:
        needed: About how many more random checks it takes to give figures, or 0.
        checks: All of a person's, random or not.
        unlearnt: How many checks have changed since the last teaching.
    """

    overall: Measurement
    needed: int
    topics: dict[int, Measurement] = field(default_factory=dict)
    needed_by_topic: dict[int, int] = field(default_factory=dict)
    checks: int = 0
    unlearnt: int = 0
    notes: list[str] = field(default_factory=list)


def _gathered(codes: Flags, places: list[int]) -> Flags:
    """The codes of some topics as those of one."""
    return np.asarray(codes[:, places].any(axis=1, keepdims=True))


class _Checked:
    """The reviews that a person checked, with their codes and ours."""

    def __init__(self, database: Database, model: StoredModel) -> None:
        codebook, checks = read_codebook(database), read_checks(database, "coder IS NULL")
        grid, ours = CodeGrid(database, model, codebook), {review: list[Code]() for review in checks}
        chosen = "review IN (SELECT review FROM checks WHERE coder IS NULL)"
        for review, *code in database.execute(f"SELECT * FROM own_codes WHERE {chosen}"):
            ours[review].append(Code(*code))
        self.ids, self.reviews = np.array(grid.ids), np.array(list(checks), int)
        self.ours, self.theirs = grid.flags(list(ours.values())), grid.flags([each.codes for each in checks.values()])
        self.asked = grid.asked(list(checks.values()))
        self.is_random = np.array([check.is_random for check in checks.values()], bool)
        self.unchecked = count_reviews(database) - len(checks)
        self.families = {topic.id: [place] for place, topic in enumerate(codebook)}
        for place, topic in enumerate(codebook):
            if topic.parent is not None:
                self.families.setdefault(topic.parent, []).append(place)

    def overall(self) -> Tally:
        rows = self.is_random & self.asked.any(axis=1)
        return Tally(*((each * self.asked[rows]).sum(axis=1) for each in tally(self.ours[rows], self.theirs[rows])))

    def by_family(self) -> Iterator[tuple[int, Tally]]:
        ours, theirs = (
            np.concatenate([_gathered(codes[self.is_random], places) for places in self.families.values()], axis=1)
            for codes in (self.ours, self.theirs)
        )
        counts = tally(ours, theirs)
        for column, (topic, places) in enumerate(self.families.items()):
            rows = self.asked[self.is_random][:, places].all(axis=1)
            yield topic, Tally(*(each[rows, column] for each in counts))

    def share(self, places: list[int], labels: Any, flagged: Ids, total: int) -> Estimate:
        """Of `total` reviews, those with one of some topics and labels. The model says so of the `flagged`."""
        is_known = self.asked[:, places].all(axis=1)
        ours, theirs = (_gathered(codes, places)[:, 0, labels].sum(axis=1) > 0 for codes in (self.ours, self.theirs))
        rows, unknown = is_known & self.is_random, max(total - int(is_known.sum()), 0)
        size = len(np.setdiff1d(flagged, self.reviews[is_known]))
        count = corrected_count(ours[rows], theirs[rows], size, max(unknown - size, 0))
        return Estimate(*(min((each + int(theirs[is_known].sum())) / total, 1.0) for each in count))


def _with_shares(
    database: Database, model: StoredModel, checked: _Checked, topics: dict[int, Measurement]
) -> dict[int, Measurement]:
    complaints = [place for place, kind in enumerate(kinds_of_labels(model.labels)[1]) if kind == COMPLAINTS]
    pair = f"(review * {TOPIC_IDS} + topic) * 2 + (label IN ({', '.join('?' * len(complaints))}))"
    codes = read_numbers(database, pair, "own_codes", *(model.labels[place] for place in complaints))
    reviews, topic_ids = np.divmod(codes // 2, TOPIC_IDS)
    total = database.value(f"SELECT count(DISTINCT review) FROM texts WHERE {HAS_WORDS}")
    shared = {}
    for topic, measured in topics.items():
        places = checked.families[topic]
        if measured.checked >= LEAST_CHECKS:
            has_topic = np.isin(topic_ids, checked.ids[places])
            measured = replace(measured, share=checked.share(places, slice(None), reviews[has_topic], total))
            if checked.theirs[:, :, :ANY_LABEL].any() and not checked.theirs[:, places, ANY_LABEL].any():
                flagged = reviews[has_topic & (codes % 2 == 1)]
                measured = replace(measured, complaint_share=checked.share(places, complaints, flagged, total))
        shared[topic] = measured
    return shared


def _unsampled_exports(database: Database, checks: int, reviews: int) -> Iterator[str]:
    """An export that came after the sample has far less than its share of it."""
    rows = database.execute(
        f"""SELECT name, count(*), sum(reviews.id IN (SELECT review FROM checks WHERE {_MEASURING})) FROM reviews
        JOIN exports ON exports.id = export WHERE reviews.id NOT IN (SELECT review FROM checks WHERE NOT is_random
        AND coder IS NULL) GROUP BY export"""
    ).fetchall()
    later = [(name, size, drawn) for name, size, drawn in rows if 4 * drawn * reviews < size * checks]
    size, drawn = sum(size for _, size, _ in later), sum(drawn for _, _, drawn in later)
    if size * checks >= 8 * reviews:  # so many more were due that chance is no explanation
        yield (
            f"{f'Only {drawn:,}' if drawn else 'None'} of the {checks:,} random checks are among the {size:,} new "
            f"reviews of {', '.join(name for name, _, _ in later)}. The measured accuracy holds for those only if they "
            "are like the rest. The next sample is drawn from them first."
        )


def measure(database: Database, in_full: bool = False) -> Accuracy:
    """With `in_full` all reviews are read, for the corrected shares and for exports that the sample lacks."""
    model = current_model(database)
    if model is None or not read_codebook(database):
        return Accuracy(Measurement(0), LEAST_CHECKS)
    checked = _Checked(database, model)

    def measurement(counts: Tally) -> Measurement:
        return Measurement(len(counts.hits), *scores(counts, checked.unchecked), confidence=CONFIDENCE)

    overall, families, notes = checked.overall(), dict(checked.by_family()), list[str]()
    topics, needed = {topic: measurement(counts) for topic, counts in families.items()}, checks_needed(overall)
    if in_full and len(overall.hits) >= LEAST_CHECKS:
        topics = _with_shares(database, model, checked, topics)
        notes += _unsampled_exports(database, len(overall.hits), checked.unchecked + len(overall.hits))
    return Accuracy(
        overall=measurement(overall),
        needed=needed,
        topics=topics,
        needed_by_topic={topic: checks_needed(counts) for topic, counts in families.items()},
        checks=len(checked.reviews),
        unlearnt=database.value("SELECT count(*) FROM unlearnt"),
        notes=notes,
    )


def shortfall(accuracy: Accuracy) -> str | None:
    if not accuracy.needed:
        return None
    return (
        f"Too few checks to measure: {accuracy.overall.checked:,} are of randomly drawn reviews, and about "
        f"{accuracy.needed:,} more are needed. Draw a sample, check it and teach it."
    )


def accuracy_rows(database: Database, accuracy: Accuracy) -> list[dict[str, Any]]:
    """All topics together, and then the codebook in its order."""
    tree = [row for row in read_tree(database) if row.is_listed]
    names: dict[int | None, str] = {row.id: row.name for row in tree}
    entries: list[tuple[str, str | None, Measurement, int]] = [(ALL_TOPICS, None, accuracy.overall, accuracy.needed)]
    entries += [(t.name, names.get(t.parent), accuracy.topics[t.id], accuracy.needed_by_topic[t.id]) for t in tree]
    rows = []
    for name, parent, measured, needed in entries:
        figures = {figure: getattr(measured, figure) or (None, None, None) for figure in FIGURES}
        row: dict[str, Any] = {"topic": name} | {figure: figures[figure][0] for figure in FIGURES[:3]}
        row |= {"checked": measured.checked, "needed": needed, "parent": parent}
        for figure, (value, low, high) in figures.items():
            row |= {figure: value, f"{figure}_low": low, f"{figure}_high": high}
        rows.append(row)
    return rows
