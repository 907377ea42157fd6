"""Keeping the findings and the codes of a store true to its reviews, its model and its codebook."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..pipelines.batching import map_on_threads
from ..pipelines.judgements import Vectors
from ..pipelines.lessons import check_model, lessons_of
from ..pipelines.topic_assigner import TopicAssigner
from ..pipelines.topic_rules import TopicRule
from ..processing.topic_requests import Topics, name_key, senses
from ..reviews.records import Review, Text
from ..store.codebook import StoredTopic, TopicRow, assign_topics, codebook_of, read_codebook, topic_ids, write_tree
from ..store.database import Database
from ..store.findings import (
    Finding,
    StoredModel,
    current_model,
    make_current,
    next_finding,
    read_phrases,
    register_model,
    write_findings,
    write_phrases,
)
from ..store.lessons import (
    has_examples,
    has_given_lessons,
    taught_topics,
    unread_outside_texts,
    write_lessons,
    write_outside_findings,
)
from ..store.reviews import (
    count_reviews,
    finish_export,
    read_layout,
    read_stored,
    start_export,
    update_review,
    write_layout,
    write_review,
)
from ..store.versions import keep_versions
from .analyser import Analyser
from .exports import Incoming
from .learning import learn
from .listener import Listener
from .matching import REWRITTEN, Added, Match, Matcher, State, give_keys

BATCH_REVIEWS = 512  # so many are saved at once
BATCH_CHARACTERS = 120_000
NO_TOPIC_HEAD = "This model has no head for topics. Use a ready model, or train with `--topics true`."

Item = TypeVar("Item")


class NewPhrases(Exception):
    """A codebook has words that no model has embedded for this analysis."""


def _batches(pairs: Iterable[tuple[Item, Review]]) -> Iterator[list[tuple[Item, Review]]]:
    batch, characters = [], 0
    for pair in pairs:
        batch.append(pair)
        characters += sum(len(text.text) for text in pair[1].texts)
        if len(batch) == BATCH_REVIEWS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _twins(incoming: Incoming, matches: Sequence[Match]) -> Iterator[str]:
    """A column that changes between exports, such as a count of votes, makes known reviews look new."""
    columns = Counter(match.differs_in for match in matches if match.differs_in)
    for column, _ in columns.most_common(1):
        yield (
            f"{columns.total():,} reviews of {incoming.name} count as new, though earlier ones have the same long "
            f"texts, since they differ in {column!r:.60}. If they are the same, start again with a `key_column`."
        )


def _what_is_read(codebook: Sequence[StoredTopic]) -> object:
    return {topic.id: senses(topic.name, topic.meaning) for topic in codebook}


class Coder:
    """Each step leaves the store whole: every review has findings of the current model, filed under the codebook."""

    def __init__(self, database: Database, given: Analyser, listener: Listener) -> None:
        self.database, self.listener = database, listener
        with database.reading():
            stored = current_model(database)
        self.is_model_given = given.model is not None or given.fast is not None or any(given.arguments.values())
        self.analyser = given if stored is None else self._as_before(given, stored)

    @staticmethod
    def _as_before(given: Analyser, stored: StoredModel) -> Analyser:
        """What the user has not chosen anew stays as it was."""
        arguments = stored.arguments | {name: value for name, value in given.arguments.items() if value is not None}
        loading = {}
        if given.model is None and given.fast is None:
            loading = {name: value for name, value in stored.loading.items() if value}
        return replace(given, arguments=arguments, default=stored.name, **loading)

    def _findings(self, reviews: Sequence[Review], columns: Sequence[str]) -> list[list[Finding]]:
        judged = self.analyser.judge(text for review in reviews for text in review.texts)
        return [
            [Finding(columns.index(text.column), *each) for text in review.texts for each in next(judged)]
            for review in reviews
        ]

    def _assigner(
        self, model: StoredModel, codebook: Sequence[StoredTopic], may_embed: bool = True, learnt: bool = False
    ) -> TopicAssigner:
        """The vectors of its phrases are stored, so the model is needed only for new ones.

        Only if `learnt` does it have the lessons of this analysis's own checks.
        """
        if model.topic_rule is None:
            raise ValueError(NO_TOPIC_HEAD)

        def embed(phrases: Sequence[str]) -> Vectors:
            with self.database.reading():
                known = read_phrases(self.database, model)
            if new := [phrase for phrase in dict.fromkeys(phrases) if phrase not in known]:
                if not may_embed:
                    raise NewPhrases
                vectors = dict(zip(new, self.analyser.embed(new), strict=True))
                with self.database.writing():
                    write_phrases(self.database, model, vectors)
                known |= vectors
            return np.array([known[phrase] for phrase in phrases])

        with self.database.reading():
            topics = taught_topics(self.database, model, codebook, only_given=not learnt)
        return TopicAssigner(topics, embed, TopicRule(**model.topic_rule))

    def _code_all(self, model: StoredModel, codebook: Sequence[StoredTopic], assigner: TopicAssigner) -> None:
        assign_topics(self.database, model, codebook, learn(self.database, model, codebook, assigner))

    def learn(self) -> None:
        """Fit the lessons to the checks as they are now, and code every review again."""
        with self.database.writing():
            model, codebook = current_model(self.database), read_codebook(self.database)
            if model and codebook:
                self._code_all(model, codebook, self._assigner(model, codebook, may_embed=False))

    def read_outside_texts(self, model: StoredModel) -> None:
        with self.database.reading():
            texts = unread_outside_texts(self.database, model)
        if texts:
            judged = list(self.analyser.judge(Text("text", None, text, text) for text in texts))
            with self.database.writing():
                for text, own in zip(texts, judged, strict=True):
                    write_outside_findings(self.database, model, text, (judgement for _, judgement in own))

    def check_lessons(self, topics: Topics) -> None:
        """Refuse what was taught to another model than the one that is going to code."""
        if any(topic.taught for topic in topics.values()):
            with self.database.reading():
                stored = None if self.is_model_given else current_model(self.database)
            model = stored or self.analyser.described()
            check_model(topics, model.weights)
            lessons_of(topics, model.width)

    def adopt_lessons(self, topics: Topics) -> None:
        """Keep what another analysis taught these topics, as the start for this one's own checks.

        Where there are checks already, the lessons may be their own, which would then measure themselves.
        """
        database = self.database
        with database.writing():
            model, ids = current_model(database), topic_ids(database)
            taught = {ids[name_key(name)]: topic.taught for name, topic in topics.items() if topic.taught}
            if model is None or not taught:
                return
            if has_examples(database):
                self.listener.say(f"{database.name} learns from its own checks, and not from what the topics bring.")
                return
            write_lessons(database, taught, is_given=True)
            self.learn()

    def stored_assigner(self, learnt: bool = True) -> TopicAssigner | None:
        """The one that gave the stored codes, if there is a codebook. It needs no model."""
        with self.database.reading():
            model, codebook = current_model(self.database), read_codebook(self.database)
            return self._assigner(model, codebook, may_embed=False, learnt=learnt) if model and codebook else None

    def use_model(self) -> StoredModel:
        """Load the model. If the stored findings are another's, they stay until this one has read every review."""
        database, described = self.database, self.analyser.described()
        with database.writing():
            codebook, old = read_codebook(database), current_model(database)
            if codebook and described.topic_rule is None:
                raise ValueError(f"{database.name} has topics. {NO_TOPIC_HEAD}")
            model, total = register_model(database, described), count_reviews(database)
            loses_lessons = old and old.weights != model.weights and has_given_lessons(database, old)
        if old is not None and old.id == model.id:
            return model
        if total:
            self.listener.say(
                f"{model.name} is not the model, or has not the settings, that analysed the {total:,} stored reviews. "
                "They are analysed again. The codebook and the checks stay."
            )
            if loses_lessons:
                self.listener.say(
                    "What the topics were taught elsewhere was for the other model, and no longer applies."
                )
            self._encode_again(model)
        assigner = self._assigner(model, codebook) if codebook else None
        if assigner:
            self.read_outside_texts(model)
        with database.writing():
            make_current(database, model)
            if assigner:
                self._code_all(model, codebook, assigner)
        if total:
            database.compact()
        return model

    def _encode_again(self, model: StoredModel) -> None:
        database, last = self.database, -1
        waiting = "NOT EXISTS (SELECT 1 FROM encodings WHERE encodings.review = reviews.id AND model = ?)"
        with database.reading():
            columns = read_layout(database).text_columns
            total = database.value(f"SELECT count(*) FROM reviews WHERE {waiting}", model.id)
        with self.listener.progress("Analysing again", total) as advance:
            while True:
                with database.reading():
                    stored = read_stored(database, f"id > ? AND {waiting}", last, model.id)
                    batch = next(_batches((number, review) for number, _, review in stored), None)
                    stored.close()
                if batch is None:
                    return
                found = self._findings([review for _, review in batch], columns)
                with database.writing():
                    for (last, _), findings in zip(batch, found, strict=True):
                        write_findings(database, model, last, findings)
                advance(len(batch))

    def set_codebook(self, rows: Sequence[TopicRow]) -> None:
        database, codebook = self.database, codebook_of(rows)
        with database.reading():
            model, old = current_model(database), read_codebook(database)
        if model is None or self.is_model_given:
            model = self.use_model()
        if not codebook or _what_is_read(codebook) == _what_is_read(old):
            with database.writing():
                write_tree(database, rows)
                if not codebook:
                    database.execute("DELETE FROM assignments")
            return
        try:
            assigner = self._assigner(model, codebook, may_embed=False)
        except NewPhrases:
            model = self.use_model()
            assigner = self._assigner(model, codebook)
        with database.writing():
            write_tree(database, rows)
            self._code_all(model, codebook, assigner)

    def add(self, incoming: Incoming) -> Added:
        """Store the export's new and changed reviews, a batch at a time."""
        database, layout = self.database, incoming.layout
        with database.writing():
            stored = read_layout(database)
            if layout.key_column and not stored.key_column:
                give_keys(database, layout.key_column)
                write_layout(database, replace(stored, key_column=layout.key_column))
            matches = list(Matcher(database, incoming))
        states = Counter(match.state for match in matches)
        to_encode = states[State.NEW] + states[State.RETOLD]
        warnings = [*self.analyser.warnings(incoming.table.texts()), *_twins(incoming, matches)] if to_encode else []
        for warning in warnings:
            self.listener.say(warning)
        model = self.use_model() if to_encode else None
        with database.writing():
            write_layout(database, layout)
            export = start_export(database, incoming.name, incoming.digest, incoming.columns, warnings)
            keep_versions(database, (match.review for match in matches if match.state in REWRITTEN))

        def reviews_that_are(*wanted: State) -> Iterator[tuple[int, Review]]:
            pairs = zip(matches, incoming, strict=True) if any(states[state] for state in wanted) else ()
            return ((match.review, review) for match, review in pairs if match.state in wanted)

        if model is not None:
            self.encode(model, export, reviews_that_are(State.NEW, State.RETOLD), to_encode)
        with database.writing():
            for number, review in reviews_that_are(State.UPDATED, State.WIDENED):
                update_review(database, number, review)
            finish_export(database, export)
        self.listener.say(f"{incoming.name}: {Added.of(states)}.")
        return Added.of(states)

    def encode(self, model: StoredModel, export: int, reviews: Iterable[tuple[int, Review]], total: int) -> None:
        """Store reviews under their numbers, with their findings and codes."""
        database = self.database
        with database.reading():
            columns, codebook = read_layout(database).text_columns, read_codebook(database)
        assigner = self._assigner(model, codebook, learnt=True) if codebook else None

        def read(batch: list[tuple[int, Review]]) -> tuple[list[tuple[int, Review]], list[list[Finding]]]:
            return batch, self._findings([review for _, review in batch], columns)

        # With a second batch under way, no core waits while the first is tokenized or written.
        threads = min(self.analyser.pipe.model.network().workers, 2)
        with self.listener.progress("Analysing", total) as advance:
            for batch, found in map_on_threads(read, _batches(reviews), threads):
                with database.writing():
                    for number, review in batch:
                        write_review(database, number, export, review)
                    first = next_finding(database)
                    for (number, _), findings in zip(batch, found, strict=True):
                        write_findings(database, model, number, findings)
                    if assigner:
                        assign_topics(database, model, codebook, assigner, first)
                advance(len(batch))
