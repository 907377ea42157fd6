"""Grouping the opinions that say the same, under a name that is true of each.

Opinions share a reason only if their words give one verdict. The topic vectors then say which of their subjects are
one thing, such as "crew" and "cabin staff".
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from .contents import NONE, Floats, Integers
from .grouping import name_aspects, term_key
from .mentions import COMPLAINTS, PRAISE, REQUESTS, Mentions, words_at
from .verdicts import AMPLE, SCARCE, SUMMARIES, Verdict, read_verdict

SAME_SUBJECT = 0.75  # a cosine
NAMED_SHARE = 0.75  # of a reason's opinions must name its subject for its name to
MOST_SUBJECTS = 100  # that are compared under one verdict
MOST_VECTORS = 50_000
VECTORS_EACH = 3
MOST_REASONS = 50  # of one kind under one topic
CONTRARY = 3  # a verdict that is this many times as often of the opposite kind is taken for the model's mistake
MAX_NAME_CHARACTERS = 60
_BEING = re.compile(r" (?:is|are|was|were|felt|feels?|seems?|seemed) (?:\w+ )?")


class Claim(NamedTuple):
    """What the opinions of one reason share."""

    topic: int
    kinds: int
    verdict: str


@dataclass
class Statement:
    """The mentions that make a claim of one subject, or of none."""

    subject: str
    stands_alone: bool
    mentions: list[int] = field(default_factory=list)


@dataclass
class Reasons:
    """For each mention, the position of its reason's name or `NONE`, and from 0 to 100 how good a quote it makes."""

    names: list[str]
    reason: Integers
    merit: Integers


def _kind(kinds: int) -> int:
    """A request is listed as one, whatever its label."""
    return 1 << REQUESTS if kinds & (1 << REQUESTS) else kinds


def _read(mentions: Mentions, texts: Sequence[str]) -> tuple[list[Verdict], dict[Claim, list[Statement]]]:
    """Each mention's verdict, and the statements of each claim, the commonest first."""
    aspects = list(words_at(texts, mentions.review, mentions.spans[:, :2]))
    opinions = words_at(texts, mentions.review, mentions.spans[:, 2:])
    kinds = [_kind(bits) for bits in mentions.kinds.tolist()]
    read = cache(read_verdict)
    verdicts = [
        read(opinion, bool(aspect), kind == 1 << REQUESTS)
        for opinion, aspect, kind in zip(opinions, aspects, kinds, strict=True)
    ]
    subjects = [aspect or verdict.subject for aspect, verdict in zip(aspects, verdicts, strict=True)]
    names = {words: term_key(name) for words, name in name_aspects(Counter(subjects), {}).items()}
    keys = {verdict.key for verdict in verdicts}
    plainer = {
        key + ending: key for key in keys if key for ending in ("est", "st") if len(key) > 3 and key + ending in keys
    }
    alike = defaultdict(list)
    rows = zip(mentions.topic.tolist(), kinds, verdicts, subjects, strict=True)
    for index, (topic, kind, verdict, subject) in enumerate(rows):
        if verdict.key or (subject and kind == 1 << REQUESTS):
            alike[topic, kind, plainer.get(verdict.key, verdict.key), names[subject]].append(index)
    claims: dict[Claim, dict[str, Statement]] = defaultdict(dict)
    for (topic, kind, key, subject), members in sorted(alike.items(), key=lambda item: -len(item[1])):
        statement = Statement(subject, bool(subject) or verdicts[members[0]].stands_alone)
        claims[Claim(topic, kind, key)].setdefault(subject.replace(" ", ""), statement).mentions += members
    return verdicts, {claim: list(statements.values()) for claim, statements in claims.items()}


def _size(statements: Sequence[Statement]) -> int:
    return sum(len(statement.mentions) for statement in statements)


def _is_contrary(claim: Claim, claims: dict[Claim, list[Statement]]) -> bool:
    opposite = {1 << COMPLAINTS: 1 << PRAISE, 1 << PRAISE: 1 << COMPLAINTS}.get(claim.kinds, NONE)
    return _size(claims.get(claim._replace(kinds=opposite), [])) >= CONTRARY * _size(claims[claim])


def _directions(
    claims: dict[Claim, list[Statement]], findings: Integers, vectors: Callable[[Integers], Floats]
) -> dict[Claim, Floats]:
    """A unit vector for each of the first statements of the claims that have several, the commonest claims first."""
    samples, count = {}, 0
    for claim, statements in claims.items():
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


def _name(reason: list[Statement], verdicts: Sequence[Verdict], mentions: Mentions, texts: Sequence[str]) -> str:
    members = [index for statement in reason for index in statement.mentions]
    key, wordings = verdicts[members[0]].key, Counter(verdicts[index].words for index in members)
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
    verdicts, read = _read(mentions, texts)
    # A quote is typical if it is worded as its reason mostly is. One with no opinion's words, or no span, shows least.
    typical = np.select([mentions.spans[:, 2] != NONE, mentions.spans[:, 0] != NONE], [0.4, 0.2], 0.1)
    claims = {}
    for claim, statements in read.items():
        if _is_contrary(claim, read):
            typical[[index for statement in statements for index in statement.mentions]] = 0
        elif _size(statements) > 1:
            claims[claim] = [statement for statement in statements if statement.stands_alone]
    directions = _directions(claims, mentions.finding, vectors) if vectors else {}
    candidates = [
        (claim, reason)
        for claim, statements in claims.items()
        for reason in _by_subject(statements, directions.get(claim))
        if _size(reason) > 1
    ]
    names: dict[str, int] = {}
    positions, listed = np.full(len(typical), NONE), Counter[tuple[int, int]]()
    for claim, reason in sorted(candidates, key=lambda candidate: -_size(candidate[1])):
        members = [index for statement in reason for index in statement.mentions]
        if listed[claim.topic, claim.kinds] == MOST_REASONS or np.ptp(mentions.review[members]) == 0:
            continue
        name = _name(reason, verdicts, mentions, texts)
        if len(name) <= MAX_NAME_CHARACTERS:
            listed[claim.topic, claim.kinds] += 1
            positions[members] = names.setdefault(name, len(names))
            for statement in reason:
                typical[statement.mentions] = 1 if statement.subject and statement.subject in name else 0.8
    return Reasons(list(names), positions, np.rint(100 * typical * mentions.score).astype(int))
