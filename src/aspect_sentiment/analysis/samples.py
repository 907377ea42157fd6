"""A sample of reviews to check, as a table, and taking back that table or any other coding."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..masking import mask_contacts
from ..pipelines.topic_assigner import TopicAssigner
from ..processing.topic_requests import name_key
from ..processing.words import plain
from ..reviews.options import ReadingOptions
from ..reviews.records import Text
from ..reviews.texts import decoded
from ..store.checks import Check, current_topics, offered_topics, read_check, read_draw, write_check
from ..store.codebook import read_codebook, read_tree, topic_ids
from ..store.database import Database
from ..store.lessons import remove_outside_texts, write_outside_texts
from ..store.reviews import read_layout, read_stored, was_removed
from ..tables.cells import listed
from ..tables.escapes import encodable
from ..teaching.codings import CHECKED, REVIEW, Coding, Codings, Vocabulary, read_codings
from ..teaching.estimates import LEAST_CHECKS
from .checking import draw, model_to_check

RANDOM_SHARE = 0.6
SPARE_CODES = 2  # empty pairs of cells in the fullest row
LEAST_CODES = 4
MAX_SAMPLE = 5000
COMPARED_CHARACTERS = 200  # of a row's text with its review's, as a cell may not hold all of it


def _as_one(texts: Sequence[Text]) -> str:
    if len(texts) == 1:
        return texts[0].text
    return "\n".join(f"{text.question or text.column}: {text.text}" for text in texts if text.text.strip())


def sample_rows(
    database: Database, assigner: TopicAssigner, size: int, at_random: int | None, keep_contacts: bool
) -> list[dict[str, Any]]:
    """The two kinds are shuffled together, so that whoever stops early has some of both."""
    if not 1 <= size <= MAX_SAMPLE:
        raise ValueError(f"`size` must be from 1 to {MAX_SAMPLE:,}, but is {size}.")
    if at_random is None:
        missing = LEAST_CHECKS - database.value("SELECT count(*) FROM checks WHERE is_random")
        at_random = min(max(round(RANDOM_SHARE * size), missing), size)
    if not 0 <= at_random <= size:
        raise ValueError(f"`random` must be from 0 to `size`, which is {size}, but is {at_random}.")
    drawn = draw(database, None, at_random)
    drawn += draw(database, assigner, size - at_random)
    drawn += draw(database, None, size - len(drawn), skip=[each.review for each in drawn])
    if not drawn:
        raise ValueError(f"Every review of {database.name} is checked.")
    random.Random(0).shuffle(drawn)
    names = {topic.id: topic.name for topic in read_codebook(database)}
    width, rows = max(LEAST_CODES, *(len(each.codes) + SPARE_CODES for each in drawn)), []
    for each in drawn:
        text = _as_one(each.texts)
        row = {REVIEW: each.review, "text": text if keep_contacts else mask_contacts(text), CHECKED: None}
        codes = [(names[topic], label) for topic, label in each.codes]
        for number, code in enumerate(codes + [(None, None)] * (width - len(codes)), 1):
            row[f"topic {number}"], row[f"label {number}"] = code
        rows.append(row | {"drawn": "at random" if each.is_random else "to teach"})
    return rows


def _text_key(text: str) -> str:
    """A CSV has an apostrophe before a text that begins like a formula, and an export may have HTML's escapes."""
    return name_key(plain(encodable(decoded(text))).strip().lstrip("'"))


def _spellings(texts: Sequence[Text]) -> set[str]:
    """A review's text as `reviews()` gives it, and as a sample does."""
    return {_as_one(texts), "\n".join(text.text for text in texts)}


class _Finder:
    """Which stored reviews a coding speaks of."""

    def __init__(self, database: Database) -> None:
        self.database = database

    @cached_property
    def _by_text(self) -> dict[str, list[int]]:
        reviews = defaultdict(list)
        for number, _, review in read_stored(self.database):
            for key in set(map(_text_key, _spellings(review.texts))):
                reviews[key].append(number)
        return reviews

    def _agrees(self, review: int | None, text: str | None) -> bool:
        stored = [each for _, _, each in read_stored(self.database, "id = ?", review)]
        if not stored or text is None:
            return bool(stored)
        spellings = (form(own) for own in _spellings(stored[0].texts) for form in (str, mask_contacts))
        return any(_text_key(own)[:COMPARED_CHARACTERS] == _text_key(text)[:COMPARED_CHARACTERS] for own in spellings)

    def reviews(self, coding: Coding) -> list[int]:
        """A number or a key counts if the text agrees. A text alone stands for every review that has it."""
        keyed = self.database.value("SELECT id FROM reviews WHERE key = ?", coding.key and encodable(coding.key))
        for review in (coding.review, keyed):
            if review is not None and review < 2**63 and self._agrees(review, coding.text):
                return [review]
        return self._by_text.get(_text_key(coding.text), []) if coding.text else []


@dataclass
class Taken:
    """What a coding gives: checks of stored reviews, and of texts that the analysis does not hold."""

    checks: dict[int, Check] = field(default_factory=dict)
    outside: dict[str, Check] = field(default_factory=dict)
    inside: list[str] = field(default_factory=list)  # the texts of `checks`, which may have been outside before
    notes: list[str] = field(default_factory=list)


def _vocabulary(database: Database) -> Vocabulary:
    """A topic that has left the codebook is still known, so that its checks are there if it comes back."""
    layout = read_layout(database)
    former = {name_key(row.name): row.id for row in read_tree(database) if not row.is_parent}
    return Vocabulary(
        former | topic_ids(database), model_to_check(database).labels, layout.text_columns, layout.key_column
    )


def _asked(database: Database, codings: Codings, reviews: Iterable[int]) -> set[int]:
    """The topics that a coding has a column for, or that a sample offered, or else all. And any that it uses."""
    if codings.topics:
        return set(codings.topics)
    draws = [set(draw.asked) for review in reviews if codings.has_marks and (draw := read_draw(database, review))]
    used = {topic for coding in codings.checked for topic, _ in coding.codes}
    return used.union(set.intersection(*draws) if draws else offered_topics(database))


def _is_gone(database: Database, coding: Coding) -> bool:
    """The text of a review that was removed must not come back with its coding."""
    if coding.key:
        return coding.text is None or was_removed(database, coding.key)
    return coding.review in {review for (review,) in database.execute("SELECT review FROM removed")}


def _without_a_column(database: Database, codings: Codings) -> list[str]:
    missing = [topic.name for topic in read_codebook(database) if codings.topics and topic.id not in codings.topics]
    return [f"It has no column for {listed(missing)}, and so says nothing of those."] if missing else []


def take_codings(database: Database, source: Any, options: ReadingOptions, is_random: bool) -> Taken:
    """Read and match all of a coding. Nothing is written."""
    codings, finder, taken = read_codings(source, _vocabulary(database), options), _Finder(database), Taken()
    if not codings.checked:
        reason = f"No row has yes under {CHECKED!r}" if codings.unmarked else "It has no rows"
        raise ValueError(f"{codings.name} teaches nothing. {reason}.")
    found = [finder.reviews(coding) for coding in codings.checked]
    asked, gone = _asked(database, codings, (review for own in found for review in own)), 0
    current = current_topics(database)
    for coding, reviews in zip(codings.checked, found, strict=True):
        check = Check.of(coding.codes, asked)
        if not reviews and _is_gone(database, coding):
            gone += 1
        elif not reviews and coding.review is not None:
            raise ValueError(
                f"{coding.place}: {database.name} has no such review as {coding.review}. "
                "The row may be of another analysis, or its review was edited since. Nothing was taught."
            )
        elif not reviews and coding.text:
            taken.outside[coding.text] = check
        elif coding.text:
            taken.inside.append(coding.text)
        for review in reviews:
            drawn, old = read_draw(database, review), read_check(database, review)
            measures = (is_random and review == reviews[0]) or (drawn and drawn.is_random) or (old and old.is_random)
            earlier = taken.checks[review].codes if review in taken.checks else ()
            taken.checks[review] = Check.of([*earlier, *check.codes], asked, bool(measures)).after(old, current)
    if not (taken.checks or taken.outside):
        raise ValueError(f"{codings.name} teaches nothing, as none of its reviews is in {database.name}.")
    at_random = sum(check.is_random for check in taken.checks.values())
    taken.notes.append(f"{codings.name}: checks of {len(taken.checks):,} reviews, {at_random:,} of them random.")
    counts = {
        f"Left out, with no yes under {CHECKED!r}": codings.unmarked,
        "Left out, as the analysis does not hold them": gone,
        "Texts that are not in the analysis, which teach but are not counted": len(taken.outside),
    }
    taken.notes += _without_a_column(database, codings)
    taken.notes += [f"{what}: {count:,}." for what, count in counts.items() if count]
    return taken


def write_taken(database: Database, taken: Taken) -> None:
    remove_outside_texts(database, taken.inside)
    write_outside_texts(database, taken.outside)
    for review, check in taken.checks.items():
        write_check(database, review, check)
