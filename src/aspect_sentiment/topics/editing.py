"""Edits of a codebook's rows. No row is ever dropped and no id used again, so checks keep their topics."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ..processing.topic_requests import Topic, Topics, name_key, parse_topics
from ..store.codebook import TopicRow, codebook_of, topics_of

Named = int | str  # an id, or a name


def _clean(name: str) -> str:
    if not isinstance(name, str) or not name.strip():
        raise ValueError("A topic needs a name.")
    (cleaned,) = parse_topics([" ".join(name.split())])
    return cleaned


class Tree:
    """Topics under parents, with those that have left the codebook or were merged into others."""

    def __init__(self, rows: Iterable[TopicRow]) -> None:
        self._rows = {row.id: row for row in rows}

    def rows(self) -> list[TopicRow]:
        """As they are stored. A parent leaves the codebook with its last topic."""
        ordered = []
        for top in self._under(None):
            own = self._under(top.id)
            ordered += [top, *own] if own or not top.is_parent else []
        listed = {row.id for row in ordered}
        ordered += [replace(row, is_listed=False) for number, row in sorted(self._rows.items()) if number not in listed]
        if codebook := codebook_of(ordered):
            parse_topics(topics_of(codebook))
        return ordered

    def _under(self, parent: int | None) -> list[TopicRow]:
        return [row for row in self._rows.values() if row.is_listed and row.parent == parent]

    def _change(self, number: int, **fields: Any) -> None:
        self._rows[number] = replace(self._rows[number], **fields)

    def _place(self, number: int, before: int | None = None) -> None:
        order = [each for each in self._rows if each != number]
        order.insert(len(order) if before is None else order.index(before), number)
        self._rows = {each: self._rows[each] for each in order}

    def _named(self, name: str, is_parent: bool, is_listed: bool = True) -> TopicRow | None:
        alike = (row for row in self._rows.values() if (row.is_parent, row.is_listed) == (is_parent, is_listed))
        named = (row for row in alike if name_key(row.name) == name_key(name))
        return max(named, key=lambda row: row.id, default=None)

    def _refuse_taken(self, name: str, is_parent: bool, own: int | None = None) -> None:
        if (other := self._named(name, is_parent)) and other.id != own:
            kind = "parent" if is_parent else "topic"
            raise ValueError(
                f"There is a {kind} called {other.name!r:.60} already. Choose another name, or merge them."
            )

    def find(self, topic: Named) -> TopicRow:
        """A name that both a topic and a parent have means the topic."""
        if isinstance(topic, str):
            row = self._named(topic, is_parent=False) or self._named(topic, is_parent=True)
        else:
            row = self._rows.get(topic)
        if row is None or not row.is_listed:
            raise ValueError(f"The codebook has no topic {topic!r:.60}.")
        return row

    def _enter(self, name: str, is_parent: bool, known: TopicRow | None = None) -> int:
        """A name that the codebook once had is that topic again, with its checks."""
        row = known or self._named(name, is_parent, is_listed=False)
        row = row or TopicRow(max(self._rows, default=-1) + 1, name, None if is_parent else name)
        phrase = name if row.phrase == row.name else row.phrase
        self._rows[row.id] = replace(row, name=name, phrase=phrase, parent=None, merged_into=None, is_listed=True)
        self._place(row.id)
        return row.id

    def _parent(self, parent: Named | None) -> int | None:
        """The parent's id. A topic that is taken for one goes under a new parent of its own name."""
        if parent is None:
            return None
        if isinstance(parent, str):
            row = self._named(parent, is_parent=True) or self._named(parent, is_parent=False)
            if row is None or row.parent is not None:
                return self._enter(_clean(parent), is_parent=True)
        else:
            row = self.find(parent)
        if row.is_parent:
            return row.id
        if row.parent is not None:
            raise ValueError(f"A codebook has two levels, and {row.name!r:.60} is on the second.")
        heading = self._named(row.name, is_parent=True)
        number = heading.id if heading else self._enter(row.name, is_parent=True)
        self._place(number, before=row.id)
        self._change(row.id, parent=number)
        return number

    def _mean(self, number: int, topic: Topic) -> None:
        phrase = topic.read_as or self._rows[number].phrase
        self._change(number, description=topic.description or "", examples=topic.examples, phrase=phrase)

    def add(self, name: str, topic: Topic, parent: Named | None = None) -> int:
        name = _clean(name)
        self._refuse_taken(name, is_parent=False)
        heading, number = self._parent(parent), self._enter(name, is_parent=False)
        self._change(number, parent=heading, phrase=name)
        self._mean(number, topic)
        if heading is not None and topic.parent_description:
            self._change(heading, description=topic.parent_description)
        return number

    def rename(self, topic: Named, name: str) -> None:
        row, name = self.find(topic), _clean(name)
        self._refuse_taken(name, row.is_parent, row.id)
        self._change(row.id, name=name)

    def describe(self, topic: Named, description: str | None, examples: Any, read_as: str | None) -> None:
        row = self.find(topic)
        if row.is_parent and (examples or read_as):
            raise ValueError(f"{row.name!r:.60} is a parent. The model reads only its topics, so describe those.")
        fields = {
            "description": (row.description if description is None else description).strip() or None,
            "examples": row.examples if examples is None else examples or (),
            "read_as": None if read_as is None or row.is_parent else read_as.strip() or row.name,
        }
        self._mean(row.id, parse_topics({row.name: fields})[row.name])

    def move(self, topic: Named, parent: Named | None, before: Named | None = None) -> None:
        row = self.find(topic)
        if row.is_parent and parent is not None:
            raise ValueError(f"A codebook has two levels, so the parent {row.name!r:.60} cannot go under another.")
        heading, sibling = self._parent(parent), None if before is None else self.find(before)
        if sibling and sibling.parent != heading:
            raise ValueError(f"{sibling.name!r:.60} is under another parent, so nothing can go before it here.")
        self._change(row.id, parent=heading)
        if sibling is None or sibling.id != row.id:
            self._place(row.id, sibling.id if sibling else None)

    def merge(self, topics: Sequence[Named], into: Named) -> None:
        """Parents that merge pool their topics. A parent that is merged into a topic brings all of its own."""
        target = self.find(into)
        others = [row for row in map(self.find, topics) if row.id != target.id]
        if not others:
            raise ValueError(f"Name another topic to merge into {target.name!r:.60}.")
        for other in others:
            if target.is_parent and not other.is_parent:
                raise ValueError(f"{target.name!r:.60} is a parent. Move {other.name!r:.60} under it instead.")
            for row in self._under(other.id) if other.is_parent else [other]:
                if target.is_parent:
                    self.move(row.id, target.id)
                elif row.id != target.id:
                    self._absorb(row.id, target.id)

    def _absorb(self, number: int, target: int) -> None:
        for row in list(self._rows.values()):
            if number in (row.id, row.merged_into):
                self._change(row.id, merged_into=target, parent=None, is_listed=False)

    def splittable(self, topic: Named) -> TopicRow:
        row = self.find(topic)
        if row.is_parent:
            raise ValueError(f"{row.name!r:.60} is a parent. Split one of its topics, or add one.")
        return row

    def split(self, topic: Named, parts: Topics) -> list[int]:
        """The parts take the topic's place, under its parent or else under its name. One may be the topic itself."""
        row = self.splittable(topic)
        if len(parts) < 2:
            raise ValueError("Name at least two topics to split it into.")
        parent, numbers = self._parent(row.id) if row.parent is None else row.parent, []
        for name, meaning in parts.items():
            if name_key(name) != name_key(row.name):
                numbers.append(self.add(name, meaning, parent))
                self._place(numbers[-1], before=row.id)
                continue
            numbers.append(row.id)
            if meaning.description or meaning.examples:
                self._mean(row.id, meaning)
        self._change(row.id, is_listed=row.id in numbers)
        return numbers

    def delete(self, topic: Named) -> None:
        row = self.find(topic)
        for own in self._under(row.id):
            self.move(own.id, None, before=row.id)
        self._change(row.id, is_listed=False)

    def replace(self, topics: Topics) -> None:
        """A topic is known by its name, or else by the one that the model reads. What was merged into it stays so."""
        before = [row for row in self._rows.values() if row.is_listed]
        parents = {name_key(row.name): row for row in before if row.is_parent}
        by_name = {name_key(row.name): row for row in before if not row.is_parent}
        known = {name: by_name.pop(name_key(name), None) for name in topics}
        by_phrase = {name_key(row.phrase or ""): row for row in by_name.values()}
        known = {
            name: row or by_phrase.pop(name_key(topics[name].read_as or name), None) for name, row in known.items()
        }
        for row in before:
            self._change(row.id, is_listed=False)
        headings: dict[str | None, int] = {}
        for name, topic in topics.items():
            if topic.parent and topic.parent not in headings:
                headings[topic.parent] = self._enter(topic.parent, True, parents.get(name_key(topic.parent)))
            if topic.parent and topic.parent_description:
                self._change(headings[topic.parent], description=topic.parent_description)
            number = self._enter(name, False, known[name])
            self._change(number, parent=headings.get(topic.parent))
            self._mean(number, topic)
        for name, topic in topics.items():
            for included, meaning in topic.includes:
                number = self._enter(included, is_parent=False)
                self._mean(number, meaning)
                self._absorb(number, self.find(name).id)

    def restore(self, rows: Sequence[TopicRow]) -> None:
        """Whatever has come since leaves the codebook."""
        if unknown := [row for row in rows if row.id not in self._rows]:
            raise ValueError(f"This analysis never had the topic {unknown[0].name!r:.60}, so that state is another's.")
        kept = {row.id: row for row in rows}
        self._rows = kept | {
            row.id: replace(row, is_listed=False, merged_into=None) for row in self._rows.values() if row.id not in kept
        }
