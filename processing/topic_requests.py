"""Checking the topics that a user asks for."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, NamedTuple

MAX_TOPICS = 200
MAX_EXAMPLES = 50
MAX_PHRASE_CHARACTERS = 1000


class Topic(NamedTuple):
    """What a user says of a topic, beside its name."""

    description: str | None = None
    examples: tuple[str, ...] = ()


Topics = dict[str, Topic]


def name_key(name: str) -> str:
    """Names that differ only in letter case and spacing are the same name."""
    return " ".join(name.casefold().split())


def described(name: str, description: str) -> str:
    """A topic as one phrase, in training and in use."""
    return f"{name}: {description}"


def _phrases(values: Any, what: str, limit: int) -> tuple[str, ...]:
    """A bare string is a list of one. No more than the limit is read, as an iterator may have no end."""
    if isinstance(values, bytes | set | frozenset) or not isinstance(values, Iterable):
        raise TypeError(f"{what} must be a list of strings, but is {type(values).__name__}.")
    listed = [values] if isinstance(values, str) else list(islice(values, limit + 1))
    if len(listed) > limit:
        raise ValueError(f"{what} is over the limit of {limit} entries.")
    for value in listed:
        if not isinstance(value, str):
            raise TypeError(f"{what} must hold only strings, but has {value!r:.60}.")
        if not value.strip():
            raise ValueError(f"{what} has an empty entry.")
        if len(value) > MAX_PHRASE_CHARACTERS:
            raise ValueError(f"{what} has an entry over the limit of {MAX_PHRASE_CHARACTERS:,} characters.")
    return tuple(map(str, listed))


def _topic(name: str, meaning: Any) -> Topic:
    """A string is a description, a list holds examples, and a mapping has either or both under those keys."""
    fields: Mapping[str, Any]
    if isinstance(meaning, Topic):
        fields = meaning._asdict()
    elif isinstance(meaning, Mapping):
        fields = meaning
    else:
        fields = {"description" if isinstance(meaning, str) else "examples": meaning}
    if unknown := [key for key in fields if key not in Topic._fields]:
        raise TypeError(f"The topic {name!r:.60} can have {' and '.join(Topic._fields)}, but has {unknown[0]!r:.60}.")
    description, examples = fields.get("description"), fields.get("examples")
    if description is not None:
        (description,) = _phrases([description], f"The description of the topic {name!r:.60}", 1)
    what = f"The list of examples of the topic {name!r:.60}"
    return Topic(description, () if examples is None else _phrases(examples, what, MAX_EXAMPLES))


def parse_topics(topics: Any) -> Topics:
    """Check a name, a list of names, or a mapping from names to what they mean."""
    names = _phrases(topics, "`topics`", MAX_TOPICS)
    if not names:
        raise ValueError("`topics` is empty. Name at least one topic, or leave it out.")
    seen = set()
    for name in names:
        if (key := name_key(name)) in seen:
            raise ValueError(f"`topics` has {name!r:.60} twice.")
        seen.add(key)
    meanings = topics if isinstance(topics, Mapping) else {}
    return {name: _topic(name, meanings.get(name)) for name in names}
