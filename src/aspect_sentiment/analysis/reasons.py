"""Grouping the opinions that say much the same, such as "no legroom" and "lack of leg room"."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

Embed = Callable[[Sequence[str]], Tensor]
SAME_REASON = 0.72  # a cosine
MOST_REASONS = 300  # under one heading
CHUNK = 2048
NEAR_CHARACTERS = 16
MAX_NAME_CHARACTERS = 80


class Wording(NamedTuple):
    """One opinion: the topic and label that it is listed under, its review, its words, and how to show them."""

    heading: Hashable
    review: int
    key: str
    shown: str


def wording_of(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """An aspect and an opinion as they stand in the text, or with a gap where they are far apart."""
    (start, end), *other = sorted(spans)
    words = text[start:end]
    for first, stop in other:
        words = text[start : max(end, stop)] if first - end <= NEAR_CHARACTERS else f"{words} … {text[first:stop]}"
    return " ".join(words.lower().split())[:MAX_NAME_CHARACTERS]


def _leaders(keys: list[str], embed: Embed) -> dict[str, str]:
    """The commonest wording leads a reason, and each later one joins the nearest leader or becomes one."""
    leaders: list[str] = []
    vectors, joined = torch.zeros(0), {}
    for start in range(0, len(keys), CHUNK):
        chunk = keys[start : start + CHUNK]
        for key, vector in zip(chunk, embed(chunk), strict=True):
            cosines = vectors @ vector if leaders else None
            if cosines is not None and cosines.max() >= SAME_REASON:
                joined[key] = leaders[int(cosines.argmax())]
            elif len(leaders) < MOST_REASONS:
                leaders.append(key)
                vectors = torch.cat([vectors, vector[None]])
    return joined


def name_reasons(wordings: Sequence[Wording], embed: Embed | None) -> list[str | None]:
    """Each opinion's reason, or `None` if no other review gives it. Without `embed`, only equal words are grouped."""
    headings: dict[Hashable, list[int]] = defaultdict(list)
    for index, wording in enumerate(wordings):
        headings[wording.heading].append(index)
    names: list[str | None] = [None] * len(wordings)
    for indices in headings.values():
        counts = Counter(wordings[index].key for index in indices)
        keys = sorted(counts, key=lambda key: (-counts[key], len(key), key))
        leader = _leaders(keys, embed) if embed and len(keys) > 1 else {}
        reasons: dict[str, list[int]] = defaultdict(list)
        for index in indices:
            reasons[leader.get(wordings[index].key, wordings[index].key)].append(index)
        for key, members in reasons.items():
            if len({wordings[index].review for index in members}) > 1:
                shown = Counter(wordings[index].shown for index in members if wordings[index].key == key)
                name = min(shown, key=lambda words: ("…" in words, -shown[words], len(words), words))
                for index in members:
                    names[index] = name
    return names
