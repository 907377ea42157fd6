"""Checking the topics that a user asks for."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, NamedTuple

MAX_TOPICS = 200
MAX_EXAMPLES = 50
MAX_PHRASE_CHARACTERS = 1000


class Taught(NamedTuple):
    """What checks taught one model of a topic. `pipelines.lessons` reads it."""

    model: str  # a hash of its weights
    terms: str  # little-endian float16, in base64


class Topic(NamedTuple):
    """What a user says of a topic, beside its name."""

    description: str | None = None
    examples: tuple[str, ...] = ()
    parent: str | None = None  # a heading, which the model does not read
    read_as: str | None = None  # the name that the model reads instead, so that a rename moves no review
    includes: tuple[tuple[str, "Topic"], ...] = ()  # the topics that were merged into it, by name
    taught: Taught | None = None
    parent_description: str | None = None  # for people, as the parent is


Topics = dict[str, Topic]


def name_key(name: str) -> str:
    """Names that differ only in letter case and spacing are the same name."""
    return " ".join(name.casefold().split())


def described(name: str, description: str) -> str:
    """A topic as one phrase, in training and in use."""
    return f"{name}: {description}"


def senses(name: str, topic: Topic) -> list[tuple[str, Topic]]:
    """All that the model reads of a topic and of those merged into it. The topic fits where one of these does."""
    return [
        (each.read_as or own_name, Topic(each.description, each.examples))
        for own_name, each in ((name, topic), *topic.includes)
    ]


def has_parents(topics: Topics) -> bool:
    return any(topic.parent for topic in topics.values())


def plain_topics(topics: Topics) -> dict[str, dict[str, Any]]:
    """The JSON form, which `parse_topics` takes back. What a topic lacks is left out."""
    plain = {}
    for name, topic in topics.items():
        fields = topic._asdict() | {"examples": list(topic.examples), "includes": plain_topics(dict(topic.includes))}
        fields["taught"] = topic.taught and topic.taught._asdict()
        plain[name] = {key: value for key, value in fields.items() if value}
    return plain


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


def _included(name: str, topics: Any) -> tuple[tuple[str, Topic], ...]:
    topics = dict(topics) if isinstance(topics, tuple) else topics
    if not isinstance(topics, Mapping):
        raise TypeError(f"`includes` of the topic {name!r:.60} must map names to what they mean.")
    included = parse_topics(topics)
    if any(topic.includes or topic.parent for topic in included.values()):
        raise ValueError(f"What the topic {name!r:.60} includes can have no `parent` or `includes` of its own.")
    return tuple(included.items())


def _taught(name: str, taught: Any) -> Taught | None:
    if taught is None or isinstance(taught, Taught):
        return taught
    is_whole = isinstance(taught, Mapping) and set(taught) == set(Taught._fields)
    if not is_whole or not all(isinstance(value, str) for value in taught.values()):
        raise TypeError(f"`taught` of the topic {name!r:.60} must be as an analysis gives it.")
    return Taught(**taught)


def _topic(name: str, meaning: Any) -> Topic:
    """A string is a description, a list holds examples, and a mapping has any of a `Topic`'s fields."""
    fields: Mapping[str, Any]
    if isinstance(meaning, Topic):
        fields = meaning._asdict()
    elif isinstance(meaning, Mapping):
        fields = meaning
    else:
        fields = {"description" if isinstance(meaning, str) else "examples": meaning}
    if unknown := [key for key in fields if key not in Topic._fields]:
        raise TypeError(f"The topic {name!r:.60} can have {', '.join(Topic._fields)}, but has {unknown[0]!r:.60}.")

    def phrase(key: str) -> str | None:
        value = fields.get(key)
        return None if value is None else _phrases([value], f"The {key} of the topic {name!r:.60}", 1)[0]

    examples, what = fields.get("examples"), f"The list of examples of the topic {name!r:.60}"
    return Topic(
        description=phrase("description"),
        examples=() if examples is None else _phrases(examples, what, MAX_EXAMPLES),
        parent=phrase("parent"),
        read_as=phrase("read_as"),
        includes=_included(name, fields["includes"]) if fields.get("includes") else (),
        taught=_taught(name, fields.get("taught")),
        parent_description=phrase("parent_description"),
    )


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
    parsed, parents = {}, dict[str, str]()
    for name in names:
        parsed[name] = topic = _topic(name, meanings.get(name))
        if topic.parent:  # in the spelling that it first had
            parsed[name] = topic._replace(parent=parents.setdefault(name_key(topic.parent), topic.parent))
    if sum(1 + len(topic.includes) for topic in parsed.values()) > MAX_TOPICS:
        raise ValueError(f"`topics` is over the limit of {MAX_TOPICS} entries, with those that were merged.")
    return parsed
