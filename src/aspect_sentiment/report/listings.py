"""A report's tables, in a form that the page, the workbook and a notebook can all lay out."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .categories import Category
from .contents import Estimate, Measurement
from .counts import Counts, Parts
from .differences import Differences
from .figures import Figures
from .headlines import NOT_CHECKED, SECTIONS, direction_of, ranking_titles, subject_of
from .material import Material
from .phrasing import counted, decimal, percent


class Format(NamedTuple):
    """How a number is shown as text, and in a spreadsheet."""

    show: Callable[[Any], str]
    code: str


TEXT = Format(str, "@")
COUNT = Format("{:,}".format, "#,##0")
SHARE = Format(percent, "0%")
WHOLE = Format(lambda value: decimal(value, 0), "0")
TENTHS = Format(decimal, "0.0")
HUNDREDTHS = Format(lambda value: decimal(value, 2), "0.00")


@dataclass
class Listing:
    """A cell is a number in its column's format, a text, or `None`."""

    title: str
    columns: dict[str, Format]
    rows: list[list[Any]]
    note: str = ""

    def shown(self, row: Sequence[Any]) -> list[str]:
        cells = zip(row, self.columns.values(), strict=True)
        return ["" if cell is None else cell if isinstance(cell, str) else form.show(cell) for cell, form in cells]


def _kind_columns(material: Material) -> dict[str, Format]:
    names = [material.kinds[kind] for kind in material.main_kinds]
    return {column: form for name in names for column, form in ((name, COUNT), (f"{name} %", SHARE))}


def _kind_cells(counts: Counts, topic: int) -> list[float]:
    kinds = counts.material.main_kinds
    return [figure for kind in kinds for figure in (counts.count(topic, kind), counts.share(topic, kind))]


def _topic_columns(material: Material) -> dict[str, Format]:
    has_parents = any(topic.parent is not None for topic in material.topics)
    return {"Topic" if material.has_topics else "Aspect": TEXT} | ({"Parent": TEXT} if has_parents else {})


def _topic_cells(material: Material, topic: int) -> list[str | None]:
    heading = material.topics[topic]
    parent = None if heading.parent is None else material.topics[heading.parent].title
    return [heading.title, parent] if "Parent" in _topic_columns(material) else [heading.title]


def _average_column(material: Material) -> dict[str, Format]:
    return {} if material.scale is None else {"NPS": WHOLE} if material.is_nps else {"Average rating": TENTHS}


def topics(figures: Figures) -> Listing:
    material, counts = figures.material, figures.counts
    listed = [*counts.topics, material.no_topic] if counts.count(material.no_topic) else counts.topics
    rows = [[*_topic_cells(material, topic), counts.count(topic), *_kind_cells(counts, topic)] for topic in listed]
    columns = _topic_columns(material) | {"Mentions": COUNT} | _kind_columns(material)
    note = f"The number of reviews with each, and their share of all {counts.total:,}."
    return Listing("Topics" if material.has_topics else "Aspects", columns, rows, note)


def reasons(figures: Figures) -> Listing:
    material, counts = figures.material, figures.counts
    rows = [
        [*_topic_cells(material, topic), material.kinds[kind], material.reasons.names[each.reason], len(each.reviews)]
        for topic in counts.leaves
        for kind in material.main_kinds
        for each in counts.reasons(topic, kind)
    ]
    return Listing("Reasons", _topic_columns(material) | {"Kind": TEXT, "Reason": TEXT, "Reviews": COUNT}, rows)


def ranking(figures: Figures, kind: int, title: str) -> Listing:
    material, counts, rows = figures.material, figures.counts, []
    for topic in counts.ranking(kind)[:5]:
        commonest = ", ".join(material.reasons.names[each.reason] for each in counts.reasons(topic, kind)[:3])
        rows.append([material.topics[topic].title, counts.count(topic, kind), counts.share(topic, kind), commonest])
    return Listing(title, {"Topic": TEXT, "Reviews": COUNT, "Share": SHARE, "Most often": TEXT}, rows)


def costs(figures: Figures) -> Listing:
    material = figures.material
    form, finer = (WHOLE, TENTHS) if material.is_nps else (TENTHS, HUNDREDTHS)
    columns = {"Complaint about": TEXT, "Share of rated": SHARE, f"Lower by, in {material.unit}": form}
    columns |= {"95% from": form, "95% to": form, "Lost from the average": finer}
    rows = [
        [material.topics[cost.topic].title, cost.share, *cost.lost, cost.from_average if cost.is_clear else "not clear"]
        for cost in figures.costs
    ]
    note = (
        "How much lower a review with the complaint is rated, with the other topics held fixed; then that, times how "
        f"common it is. This is an association in {counted(len(figures.rated))}, and no proof of cause."
    )
    return Listing("What to fix first", columns, rows, note)


def _allowing(differences: Differences) -> str:
    found = "Only what is beyond chance is listed" if differences.found else "Nothing differs beyond chance"
    return f"{found}, allowing for {counted(differences.comparisons, 'comparison')}."


def changes(figures: Figures) -> Listing:
    columns = {"What": TEXT, "Change": TEXT, "Earlier": COUNT, "Earlier %": SHARE, "Later": COUNT, "Later %": SHARE}
    if figures.sides is None:
        return Listing("What changed", columns, [])
    rows = [
        [subject_of(figures.material, each), direction_of(each), each.rest_hits, each.rest_share, each.hits, each.share]
        for each in figures.changes.found
    ]
    earlier, later = (f"{side.name} ({counted(int(side.has.sum()))})" for side in figures.sides)
    return Listing("What changed", columns, rows, f"From {earlier} to {later}. {_allowing(figures.changes)}")


def shifts(figures: Figures) -> Listing:
    columns = {"What": TEXT, "Change": TEXT, "Since": TEXT, "Before %": SHARE, "Since then %": SHARE}
    rows = [
        [subject_of(figures.material, each), direction_of(each), each.part, each.rest_share, each.share]
        for each in figures.shifts.found
    ]
    return Listing("Over the whole time", columns, rows, _allowing(figures.shifts))


def contrasts(figures: Figures) -> Listing:
    columns = {"Column": TEXT, "Group": TEXT, "What": TEXT, "Reviews": COUNT, "Share": SHARE, "The rest": SHARE}
    rows = [
        [category.name, each.part, subject_of(figures.material, each), each.size, each.share, each.rest_share]
        for category in figures.material.categories
        for each in figures.contrasts(category).found
    ]
    note = "Only what is beyond chance is listed, allowing for the comparisons within each column."
    return Listing("Groups that differ", columns, rows, note)


def _part_columns(material: Material) -> dict[str, Format]:
    return {"Reviews": COUNT} | _kind_columns(material) | _average_column(material)


def _part_rows(figures: Figures, parts: Parts, cells: dict[int | None, list[Any]]) -> list[list[Any]]:
    """A row for each part that has reviews, and each topic that `cells` names."""
    material, counts, rows = figures.material, figures.counts, []
    kinds = material.main_kinds
    hits = {topic: [parts.count(counts.having(topic, kind)).tolist() for kind in kinds] for topic in cells}
    averages = [None if math.isnan(value) else value for value in figures.averages(parts).tolist()]
    for part, size in enumerate(parts.count(counts.reviews).tolist()):
        for topic in cells if size else ():
            shares = [figure for own in hits[topic] for figure in (own[part], own[part] / size)]
            rows.append([parts.names[part], *cells[topic], size, *shares])
            if material.scale:
                rows[-1].append(averages[part])
    return rows


def _every_topic(figures: Figures) -> dict[int | None, list[Any]]:
    return {topic: _topic_cells(figures.material, topic) for topic in figures.counts.topics}


def periods(figures: Figures) -> Listing:
    columns = {"Period": TEXT} | _part_columns(figures.material)
    return Listing(f"By {figures.unit}", columns, _part_rows(figures, figures.by_period, {None: []}))


def groups(figures: Figures, category: Category) -> Listing:
    rows = _part_rows(figures, Parts(category.values, category.reviews), {None: []})
    return Listing(f"By {category.name}", {"Group": TEXT} | _part_columns(figures.material), rows)


def topics_by_period(figures: Figures) -> Listing:
    columns = {"Period": TEXT} | _topic_columns(figures.material) | _part_columns(figures.material)
    return Listing("Topics by period", columns, _part_rows(figures, figures.by_period, _every_topic(figures)))


def topics_by_group(figures: Figures) -> Listing:
    rows = [
        [category.name, *row]
        for category in figures.material.categories
        for row in _part_rows(figures, Parts(category.values, category.reviews), _every_topic(figures))
    ]
    columns = {"Column": TEXT, "Group": TEXT} | _topic_columns(figures.material) | _part_columns(figures.material)
    return Listing("Topics by group", columns, rows)


def topics_by_question(figures: Figures) -> Listing:
    material = figures.material
    rows = [
        [question, *_topic_cells(material, topic), counts.total, *_kind_cells(counts, topic)]
        for question, counts in figures.by_question.items()
        for topic in counts.topics
        if counts.count(topic)
    ]
    columns = {"Question": TEXT} | _topic_columns(material) | {"Answers": COUNT} | _kind_columns(material)
    return Listing("Topics by question", columns, rows, "Each share is of those who answered the question.")


def accuracy(figures: Figures, with_intervals: bool = True) -> Listing:
    """Without all intervals, only the corrected shares keep theirs."""
    material = figures.material
    names = ["Precision", "Recall", "F1", "Corrected mentions", "Corrected complaints"]
    bounded = names if with_intervals else names[3:]
    columns = {"Topic": TEXT, "Checked": COUNT}
    for name in names:
        columns |= dict.fromkeys([name, f"{name} from", f"{name} to"] if name in bounded else [name], SHARE)
    rows, confidences = [], set()
    for topic in figures.counts.topics:
        measured = material.topics[topic].measured or Measurement(0)
        row: list[Any] = [material.topics[topic].title, measured.checked or NOT_CHECKED]
        estimates = (measured.precision, measured.recall, measured.f1, measured.share, measured.complaint_share)
        for name, estimate in zip(names, estimates, strict=True):
            row += list(estimate or [None] * len(Estimate._fields))[: 3 if name in bounded else 1]
        rows.append(row)
        confidences |= {percent(measured.confidence)} if measured.checked else set()
    note = (
        "Precision is how much of what the model found a person agreed with, and recall how much of what the person "
        f"found the model did. A corrected share allows for both. Intervals are at {' or '.join(sorted(confidences))}."
    )
    return Listing("How sure we are", columns, rows, note if confidences else "")


def rankings(figures: Figures) -> dict[str, Listing]:
    """What to fix, what people like and what they ask for, by their sections of the page."""
    material = figures.material
    titles = ranking_titles(material)
    listings = {SECTIONS[kind]: ranking(figures, kind, titles[kind]) for kind in material.main_kinds}
    return listings | ({"fix": costs(figures)} if figures.has_clear_cost else {})
