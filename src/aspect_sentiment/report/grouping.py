"""Counting the variants of an aspect together."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import yaml

from ..processing.words import plain
from ..tables.reading import is_blank, matching_columns, read_table
from ..tables.yaml_files import load_yaml

_PLURALS = {"ies": ["y"], "ves": ["fe", "f"], "men": ["man"], "children": ["child"], "mice": ["mouse"]}

_NOT_PLURALS = {"news", "goods"}
_COLUMNS = (("group", "category", "topic"), ("term", "terms", "aspect"))


def term_key(term: str) -> str:
    return " ".join((term if term.isascii() else plain(term)).casefold().replace("-", " ").split())


def _singulars(key: str) -> Iterator[str]:
    """What `key` would be an English plural of."""
    if key not in _NOT_PLURALS:
        yield from (key.removesuffix(end) + one for end, ones in _PLURALS.items() if key.endswith(end) for one in ones)
        if key.endswith("s") and not key.endswith("ss"):
            yield key[:-1]
        if re.search(r"(?:[osxz]|[cs]h)es$", key):
            yield key[:-2]


def name_aspects(counts: Counter[str], groups: Mapping[str, str]) -> dict[str, str]:
    """For each term, the name that it is counted under: its group, or else the commonest of its variants.

    A plural joins its singular only if that occurs too, so no dictionary is needed and no word is invented.
    """
    known = set(map(term_key, counts)) | groups.keys()
    stems = {key: next((singular for singular in _singulars(key) if singular in known), key) for key in known}
    names = {stems[key]: group for key, group in groups.items()}
    for term in sorted(counts, key=lambda term: (-counts[term], term != term.lower(), term)):
        names.setdefault(stems[term_key(term)], " ".join(term.split()))
    return {term: groups.get(term_key(term)) or names[stems[term_key(term)]] for term in counts}


def _pairs(path: Path) -> Iterator[tuple[str, str]]:
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        content = load_yaml(path.read_bytes(), path, yaml.BaseLoader)  # every value stays a string
        for group, terms in content.items() if isinstance(content, dict) else [("", None)]:
            listed = terms.split(",") if isinstance(terms, str) else terms
            if not isinstance(listed, list) or not all(isinstance(term, str) for term in listed):
                raise ValueError(f"{path} must map each group to its terms, as in `staff: [waiter, host]`.")
            yield from ((group, term) for term in listed)
        return
    table = read_table(path, lambda cells: all(matching_columns(cells, names) for names in _COLUMNS))
    found = [matching_columns(table.columns, names) for names in _COLUMNS]
    if not all(found):
        raise ValueError(f"{path} needs the columns group and term, but has {', '.join(map(repr, table.columns))}.")
    for line, row in table.rows:
        group, terms = (row.get(columns[0]) for columns in found)
        if is_blank(group) or is_blank(terms):
            raise ValueError(f"{path}, line {line}: a row needs both a group and a term.")
        yield from ((str(group), term) for term in str(terms).split(","))


def read_groups(path: Path) -> dict[str, str]:
    """The group of each term's key. A group's own name belongs to it too."""
    groups: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for group, term in _pairs(path):
        name = spellings.setdefault(term_key(group), group.strip())
        if groups.setdefault(term_key(term), name) != name:
            raise ValueError(f"{path}: {term.strip()!r} is in both {groups[term_key(term)]!r} and {name!r}.")
    return spellings | groups
