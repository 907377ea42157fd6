"""What a report says in plain sentences: its answers, and how they were reached."""

from typing import NamedTuple

import numpy as np

from .categories import LEAST_GROUP
from .contents import NONE, Measurement
from .differences import Difference
from .figures import Figures
from .material import Material
from .mentions import COMPLAINTS, PRAISE, REQUESTS
from .periods import UNDATED, date_of
from .phrasing import capitalised, clipped, counted, decimal, listed, percent, signed, with_interval

NOT_CHECKED = "not checked"
LEAST_MAIN_REVIEWS, LEAST_MAIN_SHARE = 5, 0.05
SECTIONS = ("fix", "likes", "asks")  # of the page, for each kind's ranking


class Headline(NamedTuple):
    """An answer, the section that holds its evidence, and the topic and kind to open there."""

    lead: str
    text: str
    section: str
    topic: int | None = None
    kind: int = COMPLAINTS


def overview(figures: Figures) -> str:
    material, counts = figures.material, figures.counts
    facts = [counted(counts.total)]
    if counts.total and material.is_sentiment:
        facts.append(f"{percent(counts.share(None, COMPLAINTS))} with a complaint")
        facts.append(f"{percent(counts.share(None, PRAISE))} with praise")
    if figures.average and material.scale:
        average = figures.average.value
        out_of = f"{decimal(average)} of {material.scale.high:g}"
        facts.append(f"NPS {signed(average)}" if material.is_nps else f"average rating {out_of}")
    return " · ".join(facts)


def ranking_titles(material: Material) -> list[str]:
    if material.is_sentiment:
        return ["What to fix first", "What people like", "What people ask for"]
    return [f"Most often {material.kinds[COMPLAINTS]}", f"Most often {material.kinds[PRAISE]}", "What people ask for"]


def date_range(figures: Figures) -> str:
    days = figures.dated
    return f"{date_of(int(days.min()))} to {date_of(int(days.max()))}" if len(days) else ""


def subject_of(material: Material, difference: Difference, width: int | None = None) -> str:
    """As in "complaints about comfort", or "“hard seats” (comfort)". The topic's name is cut to `width`."""
    topic, kind, reason, _ = difference.series
    title = clipped(material.topics[topic].title, width)
    if reason != NONE:
        return f"“{material.reasons.names[reason]}” ({title})"
    name = material.kinds[kind]
    return f"{name.lower() if name.isalpha() else name} {'for' if kind == PRAISE else 'about'} {title}"


def direction_of(difference: Difference) -> str:
    return "new" if not difference.rest_hits else "rose" if difference.share > difference.rest_share else "fell"


def movement(material: Material, difference: Difference, width: int | None = None, is_shift: bool = False) -> str:
    subject, direction = subject_of(material, difference, width), direction_of(difference)
    start = "went from none" if direction == "new" else f"{direction} from {percent(difference.rest_share)}"
    if is_shift:
        return f"{subject} {start} before {difference.part} to {percent(difference.share)} since"
    return f"{subject} {start} to {percent(difference.share)}"


def _ranked(figures: Figures, topics: list[int], kind: int) -> list[str]:
    return [
        f"{figures.material.topics[topic].title} ({percent(figures.counts.share(topic, kind))})" for topic in topics
    ]


def main_reasons(figures: Figures, topic: int, kind: int) -> list[str]:
    """The commonest two, if enough reviews give them to speak for the topic."""
    least = max(LEAST_MAIN_REVIEWS, LEAST_MAIN_SHARE * figures.counts.count(topic, kind))
    reasons = [each for each in figures.counts.reasons(topic, kind)[:2] if len(each.reviews) >= least]
    return [f"“{figures.material.reasons.names[each.reason]}”" for each in reasons]


def _most_often(figures: Figures, topic: int, kind: int) -> str:
    names = main_reasons(figures, topic, kind)
    return f", most often {listed(names)}" if names else ""


def to_fix(figures: Figures) -> list[int]:
    """By their cost in the rating where any has a clear one, and else by their complaints."""
    return [cost.topic for cost in figures.costs if cost.is_clear] or figures.counts.ranking(COMPLAINTS)


def _fix_first(figures: Figures) -> Headline:
    material, topics = figures.material, to_fix(figures)
    if not topics:
        return Headline("Fix first", "No complaint names a topic.", "topics")
    first, share = topics[0], percent(figures.counts.share(topics[0], COMPLAINTS))
    title = capitalised(material.topics[first].title)
    text = f"{title}. {share} of reviews complain of it{_most_often(figures, first, COMPLAINTS)}."
    if figures.has_clear_cost:
        lost = decimal(figures.costs[0].lost.value, 0 if material.is_nps else 1)
        text += f" Those reviews are {lost} {material.unit} lower, other things being equal."
    if others := _ranked(figures, topics[1:3], COMPLAINTS):
        text += f" Then {listed(others)}."
    return Headline("Fix first", text, "fix", first)


def _commonest(figures: Figures, kind: int, lead: str, verb: str) -> Headline:
    topics, section = figures.counts.ranking(kind), SECTIONS[kind]
    if not topics:
        return Headline(lead, "Nothing that names a topic.", "topics")
    title, share = figures.material.topics[topics[0]].title, percent(figures.counts.share(topics[0], kind))
    text = f"{capitalised(title)}. {share} of reviews {verb}{_most_often(figures, topics[0], kind)}."
    if others := _ranked(figures, topics[1:3], kind):
        text += f" Then {listed(others)}."
    return Headline(lead, text, section, topics[0], kind)


def _changed(figures: Figures) -> list[Headline]:
    material, headlines = figures.material, []
    if figures.sides:
        earlier, later = figures.sides
        moves = [movement(material, each) for each in figures.changes.found[:2]]
        text = f"From {earlier.name} to {later.name}, {listed(moves) or 'nothing rose or fell beyond chance'}."
        headlines.append(Headline("What changed", text, "changes"))
    shift = figures.largest_shift
    if shift and all(each.series[:2] != shift.series[:2] for each in figures.changes.found):
        text = f"{capitalised(movement(material, shift, is_shift=True))}."
        headlines.append(Headline("Over the whole time", text, "trend", shift.series.topic, shift.series.kind))
    return headlines


def accuracy_text(measured: Measurement | None) -> str:
    if measured is None or not measured.checked:
        return NOT_CHECKED
    figures = {"precision": measured.precision, "recall": measured.recall, "F1": measured.f1}
    known = [f"{name} {with_interval(figure)}" for name, figure in figures.items() if figure]
    checked = f"{counted(measured.checked)} checked"
    return f"{', '.join(known)}, in {checked}" if known else f"{checked}, which is too few to measure"


def how_sure(material: Material) -> str:
    if material.measured and material.measured.checked:
        return f"Against a person's checks of random reviews: {accuracy_text(material.measured)}."
    if any(topic.measured and topic.measured.checked for topic in material.topics):
        return "A person has checked some topics on random reviews."
    return (
        "Not checked. A model read the reviews, and nobody has measured it on them, so read the quotes before you act."
    )


def headlines(figures: Figures) -> list[Headline]:
    material = figures.material
    if material.is_sentiment:
        answers = [_fix_first(figures), _commonest(figures, PRAISE, "People like", "praise it")]
    else:
        answers = [_commonest(figures, kind, f"Most {material.kinds[kind]}", "say so") for kind in (COMPLAINTS, PRAISE)]
    if REQUESTS in material.main_kinds:
        answers.append(_commonest(figures, REQUESTS, "People ask about", "make a request"))
    return [*answers, *_changed(figures), Headline("How sure", how_sure(material), "accuracy")]


def coverage(figures: Figures) -> list[str]:
    """The rows that are left out of some figure, or that a reader might expect to be."""
    material, total = figures.material, figures.counts.total
    undated = np.sum(material.counted & (material.days == UNDATED)) if len(figures.dated) else 0
    gaps = {
        "gave no result": total - figures.counts.count(None),
        "had no text, which leaves a row out of every share": len(material.ids) - total,
        "repeated an earlier text, which counts like any other": material.is_repeat.sum(),
        "had no usable date": undated,
        "had no usable rating": total - len(figures.rated) if material.scale else 0,
    }
    return [f"{counted(int(count))} {words}." for words, count in gaps.items() if count]


def method(figures: Figures) -> list[str]:
    material = figures.material
    reader = f"The model “{material.mask(material.model)}”" if material.model else "A model"
    sentences = [
        f"{reader} read {counted(figures.counts.total)}. "
        "Every share is of reviews: one that says a thing twice counts once."
    ]
    if figures.costs:
        sentences.append(
            "A complaint's cost is a regression of the rating on all complaints and praise. It is no proof of cause."
        )
    sentences.append(
        "A rise, fall or difference is named only if it passes Fisher's exact test at 5%, allowing for the number of "
        "comparisons. That allows for chance, and not for the model's mistakes."
    )
    masking = "Emails, phone numbers and card numbers are " + ("masked." if material.is_masked else "not masked.")
    return [*sentences, f"{masking} No group has fewer than {LEAST_GROUP} reviews."]
