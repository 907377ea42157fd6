"""From a store's checks to its lessons."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..pipelines.lessons import as_taught, no_lessons
from ..pipelines.topic_assigner import TopicAssigner
from ..store.checks import Check, Code, current_topics, read_checks
from ..store.codebook import StoredTopic
from ..store.database import Database, as_json
from ..store.findings import NONE, StoredModel, read_findings, vectors_of
from ..store.lessons import OutsideText, read_outside_texts, write_held_out, write_lessons
from ..teaching.examples import ANY_LABEL, Candidates, Examples, Flags
from ..teaching.fitting import fit, held_out_codes

CODER_WEIGHT = 0.5  # of a language model's check, beside a person's


class CodeGrid:
    """Between codes and their flags, which have a place for each topic of the codebook and each label of the model."""

    def __init__(self, database: Database, model: StoredModel, codebook: Sequence[StoredTopic]) -> None:
        self.ids, self.labels = [topic.id for topic in codebook], [*model.labels, None]
        self._places = {old: self.ids.index(new) for old, new in current_topics(database).items()}

    def flags(self, reviews: Sequence[Iterable[Code]]) -> Flags:
        """A label that this model lacks counts as a mention."""
        flags = np.zeros((len(reviews), len(self.ids), len(self.labels)), dtype=bool)
        for own, codes in zip(flags, reviews, strict=True):
            for topic, label in codes:
                if topic in self._places:
                    own[self._places[topic], self.labels.index(label) if label in self.labels else ANY_LABEL] = True
        return flags

    def codes(self, flags: Flags) -> list[Code]:
        return [Code(self.ids[topic], self.labels[label]) for topic, label in np.argwhere(flags)]

    def asked(self, checks: Sequence[Check]) -> Flags:
        """`[checks, topics]`: whether the topic, or one that was merged into it, was there to be chosen."""
        asked = np.zeros((len(checks), len(self.ids)), dtype=bool)
        for own, check in zip(asked, checks, strict=True):
            own[list(check.decides(self._places))] = True
        return asked

    def examples(self, candidates: Candidates, checks: Sequence[Check]) -> Examples:
        weights = np.array([CODER_WEIGHT if check.coder else 1 for check in checks], np.float32)
        return Examples(
            candidates, self.flags([check.codes for check in checks]), self.asked(checks) * weights[:, None]
        )


def stored_candidates(database: Database, model: StoredModel, reviews: Sequence[int]) -> Candidates:
    """The findings of some reviews, which are given in ascending order."""
    found = read_findings(database, model, "review IN (SELECT value FROM json_each(?))", as_json(list(reviews)))
    found = found[np.argsort(found["review"], kind="stable")]
    has_opinion = found["opinion_start"] != NONE
    return Candidates(
        review=np.searchsorted(reviews, found["review"]),
        text=found["text"],
        label=found["label"],
        has_opinion=has_opinion,
        is_whole_text=~has_opinion & (found["aspect_start"] == NONE),
        vectors=vectors_of(database, model, found),
    )


def text_candidates(texts: Sequence[OutsideText], reviews: Sequence[int]) -> Candidates:
    """The findings of one text or more, where `reviews` has the position of each one's review."""
    sizes = [len(text.kinds) for text in texts]
    label, has_opinion, is_whole_text = np.array([kind for text in texts for kind in text.kinds], int).reshape(-1, 3).T
    return Candidates(
        review=np.repeat(reviews, sizes),
        text=np.repeat(np.arange(len(texts)), sizes),
        label=label,
        has_opinion=has_opinion.astype(bool),
        is_whole_text=is_whole_text.astype(bool),
        vectors=np.concatenate([text.vectors for text in texts]),
    )


def stored_examples(database: Database, model: StoredModel, grid: CodeGrid) -> tuple[list[int], Examples]:
    """The checked reviews, and the examples: theirs, and then those of the texts from outside."""
    checks, outside = read_checks(database), list(read_outside_texts(database, model).values())
    candidates = stored_candidates(database, model, list(checks))
    if outside:
        candidates = candidates.followed_by(text_candidates(outside, range(len(checks), len(checks) + len(outside))))
    return list(checks), grid.examples(candidates, [*checks.values(), *(text.check for text in outside)])


def learn(
    database: Database, model: StoredModel, codebook: Sequence[StoredTopic], assigner: TopicAssigner
) -> TopicAssigner:
    """Store the lessons of all checks, and for each review that may measure them, its codes by the others alone."""
    grid = CodeGrid(database, model, codebook)
    reviews, examples = stored_examples(database, model, grid)
    may_measure = database.execute(
        "SELECT review FROM checks WHERE is_random OR coder NOT NULL UNION SELECT review FROM draws WHERE is_random"
    )
    is_wanted = np.zeros(len(examples.codes), dtype=bool)
    is_wanted[: len(reviews)] = np.isin(reviews, [review for (review,) in may_measure])
    held_out = held_out_codes(examples, assigner, is_wanted)
    write_held_out(database, {reviews[place]: grid.codes(held_out[place]) for place in np.flatnonzero(is_wanted)})
    lessons = fit(examples, assigner)
    is_taught = (lessons != no_lessons(1, model.width)).any(axis=1)
    taught = {grid.ids[place]: as_taught(lessons[place], model.weights) for place in np.flatnonzero(is_taught)}
    write_lessons(database, taught, is_given=False)
    return assigner.with_lessons(lessons) if taught else assigner
