"""The report as about ten slides, each with a finding as its title."""

import re
from itertools import zip_longest
from pathlib import Path

import numpy as np

from . import listings
from .contents import NONE
from .deck import BODY, FAINT, LEFT, RIGHT, Box, Deck, Paragraph
from .differences import LEAST_SIDE, Difference
from .figures import Figures, Quote
from .headlines import (
    coverage,
    date_range,
    headlines,
    how_sure,
    main_reasons,
    method,
    movement,
    overview,
    subject_of,
    to_fix,
)
from .material import NPS_GROUPS, Material
from .mentions import COMPLAINTS, PRAISE, REQUESTS
from .periods import UNDATED, date_of
from .phrasing import capitalised, clipped, counted, decimal, percent, signed, with_interval

KIND_COLOURS = ("BF3F29", "1C746A", "7048B6")
OTHER_COLOURS = ("1A5FB4", "C98A00", "666E7C")
PALE = "B5BCC7"
BARS = 10
QUOTES = 3
QUOTE_CONTEXT = 90  # characters on each side
TITLE_NAME = 60  # letters of a name in a title, so that the finding after it is never cut
MOST_PERIODS = 16
_SENTENCE_END = re.compile(r"[.!?]\s|[\n。\uff01\uff1f]")


def _title(material: Material, topic: int) -> str:
    return clipped(material.topics[topic].title, TITLE_NAME)


def _first_of(shown: int, count: int, noun: str) -> str:
    return f" These are the first {shown} of {counted(count, noun)}." if count > shown else ""


def _quote(material: Material, quote: Quote) -> Paragraph:
    """The sentence that the words stand in, or the part of it around them."""
    text = material.texts[quote.review]
    before, after = _SENTENCE_END.split(text[: quote.start])[-1], _SENTENCE_END.split(text[quote.end :])[0]
    if len(before) > QUOTE_CONTEXT:
        before = "…" + before[-QUOTE_CONTEXT:].split(" ", 1)[-1]
    if len(after) > QUOTE_CONTEXT:
        after = after[:QUOTE_CONTEXT].rsplit(" ", 1)[0] + "…"
    day = int(material.days[quote.review])
    source = f"Row {material.rows[quote.review]}" + ("" if day == UNDATED else f", {date_of(day)}")
    if len(material.exports) > 1:
        source += f", {material.exports[material.export[quote.review]]}"
    return Paragraph(f"“{(before + text[quote.start : quote.end] + after).strip()}”", aside=source)


def _quotes(figures: Figures, topics: list[int], kind: int) -> list[Paragraph]:
    """A few different sentences, from each topic in turn."""
    turns = zip_longest(*(figures.quotes(topic, kind, 2 * QUOTES) for topic in topics))
    different: dict[str, Paragraph] = {}
    for paragraph in (_quote(figures.material, quote) for turn in turns for quote in turn if quote):
        different.setdefault(paragraph.text.casefold(), paragraph)
    return list(different.values())[:QUOTES]


def _summary(deck: Deck, figures: Figures) -> None:
    material, answers = figures.material, headlines(figures)
    title = "In short"
    if material.is_sentiment and (topics := to_fix(figures)):
        title = f"In short: fix {_title(material, topics[0])} first"
    deck.add(title).text(BODY, [Paragraph(each.text, f"{each.lead}:") for each in answers], (22, 20, 18, 16, 14))


def _nps(deck: Deck, figures: Figures) -> None:
    material, score = figures.material, figures.average
    if not (material.is_nps and score):
        return
    shares = [float((material.outcomes[figures.rated] == outcome).mean()) for outcome in (-100, 0, 100)]
    title = f"The NPS is {signed(score.value)}: {percent(shares[2])} are promoters, and {percent(shares[0])} detractors"
    foot = (
        f"Of {counted(len(figures.rated), 'answer')}. The 95% interval is {signed(score.low)} to {signed(score.high)}."
    )
    deck.add(title, foot).bars(BODY, NPS_GROUPS, {"Share of answers": shares}, OTHER_COLOURS, "0%")


def _topics(deck: Deck, figures: Figures) -> None:
    material, counts = figures.material, figures.counts
    tops = [topic for topic in counts.topics if material.topics[topic].parent is None and counts.count(topic)]
    if not tops:
        return
    kind_name = "complaints" if material.is_sentiment else material.kinds[COMPLAINTS]
    share = percent(counts.share(tops[0], COMPLAINTS))
    title = f"{_title(material, tops[0])} draws the most {kind_name}: {share} of reviews"
    foot = f"The share of {counted(counts.total)} with each.{_first_of(BARS, len(tops), 'topic')}"
    series = {
        material.kinds[kind]: [counts.share(topic, kind) for topic in tops[:BARS]] for kind in (COMPLAINTS, PRAISE)
    }
    slide = deck.add(capitalised(title) if counts.count(tops[0], COMPLAINTS) else f"No topic draws {kind_name}", foot)
    slide.bars(BODY, [material.topics[topic].title for topic in tops[:BARS]], series, KIND_COLOURS, "0%")


def _costs(deck: Deck, figures: Figures) -> None:
    material, costs = figures.material, [cost for cost in figures.costs if cost.is_clear]
    if not costs:
        return
    digits, average = (1, "the NPS") if material.is_nps else (2, "the average rating")
    lost = f"{decimal(costs[0].from_average, digits)} {material.unit.removeprefix('NPS ')}"
    title = f"Complaints about {_title(material, costs[0].topic)} go with the largest loss: {lost} of {average}"
    slide = deck.add(title, listings.costs(figures).note + _first_of(BARS, len(costs), "clear cost"))
    series = {"Lost from the average": [cost.from_average for cost in costs[:BARS]]}
    names = [material.topics[cost.topic].title for cost in costs[:BARS]]
    slide.bars(BODY, names, series, KIND_COLOURS, "0." + "0" * digits)


def _reasons(deck: Deck, figures: Figures, topic: int) -> None:
    material, counts = figures.material, figures.counts
    reasons = counts.reasons(topic, COMPLAINTS)[:7]
    names = [material.reasons.names[each.reason] for each in reasons]
    title = f"{percent(counts.share(topic, COMPLAINTS))} complain of {_title(material, topic)}"
    foot = f"{counted(counts.count(topic, COMPLAINTS))} of {counts.total:,}."
    if not reasons:
        deck.add(title, foot).text(BODY, _quotes(figures, [topic], COMPLAINTS), (22, 18, 16))
        return
    if main := main_reasons(figures, topic, COMPLAINTS):
        title += f", most often {main[0]}"
    slide = deck.add(title, f"{foot} The bars count those that give each reason.")
    slide.bars(LEFT, names, {"Reviews": [len(each.reviews) for each in reasons]}, KIND_COLOURS, "#,##0")
    slide.text(RIGHT, _quotes(figures, [topic], COMPLAINTS), (20, 18, 16, 14))


def _ranking(deck: Deck, figures: Figures, kind: int, finding: str) -> None:
    material, counts = figures.material, figures.counts
    if not (ranked := counts.ranking(kind)):
        return
    topics = ranked[:7]
    title = finding.format(topic=_title(material, topics[0]), share=percent(counts.share(topics[0], kind)))
    slide = deck.add(title, f"The share of {counted(counts.total)}.{_first_of(len(topics), len(ranked), 'topic')}")
    series = {material.kinds[kind]: [counts.share(topic, kind) for topic in topics]}
    slide.bars(LEFT, [material.topics[topic].title for topic in topics], series, KIND_COLOURS[kind:], "0%")
    slide.text(RIGHT, _quotes(figures, topics[:QUOTES], kind), (20, 18, 16, 14))


def _trend(deck: Deck, figures: Figures) -> None:
    material, counts, parts, shift = figures.material, figures.counts, figures.by_period, figures.largest_shift
    drawn = [(shift.series.topic, shift.series.kind)] if shift else []
    drawn = list(dict.fromkeys([*drawn, *((topic, COMPLAINTS) for topic in to_fix(figures))]))[:3]
    sizes = parts.count(counts.reviews)
    periods = np.flatnonzero(sizes >= LEAST_SIDE)[-MOST_PERIODS:]
    if len(periods) < 2 or not drawn:
        return
    series = {}
    for topic, kind in drawn:
        shares = parts.count(counts.having(topic, kind)) / sizes
        series[f"{material.kinds[kind]}: {material.topics[topic].title}"] = shares[periods].tolist()
    labels = [f"{figures.periods[period].start_name} ({sizes[period]:,})" for period in periods]
    title = movement(material, shift, TITLE_NAME, is_shift=True) if shift else "no topic rose or fell beyond chance"
    foot = (
        f"The share of each {figures.unit}'s reviews, whose number is in brackets. It needs {LEAST_SIDE} to be drawn."
    )
    deck.add(capitalised(title), foot).lines(BODY, labels, series, [KIND_COLOURS[drawn[0][1]], *OTHER_COLOURS])


def _pairs(deck: Deck, title: str, foot: str, found: dict[str, Difference], sides: tuple[str, str]) -> None:
    shown = dict(list(found.items())[:7])
    series = {sides[0]: [each.rest_share for each in shown.values()], sides[1]: [each.share for each in shown.values()]}
    slide = deck.add(title, foot + _first_of(len(shown), len(found), "difference"))
    slide.bars(BODY, list(shown), series, (PALE, OTHER_COLOURS[0]), "0%")


def _changes(deck: Deck, figures: Figures) -> None:
    material, found = figures.material, figures.changes.found
    if figures.sides and found:
        earlier, later = (side.name for side in figures.sides)
        title = f"In {clipped(later, 30)}, {movement(material, found[0], TITLE_NAME)}"
        named = {capitalised(subject_of(material, each)): each for each in found}
        _pairs(deck, title, listings.changes(figures).note, named, (earlier, later))


def _groups(deck: Deck, figures: Figures) -> None:
    """The first column in which a group stands out."""
    material = figures.material
    for category in (each for each in material.categories if not each.is_ordered):
        if found := figures.contrasts(category).found:
            first = found[0]
            shares = f"{percent(first.share)} against {percent(first.rest_share)}"
            title = f"{clipped(first.part, 30)} stands out in {subject_of(material, first, TITLE_NAME)}: {shares}"
            named = {f"{clipped(each.part, 30)}: {subject_of(material, each)}": each for each in found}
            foot = f"By {clipped(category.name, 40)}. Only what is beyond chance is shown."
            _pairs(deck, title, foot, named, ("The rest", "This group"))
            return


def _questions(deck: Deck, figures: Figures) -> None:
    material, rows = figures.material, []
    for question, counts in figures.by_question.items():
        rows.append([question, f"{counts.total:,}"])
        for kind in material.main_kinds:
            top = next(iter(counts.ranking(kind)), NONE)
            rows[-1].append("" if top == NONE else f"{percent(counts.share(top, kind))} {material.topics[top].title}")
    if rows:
        question, counts = max(figures.by_question.items(), key=lambda item: item[1].count(None, COMPLAINTS))
        title = f"“{clipped(question, TITLE_NAME)}” brings the most {material.kinds[COMPLAINTS].lower()}"
        foot = f"The commonest topic of each kind, among those who answered.{_first_of(BARS, len(rows), 'question')}"
        head = ["Question", "Answers", *(material.kinds[kind] for kind in material.main_kinds)]
        deck.add(title, foot).table(BODY, [head, *rows[:BARS]], [4, 1.1, *(2.4 for _ in material.main_kinds)])


def _method(deck: Deck, figures: Figures) -> None:
    material, counts = figures.material, figures.counts
    overall = material.measured.f1 if material.measured else None
    lines = [Paragraph(how_sure(material)), *map(Paragraph, method(figures))]
    foot = " ".join(coverage(figures))
    if not any(topic.measured and topic.measured.checked for topic in material.topics):
        deck.add("Method: a model read the reviews, and its accuracy here is not checked", foot).text(
            BODY, lines, (18, 16)
        )
        return
    rows = [["Topic", "Complaints", "Corrected", "F1"]]
    for topic in counts.topics[:BARS]:
        measured = material.topics[topic].measured
        corrected, f1 = (measured.complaint_share, measured.f1) if measured else (None, None)
        rows.append([material.topics[topic].title, percent(counts.share(topic, COMPLAINTS))])
        rows[-1] += [with_interval(corrected) if corrected else "", percent(f1.value) if f1 else "not checked"]
    agreement = (
        f"agrees with a person's checks at an F1 of {percent(overall.value)}" if overall else "is partly checked"
    )
    slide = deck.add(f"Method: the model {agreement}", foot)
    slide.text(Box(0.6, 1.55, 5, 5.15), lines, (15, 14, 13, 12), FAINT)
    slide.table(Box(5.8, 1.6, 6.9, 5), rows, [2.5, 1.25, 1.95, 1.25], 12)


def write_slides(figures: Figures, path: Path) -> None:
    material = figures.material
    deck = Deck(material.title, [line for line in (overview(figures), date_range(figures), *material.warnings) if line])
    for add in (_summary, _nps, _topics, _costs):
        add(deck, figures)
    if material.is_sentiment:
        for topic in to_fix(figures)[:2]:
            _reasons(deck, figures, topic)
        _ranking(deck, figures, PRAISE, "People like {topic} most: {share} of reviews praise it")
    _ranking(deck, figures, REQUESTS, "Most requests are about {topic}: {share} of reviews make one")
    for add in (_questions, _trend, _changes, _groups, _method):
        add(deck, figures)
    deck.save(path)
