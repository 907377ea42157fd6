"""The groups that a report compares. It gets passed around, so no group is small enough to point at a person."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from ..masking import find_contacts
from ..tables.cells import find_column
from ..tables.writing import cell_text
from .contents import NONE, Integers

LEAST_GROUP = 5  # reviews
MOST_GROUPS = 500
MOST_COLUMNS = 15
MOST_NUMBERS = 30
LEAST_COVERED = 2 / 3  # of a category's filled cells are in groups that are large enough
MAX_CHARACTERS = 80
EMPTY, SMALLER = "(empty)", "(smaller groups)"

_NUMBER = re.compile(r"-?\d{1,9}(?:[.,]\d+)?")
_DATE_OR_KEY = re.compile(r"\d{1,4}[./-]\d\d?[./-]\d{2,4}|\d{7}|[0-9a-f]{12}|https?://", re.IGNORECASE)
_CONTACT_NAME = re.compile(r"\b(?:e ?mail|(?:tele)?phone|mobile|tel|ip|address|street|post ?code|zip|birth\w*|dob)$")
_PERSON_NAME = re.compile(
    r"(?:(?:author|reviewer|respondent|recipient|user|customer|client|guest|patient|employee|member|student|passenger"
    r"|contact|account|profile|first|last|sur|nick|full|given|family|display|screen|your|name|handle|id|number|no)\s?)+"
)


@dataclass
class Category:
    """A column's values, by size if they are numbers and else the commonest first, and each review's, or `NONE`."""

    name: str
    values: list[str]
    reviews: Integers
    is_ordered: bool = False

    @property
    def cells(self) -> list[str | float]:
        """The values, with numbers as numbers. One with a leading zero is a code."""
        is_number = [
            self.is_ordered and _NUMBER.fullmatch(value) and not re.match(r"0\d", value) for value in self.values
        ]
        return [_number(value) if numeric else value for value, numeric in zip(self.values, is_number, strict=True)]


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _names_people(column: str) -> bool:
    words = " ".join(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).lower()))
    return bool(_PERSON_NAME.fullmatch(words) or _CONTACT_NAME.search(re.sub(r" (?:number|no)$", "", words)))


class _Tally:
    """A column's cells, with those that differ only in letter case or in a final ".0" counted together."""

    def __init__(self, cells: Sequence[Any], has_text: Sequence[bool]) -> None:
        self.has_dates = any(isinstance(cell, date) for cell in cells[:100])
        self.texts = [cell if isinstance(cell, str) else cell_text(cell) for cell in cells]
        spellings = Counter(text for text, counts in zip(self.texts, has_text, strict=True) if counts)
        self.is_numeric = all(_NUMBER.fullmatch(text.strip()) for text in spellings if text.strip())
        self.counts: Counter[str] = Counter()
        self.names: dict[str, str] = {}
        for text, count in spellings.most_common():
            key = self.key(text)
            self.counts[key] += count
            self.names.setdefault(key, key if self.is_numeric else text.strip())
        filled = [key for key, count in self.counts.most_common() if key and count >= LEAST_GROUP]
        self.large = filled[:MOST_GROUPS]

    def key(self, text: str) -> str:
        return re.sub(r"[.,]0+$", "", text.strip()) if self.is_numeric else text.strip().casefold()

    def is_plain_category(self) -> bool:
        names = [self.names[key] for key in self.large]
        covered = sum(self.counts[key] for key in self.large)
        if self.has_dates or covered < LEAST_COVERED * (self.counts.total() - self.counts[""]):
            return False
        if len(names) < 2 or (self.is_numeric and len(names) > MOST_NUMBERS):
            return False
        return not any(len(name) > MAX_CHARACTERS or _DATE_OR_KEY.search(name) or find_contacts(name) for name in names)

    def category(self, name: str, mask: Callable[[str], str]) -> Category:
        keys = sorted(self.large, key=_number) if self.is_numeric else self.large
        values: dict[str, int] = {}
        positions = {}
        for key in keys:
            positions[key] = values.setdefault(mask(self.names[key])[:MAX_CHARACTERS], len(values))
        pooled = {SMALLER: [key for key in self.counts if key and key not in positions], EMPTY: [""]}
        for value, members in pooled.items():
            if sum(self.counts[key] for key in members) >= LEAST_GROUP:
                positions |= dict.fromkeys(members, values.setdefault(value, len(values)))
        position_of = {text: positions.get(self.key(text), NONE) for text in set(self.texts)}
        return Category(name, list(values), np.array([position_of[text] for text in self.texts]), self.is_numeric)


def choose_categories(
    columns: Mapping[str, Sequence[Any]], by: Sequence[str], has_text: Sequence[bool], mask: Callable[[str], str]
) -> tuple[list[Category], list[str]]:
    """The columns named in `by`, or else those that are plainly categories, and notes on what is left out."""
    names = list(dict.fromkeys(find_column(list(columns), name, "by", "the input") for name in by))
    chosen = []
    for name in names or [name for name in columns if not _names_people(name)]:
        tally = _Tally(columns[name], has_text)
        if tally.large and (by or tally.is_plain_category()):
            chosen.append(tally.category(name, mask))
    if not by:
        chosen = sorted(chosen, key=lambda category: category.is_ordered)[:MOST_COLUMNS]
    left_out = [name for name in names or columns if all(name != category.name for category in chosen)]
    if not left_out:
        return chosen, []
    rule = "A group needs" if by else f"Up to {MOST_COLUMNS} plain categories are, and a group needs"
    return chosen, [f"Not offered as groups: {', '.join(left_out)}. {rule} {LEAST_GROUP} reviews."]
