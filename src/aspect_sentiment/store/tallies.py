"""How many reviews each topic has, and which findings show it. Quick enough to follow every edit of the codebook."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..processing.words import Span
from .codebook import TOPIC_IDS, read_assignments, read_numbers
from .database import Database, as_json
from .findings import NONE, Ids, StoredModel, judgement_of, read_findings, vectors_of
from .reviews import HAS_WORDS, read_stored

CANDIDATES_FOR_A_QUOTE = 12
AROUND_A_QUOTE = 120  # characters on either side of its words
_ENDS = (". ", "! ", "? ", "\n")


@dataclass(frozen=True)
class Quote:
    """`text` is a part of the review, in which `start` and `end` mark the words."""

    review: int
    text: str
    start: int
    end: int
    label: str


def _evenly(values: Ids, count: int) -> Ids:
    return values[np.linspace(0, len(values) - 1, min(count, len(values))).astype(int)]


def _excerpt(text: str, words: Span) -> Span:
    """The sentences of the words, or as many whole words of them as are near."""
    start, end = max(words[0] - AROUND_A_QUOTE, 0), min(words[1] + AROUND_A_QUOTE, len(text))
    before = [found + len(mark) for mark in _ENDS if (found := text.rfind(mark, start, words[0])) >= 0]
    after = [found + 1 for mark in _ENDS if (found := text.find(mark, words[1], end)) >= 0]
    if start:
        start = text.find(" ", start, words[0]) + 1 or start
    if end < len(text):
        end = max(text.rfind(" ", words[1], end), words[1])
    return max(before, default=start), min(after, default=end)


class Tally:
    """The rows of the `code_sources` view as columns. That view is slow, so only checked reviews go through it."""

    def __init__(self, database: Database, model: StoredModel) -> None:
        self.database, self.model = database, model
        positions = " ".join(f"WHEN ? THEN {position}" for position in range(len(model.labels)))
        kinds = read_numbers(
            database,
            f"review * {len(model.labels)} + CASE label {positions} END",
            "findings WHERE model = ? ORDER BY id",
            *(*model.labels, model.id),
        )
        firsts, counts = np.divmod(
            np.sort(
                read_numbers(database, f"first_finding * {TOPIC_IDS} + findings", "encodings WHERE model = ?", model.id)
            ),
            TOPIC_IDS,
        )
        self._ids = np.repeat(firsts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        self._owners, labels = np.divmod(kinds, len(model.labels))
        findings, topics = np.divmod(read_assignments(database), TOPIC_IDS)
        places = np.searchsorted(self._ids, findings)
        codes = np.stack([self._owners[places], topics, labels[places], findings])
        checked = read_numbers(database, "review", "checks")
        rows = database.execute(
            f"""SELECT review, topic, CASE label {positions} ELSE {NONE} END, coalesce(finding, {NONE})
            FROM code_sources WHERE review IN (SELECT value FROM json_each(?))""",
            *(*model.labels, as_json(checked.tolist())),
        ).fetchall() if len(checked) else []  # fmt: skip
        of_checked = np.array(rows, np.int64).reshape(-1, 4).T
        self.review, self.topic, self.label, self.finding = np.hstack(
            [codes[:, ~np.isin(codes[0], checked)], of_checked]
        )

    def _of(self, topics: Collection[int]) -> NDArray[Any]:
        return np.flatnonzero(np.isin(self.topic, list(topics), kind="table"))

    def count(self, topics: Collection[int]) -> tuple[int, dict[str, int]]:
        """The reviews that have any of the topics, each counted once, and those that have one with each label."""
        own = self._of(topics)
        reviews, labels = self.review[own], self.label[own]
        by_label = {
            label: int(np.count_nonzero(np.bincount(reviews[labels == position])))
            for position, label in enumerate(self.model.labels)
        }
        return int(np.count_nonzero(np.bincount(reviews))), by_label

    def findings(self, topics: Collection[int]) -> Ids:
        found = self.finding[self._of(topics)]
        return found[found != NONE]

    def unfitted_reviews(self) -> Ids:
        """Those that are not blank, and have no topic."""
        reviews = read_numbers(self.database, "id", "reviews")
        blank = read_numbers(
            self.database,
            "review",
            f"""encodings WHERE findings = 0 AND NOT EXISTS (
                SELECT 1 FROM texts WHERE texts.review = encodings.review AND {HAS_WORDS}
            )""",
        )
        return reviews[~np.isin(reviews, np.concatenate([self.review, blank]))]

    def findings_in(self, reviews: Ids) -> Ids:
        return self._ids[np.isin(self._owners, reviews)]

    def quotes(self, findings: Ids, count: int, typical: bool = True) -> list[Quote]:
        """From different reviews and in different words. The typical are nearest to the middle of a sample."""
        if not count or not len(findings):
            return []
        sample = as_json(_evenly(findings, CANDIDATES_FOR_A_QUOTE * count).tolist())
        found = read_findings(self.database, self.model, "id IN (SELECT value FROM json_each(?))", sample)
        nearness = np.random.default_rng(0).random(len(found))
        if typical:
            vectors = vectors_of(self.database, self.model, found)
            nearness = vectors @ vectors.mean(axis=0)
        quotes: dict[int, Quote] = {}
        said = set()
        for row in found[np.lexsort((-nearness, found["opinion_start"] == NONE))]:
            quote = self._quote(row)
            words = quote.text[quote.start : quote.end].casefold() or quote.text
            if quote.review not in quotes and words not in said:
                quotes[quote.review] = quote
                said.add(words)
            if len(quotes) == count:
                break
        return list(quotes.values())

    def _quote(self, row: Any) -> Quote:
        ((number, _, review),) = read_stored(self.database, "id = ?", int(row["review"]))
        text, spans = review.texts[row["text"]].text, list(filter(None, judgement_of(row, self.model.labels).pair))
        words = (min(start for start, _ in spans), max(end for _, end in spans)) if spans else (0, 0)
        start, end = _excerpt(text, words) if spans else (0, 2 * AROUND_A_QUOTE)
        return Quote(number, text[start:end], words[0] - start, words[1] - start, self.model.labels[row["label"]])
