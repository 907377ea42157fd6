"""The texts that a page holds. Where all would make it too large it holds a sample, but its figures are of all."""

import json
import re
from typing import Any

import numpy as np

from .contents import NONE, Integers
from .material import Material
from .periods import UNDATED

PAGE_BYTES = 22_000_000
LEAST_TEXT_BYTES = 2_000_000
QUOTES_EACH = 3
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def page_json(value: Any) -> str:
    """Compact JSON that cannot end the element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def page_bytes(value: Any) -> int:
    return len(page_json(value).encode(errors="backslashreplace"))


def _turns(keys: Integers) -> Integers:
    """How many equal keys come before each."""
    order = np.argsort(keys, kind="stable")
    turns = np.empty(len(keys), dtype=int)
    turns[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return turns


def _by_need(material: Material) -> Integers:
    """The reviews, with a few quotes for everything that the page lists first. The rest are an even sample."""
    mentions, count = material.mentions, len(material.ids)
    shuffled = np.random.default_rng(0).permutation(count)
    has_result = np.bincount(mentions.review, minlength=count) > 0
    gaps = np.packbits([has_result, material.is_repeat, material.days == UNDATED, np.isnan(material.ratings)], axis=0)
    turns = np.empty(count, dtype=int)
    turns[shuffled] = _turns(gaps[0][shuffled])
    best = np.lexsort((shuffled[mentions.review], -material.reasons.merit))
    listing = mentions.topic * (1 << len(material.kinds)) + mentions.kinds
    reason = listing * (len(material.reasons.names) + 1) + material.reasons.reason - NONE
    np.minimum.at(turns, mentions.review[best], _turns(reason[best]))
    return shuffled[np.argsort(np.minimum(turns, QUOTES_EACH)[shuffled], kind="stable")]


def _marks(material: Material, review: int, own: slice) -> list[int]:
    """Each mention's merit and four offsets. These count UTF-16 units, as a script does."""
    spans = material.mentions.spans[own]
    if wide := [match.start() for match in _TWO_UNITS.finditer(material.texts[review])]:
        spans = spans + np.searchsorted(wide, spans)
    marks: list[int] = np.column_stack([material.reasons.merit[own], spans]).ravel().tolist()
    return marks


def held_texts(material: Material, used: int) -> list[Any]:
    """For each review that fits beside `used` bytes, its answers and its marks. For any other, 0."""
    starts = np.searchsorted(material.mentions.review, np.arange(len(material.ids) + 1)).tolist()
    held: list[Any] = [0] * len(material.ids)
    room = max(PAGE_BYTES - used, LEAST_TEXT_BYTES)
    for review in _by_need(material).tolist():
        if len(material.texts[review]) < room:
            marks = _marks(material, review, slice(starts[review], starts[review + 1]))
            held[review] = [[answers[review] for answers in material.answers], marks]
            room -= page_bytes(held[review])
    return held
