"""The figures of a report: analysed reviews reduced to the compact data that its page counts."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..processing.words import Span, addresses, overlaps
from .grouping import name_aspects, term_key
from .layout import COLUMN, Prediction
from .quoting import choose_texts, page_bytes
from .reasons import Embed, Wording, name_reasons, wording_of

LABEL_ORDER = ("positive", "neutral", "negative")
NEW, EMPTY, DUPLICATE = range(3)


class Mention(NamedTuple):
    review: int
    term: str | None
    aspect: Span | None
    opinion: Span | None
    topic: str | None
    label: str
    percent: int


@dataclass
class Findings:
    """Each review's place in its file and its text, and what was found in them."""

    places: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    has_topics: bool = False

    def add(self, review: int, predictions: Sequence[Prediction], shifts: Mapping[str, int]) -> None:
        """`shifts` says where each text column begins in the review's text. Parts of a web address are left out."""
        links = addresses(self.texts[review]) if predictions else []
        for each in predictions:
            self.has_topics |= "topic" in each
            shift, starts = shifts.get(each.get(COLUMN, ""), 0), {"start": "end", "opinion_start": "opinion_end"}
            aspect, opinion = (
                None if each.get(start) is None else (each[start] + shift, each[end] + shift)
                for start, end in starts.items()
            )
            if each["label"] is not None and not any(overlaps(aspect or opinion, link) for link in links):
                verdict = each.get("topic"), each["label"], round(100 * each["score"])
                self.mentions.append(Mention(review, each["aspect"], aspect, opinion, *verdict))


def _states(texts: Sequence[str]) -> list[int]:
    seen, states = set[int](), []
    for text in texts:
        key = hash(" ".join(text.casefold().split()))
        states.append(EMPTY if not text.strip() else DUPLICATE if key in seen else NEW)
        seen.add(key)
    return states


def _reasons(found: Findings, heading: Callable[[Mention], Any], names: Mapping[str, str], embed: Embed | None) -> Any:
    """Each mention's reason, or `None`."""
    worded = {index: each for index, each in enumerate(found.mentions) if each.opinion}
    wordings = []
    for each in worded.values():
        text = found.texts[each.review]
        key = term_key(f"{names[each.term] if each.term else ''} {text[slice(*each.opinion or ())]}")
        shown = wording_of(text, filter(None, (each.aspect, each.opinion)))
        wordings.append(Wording((heading(each), each.label), each.review, key, shown))
    reasons = dict(zip(worded, name_reasons(wordings, embed), strict=True))
    return [reasons.get(index) for index in range(len(found.mentions))]


def report_figures(
    found: Findings,
    facets: dict[str, Any],
    groups: Mapping[str, str],
    asked: Sequence[str] = (),
    embed: Embed | None = None,
) -> dict[str, Any]:
    """What the page's script reads. Results are listed by topic where they have one, and else by aspect.

    A mention is `[review, topic, label, reason]` as indices, and where the page holds its text also its percent and
    four offsets. Topic 0 and reason 0 are for what has none. The topics that were `asked` for show even if unused.
    """
    names = name_aspects(Counter(each.term for each in found.mentions if each.term), groups)
    notes = list(facets["notes"])
    if unused := sorted(set(groups.values()) - set(names.values())):
        notes.append(f"No aspect belongs to {'these groups' if unused[1:] else 'this group'}: {', '.join(unused)}.")

    def heading(mention: Mention) -> str | None:
        return mention.topic if found.has_topics else mention.term and names[mention.term]

    def indexed(values: Sequence[str | None]) -> dict[str | None, int]:
        return {value: index for index, value in enumerate(dict.fromkeys([None, *values]))}

    reason_of = _reasons(found, heading, names, embed)
    topics, reasons = indexed([*asked, *map(heading, found.mentions)]), indexed(reason_of)
    seen = {each.label for each in found.mentions}
    labels = list(LABEL_ORDER) if seen <= set(LABEL_ORDER) else sorted(seen)
    mentions: list[list[int | None]] = [
        [each.review, topics[heading(each)], labels.index(each.label), reasons[reason]]
        for each, reason in zip(found.mentions, reason_of, strict=True)
    ]
    figures = facets | {
        "heading": "Topics" if found.has_topics else "Aspects",
        "topics": ["Fits no topic" if found.has_topics else "Names no aspect", *list(topics)[1:]],
        "asked": [topics[name] for name in asked],
        "reasons": ["Other wording", *list(reasons)[1:]],
        "labels": labels,
        "places": found.places,
        "states": _states(found.texts),
        "mentions": mentions,
        "texts": [None] * len(found.texts),
        "notes": notes,
    }
    _add_texts(figures, found)
    return figures


def _add_texts(figures: dict[str, Any], found: Findings) -> None:
    days, ratings = (figures[name] or figures["states"] for name in ("days", "ratings"))
    marks = Counter(each.review for each in found.mentions)
    kinds: list[set[Hashable]] = [
        {(state, days[review] is None, ratings[review] is None, review in marks)}
        for review, state in enumerate(figures["states"])
    ]
    for review, *kind in figures["mentions"]:
        kinds[review].add(tuple(kind))
    kept = choose_texts(found.texts, kinds, marks, page_bytes(figures))
    for review in kept:
        figures["texts"][review] = found.texts[review]
    for mention, each in zip(figures["mentions"], found.mentions, strict=True):
        if each.review in kept:
            mention += [each.percent, *(each.aspect or (None, None)), *(each.opinion or ())]
    if len(kept) < len(found.texts):
        held = f"To stay small, the page holds the texts of {len(kept):,} of the {len(found.texts):,} rows."
        figures["notes"].append(f"{held} Quotes and search use those, and every figure uses all.")
