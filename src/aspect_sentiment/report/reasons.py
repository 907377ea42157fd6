"""Grouping the opinions that say the same, under a name that is true of each.

Opinions share a reason only if their words give one verdict. The topic vectors then say which of their subjects are
one thing, such as "crew" and "cabin staff".
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .contents import NONE, Floats, Integers
from .mentions import Mentions
from .statements import Claim, Statement, Statements
from .verdicts import AMPLE, SCARCE, SUMMARIES

SAME_SUBJECT = 0.75  # a cosine
NAMED_SHARE = 0.75  # of a reason's opinions must name its subject for its name to
MOST_SUBJECTS = 100  # that are compared under one verdict
MOST_VECTORS = 50_000
VECTORS_EACH = 3
MOST_REASONS = 50  # of one kind under one topic
MAX_NAME_CHARACTERS = 60
_BEING = re.compile(r" (?:is|are|was|were|felt|feels?|seems?|seemed) (?:\w+ )?")


@dataclass
class Reasons:
    """For each mention, the position of its reason's name or `NONE`, and from 0 to 100 how good a quote it makes."""

    names: list[str]
    reason: Integers
    merit: Integers


def _size(statements: Sequence[Statement]) -> int:
    return sum(len(statement.mentions) for statement in statements)


def _directions(
    claims: Sequence[Claim], findings: Integers, vectors: Callable[[Integers], Floats]
) -> dict[int, Floats]:
    """A unit vector for each of the first statements of the claims that have several, by the claim's position."""
    samples, count = {}, 0
    for claim, (_, _, statements) in enumerate(claims):
        if len(statements) > 1 and count + MOST_SUBJECTS * VECTORS_EACH <= MOST_VECTORS:
            samples[claim] = [findings[each.mentions[:VECTORS_EACH]] for each in statements[:MOST_SUBJECTS]]
            count += sum(map(len, samples[claim]))
    if not samples:
        return {}
    positions = np.unique(np.concatenate([sample for own in samples.values() for sample in own]))
    fetched, directions = vectors(positions), {}
    for claim, own in samples.items():
        rows = fetched[np.searchsorted(positions, np.concatenate(own))].astype(np.float32)
        sums = np.add.reduceat(rows, np.cumsum([0, *map(len, own[:-1])]))
        directions[claim] = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)
    return directions


def _by_subject(statements: list[Statement], directions: Floats | None) -> list[list[Statement]]:
    """The commonest subject leads a reason, and each later one joins the nearest leader or becomes one.

    What is said of no subject joins the first reason.
    """
    cosines = [] if directions is None else (directions @ directions.T).tolist()
    led: dict[int, list[Statement]] = {}
    for index, statement in enumerate(statements):
        if statement.subject:
            near = [leader for leader in led if cosines[index][leader] >= SAME_SUBJECT] if index < len(cosines) else []
            led.setdefault(max(near, key=cosines[index].__getitem__) if near else index, []).append(statement)
    reasons = list(led.values()) or [[]]
    reasons[0] += [statement for statement in statements if not statement.subject]
    return reasons


def _phrase(subject: str, words: str, spans: Integers, texts: Sequence[str]) -> str:
    """A subject and a verdict in an order that the reviews use, as in "hard seats" and "seats do not recline"."""
    phrase = f"{subject}: {words}"
    for text, (start, end, opinion_start, opinion_end) in zip(texts, spans.tolist(), strict=True):
        between = text[end:opinion_start] if end <= opinion_start else text[opinion_end:start]
        is_described = end <= opinion_start and _BEING.fullmatch(between.lower())
        if (opinion_end <= start and len(between) <= len(" the ")) or (is_described and " " not in words):
            return f"{words} {subject}"
        if is_described or not between.strip():
            phrase = f"{subject} {words}"
    return phrase


def _name(reason: list[Statement], said: Statements, mentions: Mentions, texts: Sequence[str]) -> str:
    members = [index for statement in reason for index in statement.mentions]
    key, wordings = said.verdict(members[0]).key, Counter(said.verdict(index).words for index in members)
    words = key if key in SUMMARIES and len(wordings) > 1 else wordings.most_common(1)[0][0]
    named = [statement for statement in reason if statement.subject]
    if _size(named) < NAMED_SHARE * len(members):
        return words
    subject = named[0].subject
    if not words or subject in words:
        return words or subject
    if key in SUMMARIES:
        return f"{key if key in (SCARCE, AMPLE) and words != 'no' else words} {subject}"
    sample = named[0].mentions[:30]
    return _phrase(subject, words, mentions.spans[sample], [texts[review] for review in mentions.review[sample]])


def find_reasons(mentions: Mentions, texts: Sequence[str], vectors: Callable[[Integers], Floats] | None) -> Reasons:
    """A reason needs two reviews. Without `vectors`, subjects are one only where they are spelt alike."""
    said = Statements(mentions, texts)
    # A quote is typical if it is worded as its reason mostly is. One with no opinion's words, or no span, shows least.
    has_aspect, has_opinion = mentions.spans[:, 0] != NONE, mentions.spans[:, 2] != NONE
    typical = np.select([said.is_contrary, has_opinion, has_aspect], [0, 0.4, 0.2], 0.1)
    claims = said.claims()
    directions = _directions(claims, mentions.finding, vectors) if vectors else {}
    candidates = [
        (claim, reason)
        for position, claim in enumerate(claims)
        for reason in _by_subject(claim.statements, directions.get(position))
        if _size(reason) > 1
    ]
    names: dict[str, int] = {}
    positions, listed = np.full(len(typical), NONE), Counter[tuple[int, int]]()
    for claim, reason in sorted(candidates, key=lambda candidate: -_size(candidate[1])):
        members = [index for statement in reason for index in statement.mentions]
        if listed[claim.topic, claim.kinds] == MOST_REASONS or np.ptp(mentions.review[members]) == 0:
            continue
        name = _name(reason, said, mentions, texts)
        if len(name) <= MAX_NAME_CHARACTERS:
            listed[claim.topic, claim.kinds] += 1
            positions[members] = names.setdefault(name, len(names))
            for statement in reason:
                typical[statement.mentions] = 1 if statement.subject and statement.subject in name else 0.8
    return Reasons(list(names), positions, np.rint(100 * typical * mentions.score).astype(int))
