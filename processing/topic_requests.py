"""Checking the topics that a user asks for."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

MAX_TOPICS = 200
MAX_EXAMPLES = 50
MAX_PHRASE_CHARACTERS = 1000

Topics = dict[str, tuple[str, ...]]  # each name's example phrases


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


def parse_topics(topics: Any) -> Topics:
    """Check a name, a list of names, or a mapping from names to example phrases."""
    names = _phrases(topics, "`topics`", MAX_TOPICS)
    if not names:
        raise ValueError("`topics` is empty. Name at least one topic, or leave it out.")
    seen = set()
    for name in names:
        if (key := " ".join(name.casefold().split())) in seen:
            raise ValueError(f"`topics` has {name!r:.60} twice.")
        seen.add(key)
    examples = topics if isinstance(topics, Mapping) else {}
    listed = {name: () if examples.get(name) is None else examples[name] for name in names}
    if nested := [name for name, phrases in listed.items() if isinstance(phrases, Mapping)]:
        raise TypeError(f"The examples of the topic {nested[0]!r:.60} must be a list of strings, not a mapping.")
    return {
        name: _phrases(phrases, f"The list of examples of the topic {name!r:.60}", MAX_EXAMPLES)
        for name, phrases in listed.items()
    }
