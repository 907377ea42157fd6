"""What every kind of codebook file comes to: a list of topics, and the words that people have for their parts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..processing.topic_requests import MAX_TOPICS, Topics, name_key, parse_topics
from ..tables.cells import name_words

# From the widest to the narrowest. Of two that a file has, the wider is the parent.
LEVELS = (
    "parent", "net", "domain", "dimension", "area", "group", "theme", "category", "topic", "aspect", "subnet",
    "subgroup", "subtheme", "subcategory", "subtopic", "child", "code", "subcode", "tag", "label", "name", "title",
)  # fmt: skip
_PLURALS = {"categories": "category", "subcategories": "subcategory", "children": "child"}
_DESCRIPTIONS = {"description", "definition", "meaning", "explanation", "desc", "scope", "inclusion", "when"}
_EXAMPLES = {"example", "keyword", "synonym", "phrase", "quote", "verbatim", "alias", "aliase"}
_NOT_MEANT = {"exclusion", "exclude", "not", "non", "counter", "id", "no", "number", "count", "colour", "color"}
_WIDER = {"main", "top", "broad", "major", "primary", "overarching", "high", "super", "parent"}
_FENCE = re.compile(r"^```\w*(?=\r?$)", re.MULTILINE)
_NUMBER = re.compile(r"[A-Za-z]{0,2}[-_]?\d+(?:[._-]\d+)*[a-z]?\.?")


class Listed(NamedTuple):
    """A topic as a file has it. `fields` are those of a `Topic`, not yet checked."""

    place: str
    name: str
    fields: Mapping[str, Any]


def words_of(heading: str) -> list[str]:
    """In the singular, with "sub" joined to the word after it."""
    words = re.sub(r"\bsub ", "sub", " ".join(name_words(heading))).split()
    return [_PLURALS.get(word, word.removesuffix("s") if len(word) > 3 else word) for word in words]


def role_of(heading: str) -> str | None:
    """The field of a `Topic` that a column or a key stands for, or "name" for a name on any level."""
    words = words_of(heading)
    if words in (["read", "as"], ["include"]):
        return "read_as" if len(words) == 2 else "includes"
    if len(words) > 5 or _NOT_MEANT.intersection(words):
        return None
    if _EXAMPLES.intersection(words) or words == ["other", "name"]:
        return "examples"
    if _DESCRIPTIONS.intersection(words):
        return "description"
    return "name" if level_of(heading) is not None else None


def level_of(heading: str) -> tuple[int, int] | None:
    """Sorts the headings of names, such as "Theme", "Sub-theme name" and "Level 2", from the widest."""
    words = words_of(heading)
    number = next((int(word) for word in words if word.isdecimal() and len(word) < 3), 0)
    rest = [word for word in words if not word.isdecimal() and word not in ("level", "tier", "l")]
    if not words or any(word not in LEVELS and word not in _WIDER for word in rest) or len(words) == bool(number):
        return None
    if _WIDER.intersection(rest):
        return number, -1
    return (number, LEVELS.index(rest[0]) if rest else 0) if rest or number else None


def tidy(text: str) -> str:
    """Without what copying from a web page or a chat adds: code fences, no-break spaces and loose accents."""
    return unicodedata.normalize("NFC", _FENCE.sub("", text).replace("\xa0", " "))


def is_number(name: str) -> bool:
    """As codes are numbered: `12`, `3.1`, `A04`."""
    return _NUMBER.fullmatch(name.strip()) is not None


def split_examples(text: str) -> list[str]:
    """At line ends, semicolons or bars, or else at commas. Quotation marks keep a phrase whole."""
    if not re.search(r"\w", re.sub(r'["“][^"“”]*["”]', "", text)):
        parts = re.findall(r'["“]([^"“”]*)["”]', text)
    else:
        parts = re.split(r"[\n;|]" if re.search(r"[\n;|]", text) else ",", text)
    return [phrase for part in parts if (phrase := " ".join(part.split()).removeprefix("- ").strip('•"“” '))]


def as_codebook(listed: Sequence[Listed]) -> Topics:
    """A name that is under several parents, such as "Other", becomes "Staff / Other" and so on."""
    if not listed:
        raise ValueError("it names no topic.")
    uses, places, topics = Counter(name_key(each.name) for each in listed), dict[str, str](), Topics()
    for place, name, fields in listed:
        if uses[name_key(name)] > 1 and fields.get("parent"):
            name = f"{fields['parent']} / {name}"
        if name_key(name) in places:
            raise ValueError(f"it has {name!r:.60} twice: in {places[name_key(name)]} and in {place}.")
        places[name_key(name)] = place
        try:
            topics |= parse_topics({name: fields})
        except (TypeError, ValueError) as error:
            raise ValueError(f"{place}: {error}") from None
    return parse_topics(topics)


def within_limit(rows: Iterable[Any], source: object) -> list[Any]:
    """A file of reviews may be given by mistake, and is not read to its end."""
    most, taken = 10 * MAX_TOPICS, []
    for row in rows:
        taken.append(row)
        if len(taken) > most:
            raise ValueError(f"{source} is over the limit of {MAX_TOPICS} topics.")
    return taken
