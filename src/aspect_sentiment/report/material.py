"""A report's contents, made safe to share and ready to count. Every format reads this, and none the raw contents."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..masking import mask_contacts
from .categories import LEAST_GROUP, Category, choose_categories
from .contents import NONE, Contents, Flags, Floats, Integers, Measurement, ReportOptions, Topic
from .mentions import REQUESTS, aspects_as_topics, kinds_of_labels, list_mentions, shared_answers
from .periods import UNDATED, day_of
from .reasons import find_reasons

PROMOTER, PASSIVE = 9, 7  # the least score of each
NPS_GROUPS = ("Detractors", "Passives", "Promoters")


@dataclass
class Heading:
    """A topic or an aspect as a report lists it.

    Attributes:
        title: The name, after its parent's where another topic has it too.
        family: Its own position, and those of the topics under it.
    """

    name: str
    title: str
    parent: int | None
    family: list[int]
    description: str = ""
    measured: Measurement | None = None


def _headings(codebook: Sequence[Topic], names: Sequence[str]) -> list[Heading]:
    uses, headings = Counter(names), []
    for position, (topic, name) in enumerate(zip(codebook, names, strict=True)):
        title = name if uses[name] == 1 or topic.parent is None else f"{names[topic.parent]} / {name}"
        headings.append(Heading(name, title, topic.parent, [position], topic.description, topic.measured))
    for position, heading in enumerate(headings):
        parent = heading.parent
        while parent is not None and position not in headings[parent].family:
            headings[parent].family.append(position)
            parent = headings[parent].parent
    return headings


def _in_order(exports: Sequence[str], days: Integers) -> tuple[list[str], Integers]:
    """The exports from the earliest to the latest, and the position of each review's.

    Files are not always named or added in that order, so their dates decide. Without those, their last reviews do:
    an export also takes over the older reviews that were edited in it.
    """
    names = list(dict.fromkeys(reversed(exports)))[::-1]
    positions = {name: position for position, name in enumerate(names)}
    export = np.array([positions[name] for name in exports], dtype=int)
    dated = [days[(export == position) & (days != UNDATED)] for position in range(len(names))]
    if not names or not all(map(len, dated)):
        return names, export
    order = np.argsort([np.median(own) for own in dated], kind="stable")
    return [names[position] for position in order], np.argsort(order)[export]


class Material:
    """Reviews are known by their positions. The last of the `topics` holds what fits none of the others.

    Attributes:
        texts: Each review's answers, with a line end between them.
        counted: Whether a review has any text, and so counts in the shares.
        ratings: NaN where a review has none, as `days` is `UNDATED`.
        outcomes: The ratings, or for an NPS 100, 0 and -100, whose mean is the score.
    """

    def __init__(self, contents: Contents, options: ReportOptions) -> None:
        reviews, found = contents.reviews, contents.findings
        self.mask = str if options.keep_contacts else mask_contacts
        self.title, self.is_masked = self.mask(options.title), not options.keep_contacts
        self.ids, self.rows, self.questions = list(reviews.ids), list(reviews.rows), list(reviews.texts)
        self.model, self.measured, self.scale = contents.model, contents.measured, reviews.ratings
        self.kinds = kinds_of_labels(contents.labels)[0]
        self.main_kinds = list(range(REQUESTS + (found.request is not None)))
        self.has_topics = contents.codes is not None

        self.answers, spans = shared_answers(contents, options.keep_contacts)
        self.texts = ["\n".join(own) for own in zip(*self.answers, strict=True)]
        self.answered: Flags = np.array([[bool(text.strip()) for text in own] for own in self.answers], dtype=bool)
        self.counted: Flags = np.any(self.answered, axis=0)
        lengths = np.array([[len(text) + 1 for text in own] for own in self.answers], dtype=np.int32)
        shifts = (lengths.cumsum(axis=0) - lengths)[found.question.astype(int), found.review.astype(int)]
        spans = np.where(spans == NONE, NONE, spans + shifts[:, None]).astype(np.int32)

        if contents.codes is None:
            codebook, codes, notes = aspects_as_topics(contents, self.texts, spans, options)
        else:
            codebook, codes, notes = list(contents.codebook), contents.codes, []
        self.no_topic = len(codebook)
        codebook.append(Topic("Fits no topic" if self.has_topics else "A rare aspect, or none"))
        self.topics = _headings(codebook, [self.mask(topic.name) for topic in codebook])
        for heading in self.topics:
            heading.description = self.mask(heading.description)
        self.mentions = list_mentions(contents, codes, self.no_topic, spans)
        self.reasons = find_reasons(self.mentions, self.texts, found.vectors)

        dates = reviews.dates or [None] * len(self.ids)
        self.days: Integers = np.array([UNDATED if when is None else day_of(when) for when in dates], dtype=int)
        self.ratings: Floats = np.array(self.scale.values if self.scale else [None] * len(self.ids), dtype=float)
        exports, self.export = _in_order(reviews.exports or (), self.days)
        self.exports = list(map(self.mask, exports))
        columns = {name: cells for name, cells in reviews.columns.items() if options.by or name != reviews.date_column}
        self.categories, left_out = choose_categories(columns, options.by, self.counted.tolist(), self.mask)
        if self.is_nps:
            self._add_category("NPS group", NPS_GROUPS, np.nan_to_num(self.outcomes / 100 + 1, nan=NONE).astype(int))
        if len(self.exports) > 1:
            self._add_category("Export", self.exports, self.export)
        self.warnings = [self.mask(warning) for warning in contents.warnings]
        self.notes = [self.mask(note) for note in (*contents.notes, *notes, *left_out)]

    def _add_category(self, name: str, values: Sequence[str], reviews: Integers) -> None:
        sizes = np.bincount(reviews[self.counted & (reviews != NONE)], minlength=len(values))
        if (sizes >= LEAST_GROUP).sum() > 1 and all(category.name != name for category in self.categories):
            is_shown = (reviews != NONE) & (sizes[reviews] >= LEAST_GROUP)
            self.categories.append(Category(name, list(values), np.where(is_shown, reviews, NONE), is_ordered=True))

    @property
    def is_nps(self) -> bool:
        return self.scale is not None and self.scale.is_nps

    @property
    def is_sentiment(self) -> bool:
        """Whether the model's labels mean complaints and praise."""
        return self.kinds[0] == "Complaints"

    @property
    def unit(self) -> str:
        return "NPS points" if self.is_nps else "stars" if self.scale and self.scale.high <= 5 else "points"

    @cached_property
    def outcomes(self) -> Floats:
        if not self.is_nps:
            return self.ratings
        return np.select(
            [np.isnan(self.ratings), self.ratings >= PROMOTER, self.ratings >= PASSIVE], [np.nan, 100, 0], -100
        )

    @cached_property
    def is_repeat(self) -> Flags:
        """Whether an earlier review has the same text."""
        hashes = np.array([hash(text.strip().casefold()) for text in self.texts], dtype=np.int64)
        repeats = self.counted.copy()
        repeats[np.unique(hashes, return_index=True)[1]] = False
        return repeats
