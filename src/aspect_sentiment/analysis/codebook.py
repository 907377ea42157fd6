"""`analysis.codebook`: the topics with their counts and quotes, their edits, and proposals."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..processing.topic_requests import Topic, Topics, parse_topics
from ..store.codebook import TopicRow, read_codebook, read_numbers, read_tree, topics_of
from ..store.findings import StoredModel, current_model
from ..store.lessons import taught_topics
from ..store.tallies import Quote, Tally
from ..topics.editing import Named, Tree
from ..topics.files import write_topics
from ..topics.proposal import Proposal, TooFewOpinions
from .coding import NO_TOPIC_HEAD, Coder
from .proposing import topics_in_store

LATEST_REVIEWS = 2000  # of the last export, and as many that have no topic, are searched for additions


@dataclass(frozen=True)
class Entry:
    """A topic or a parent. `reviews` and each of `labels` count a review once, however many of its topics it has."""

    id: int
    name: str
    parent: int | None
    is_parent: bool
    description: str
    examples: tuple[str, ...]
    read_as: str | None
    includes: list[str]
    reviews: int
    labels: dict[str, int]
    quotes: list[Quote]


@dataclass(frozen=True)
class Unfitted:
    """The reviews that have no topic."""

    reviews: int
    quotes: list[Quote]


def _family(rows: Sequence[TopicRow], number: int) -> list[int]:
    return [row.id for row in rows if row.is_listed and number in (row.id, row.parent)]


class Codebook:
    """A topic is given by its id or its name. Each edit is saved whole or not at all, and changes no check.

    A parent is a heading: it has the reviews of its topics, and goes with the last of them.
    """

    def __init__(self, coder: Coder) -> None:
        self._coder, self._database = coder, coder.database
        self._tallied: tuple[object, Tally] | None = None

    def _tally(self) -> Tally | None:
        """It is kept until this connection or another writes."""
        if (model := current_model(self._database)) is None:
            return None
        version = self._database.value("PRAGMA data_version"), self._database.value("SELECT total_changes()")
        if self._tallied is None or self._tallied[0] != version:
            self._tallied = version, Tally(self._database, model)
        return self._tallied[1]

    def entries(self, quotes: int = 3) -> list[Entry]:
        """The tree in its order, each parent before its topics, with counts and so many typical quotes."""
        with self._database.reading():
            rows, tally = read_tree(self._database), self._tally()
            return [self._entry(row, rows, tally, quotes) for row in rows if row.is_listed and tally]

    @staticmethod
    def _entry(row: TopicRow, rows: Sequence[TopicRow], tally: Tally, quotes: int) -> Entry:
        family = _family(rows, row.id)
        reviews, labels = tally.count(family)
        return Entry(
            id=row.id,
            name=row.name,
            parent=row.parent,
            is_parent=row.is_parent,
            description=row.description,
            examples=row.examples,
            read_as=row.phrase,
            includes=[other.name for other in rows if other.merged_into == row.id],
            reviews=reviews,
            labels=labels,
            quotes=tally.quotes(tally.findings(family), quotes) if quotes else [],
        )

    def quotes(self, topic: Named, count: int = 10) -> list[Quote]:
        with self._database.reading():
            rows, tally = read_tree(self._database), self._tally()
            family = _family(rows, Tree(rows).find(topic).id)
            return tally.quotes(tally.findings(family), count) if tally else []

    def unfitted(self, quotes: int = 20) -> Unfitted:
        with self._database.reading():
            if (tally := self._tally()) is None:
                return Unfitted(0, [])
            reviews = tally.unfitted_reviews()
            return Unfitted(len(reviews), tally.quotes(tally.findings_in(reviews), quotes, typical=False))

    @contextmanager
    def _editing(self) -> Iterator[Tree]:
        with self._database.one_writer():
            with self._database.reading():
                tree = Tree(read_tree(self._database))
            yield tree
            self._coder.set_codebook(tree.rows())

    def add(self, name: str, description: str | None = None, examples: Any = (), parent: Named | None = None) -> int:
        """Returns its id. A `parent` that the codebook lacks is made."""
        with self._editing() as tree:
            number = tree.add(name, Topic(), parent)
            tree.describe(number, description, examples, None)
        return number

    def extend(self, topics: Any) -> list[int]:
        """Add several at once, given as the pipeline takes them."""
        with self._editing() as tree:
            return [tree.add(name, topic, topic.parent) for name, topic in parse_topics(topics).items()]

    def rename(self, topic: Named, name: str) -> None:
        """The model goes on reading the old name, so no review moves."""
        with self._editing() as tree:
            tree.rename(topic, name)

    def describe(
        self, topic: Named, description: str | None = None, examples: Any = None, read_as: str | None = None
    ) -> None:
        """Change what the model reads. `None` leaves a part as it is, and an empty one clears it."""
        with self._editing() as tree:
            tree.describe(topic, description, examples, read_as)

    def move(self, topic: Named, parent: Named | None, before: Named | None = None) -> None:
        """Put it under a parent, or with `None` at the top, and last unless `before` another. No review moves."""
        with self._editing() as tree:
            tree.move(topic, parent, before)

    def merge(self, topics: Named | Sequence[Named], into: Named, name: str | None = None) -> None:
        """`into` gains the reviews and the checks of `topics`, and may take a new name."""
        with self._editing() as tree:
            target = tree.find(into).id
            tree.merge([topics] if isinstance(topics, int | str) else topics, target)
            if name is not None:
                tree.rename(target, name)

    def split(self, topic: Named, into: Any) -> list[int]:
        """Replace a topic by what the pipeline takes as `topics`. Returns their ids."""
        with self._editing() as tree:
            return tree.split(topic, parse_topics(into))

    def delete(self, topic: Named) -> None:
        """A parent's topics stay, at the top."""
        with self._editing() as tree:
            tree.delete(topic)

    def replace(self, topics: Topics) -> None:
        with self._editing() as tree:
            tree.replace(parse_topics(topics))

    def state(self) -> list[dict[str, Any]]:
        """The codebook as plain JSON, for `restore`."""
        with self._database.reading():
            rows = read_tree(self._database)
        kept = (row for row in rows if row.is_listed or row.merged_into is not None)
        return [asdict(row) | {"examples": list(row.examples)} for row in kept]

    def restore(self, state: Sequence[Mapping[str, Any]]) -> None:
        """Go back, or forward, to a `state` of this analysis. Checks that were made since stay."""
        with self._editing() as tree:
            tree.restore([TopicRow(**{**row, "examples": tuple(row["examples"])}) for row in state])

    def export(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write a file that `topics` takes, in the format of its suffix. Only JSON holds what was taught."""
        with self._database.reading():
            model, codebook = current_model(self._database), read_codebook(self._database)
            is_json = Path(path).suffix.lower() == ".json"
            topics = taught_topics(self._database, model, codebook) if model and is_json else topics_of(codebook)
        if not topics:
            raise ValueError("The codebook has no topics yet.")
        write_topics(topics, Path(path), self._database.path, overwrite)

    def _model(self) -> StoredModel:
        with self._database.one_writer():
            model = self._coder.use_model()
        if model.topic_rule is None:
            raise ValueError(NO_TOPIC_HEAD)
        return model

    def propose(self) -> Proposal:
        """A whole codebook that would suit the reviews. Like the other proposals, it changes nothing."""
        return topics_in_store(self._database, self._model(), self._coder.analyser)

    def propose_additions(self) -> Proposal:
        """Topics that the codebook lacks, perhaps none: in the reviews that have no topic, and in the last export.

        The last export is read whole, as a new problem is often filed under the nearest old topic.
        """
        database, model = self._database, self._model()
        with database.reading():
            known, tally = topics_of(read_codebook(database)), Tally(database, model)
            last = read_numbers(database, "id", "reviews WHERE export = (SELECT max(export) FROM reviews)")
            latest = [np.sort(reviews)[-LATEST_REVIEWS:] for reviews in (last, tally.unfitted_reviews())]
        findings = tally.findings_in(np.concatenate(latest))
        return topics_in_store(database, model, self._coder.analyser, known, findings)

    def propose_split(self, topic: Named) -> Proposal:
        """Parts for `split`, found in what is said of the topic. One may be the topic itself."""
        database, model = self._database, self._model()
        with database.reading():
            row = Tree(read_tree(database)).splittable(topic)
            others = topics_of([other for other in read_codebook(database) if other.id != row.id])
            findings = Tally(database, model).findings([row.id])
        proposal = topics_in_store(database, model, self._coder.analyser, others, findings, within_a_topic=True)
        if len(proposal.topics) < 2:
            raise TooFewOpinions(f"What is said of {row.name!r:.60} falls into no parts. Name them yourself.")
        return proposal
