"""The findings and the codes as one table, over texts that are ready to be shared."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..masking import find_contacts, masked, masked_span
from ..processing.words import addresses, overlaps
from .contents import NONE, Codes, Contents, Floats, Integers, ReportOptions, Topic
from .grouping import name_aspects

COMPLAINTS, PRAISE, REQUESTS = range(3)
MOST_ASPECTS = 200


@dataclass
class Mentions:
    """A row for each code, and for each finding that has none, in the order of the reviews.

    Attributes:
        topic: A position in the codebook, or its length for a finding that fits no topic.
        kinds: A bit for each kind that the row counts as. A request may be a complaint too.
        spans: `[rows, 4]`, the aspect's and the opinion's in the review's whole text, or `NONE`.
    """

    review: Integers
    topic: Integers
    kinds: Integers
    finding: Integers
    question: Integers
    spans: Integers
    score: Floats


def kinds_of_labels(labels: Sequence[str]) -> tuple[list[str], list[int]]:
    """The names of the kinds, and each label's kind. A label that is neither complaint nor praise is its own kind."""
    keys = [label.casefold() for label in labels]
    is_usual = "negative" in keys and "positive" in keys
    names = ["Complaints", "Praise", "Requests"] if is_usual else [f"“{labels[0]}”", f"“{labels[-1]}”", "Requests"]
    kinds = []
    for position, key in enumerate(keys):
        if key.endswith("negative") if is_usual else position == 0:
            kinds.append(COMPLAINTS)
        elif key.endswith("positive") if is_usual else position == len(keys) - 1:
            kinds.append(PRAISE)
        else:
            kinds.append(len(names))
            names.append(labels[position].capitalize() if is_usual else f"“{labels[position]}”")
    return names, kinds


def shared_answers(contents: Contents, keep_contacts: bool) -> tuple[list[list[str]], Integers]:
    """Each question's answers with their contacts masked, and the findings' spans in those, as `[findings, 4]`."""
    found = contents.findings
    answers = [list(texts) for texts in contents.reviews.texts.values()]
    spans = np.hstack([found.aspect.reshape(-1, 2), found.opinion.reshape(-1, 2)]).astype(np.int32)
    if keep_contacts:
        return answers, spans
    changed = {}
    for question, texts in enumerate(answers):
        for review, text in enumerate(texts):
            if contacts := find_contacts(text):
                changed[review, question] = contacts
                texts[review] = masked(text, contacts)
    pairs = spans.reshape(-1, 2, 2)
    for index in np.flatnonzero(np.isin(found.review, [review for review, _ in changed])):
        contacts = changed.get((int(found.review[index]), int(found.question[index])), [])
        pairs[index] = [masked_span((start, end), contacts) for start, end in pairs[index].tolist()]
    return answers, spans


def words_at(texts: Sequence[str], reviews: Integers, spans: Integers) -> Iterable[str]:
    """The words of each span. `NONE` to `NONE` has none."""
    for review, start, end in zip(reviews.tolist(), spans[:, 0].tolist(), spans[:, 1].tolist(), strict=True):
        yield texts[review][start:end]


def aspects_as_topics(
    contents: Contents, texts: Sequence[str], spans: Integers, options: ReportOptions
) -> tuple[list[Topic], Codes, list[str]]:
    """A codebook of the commonest aspects, its codes, and notes. A part of a web address is no aspect."""
    found = contents.findings
    terms = list(words_at(texts, found.review, spans))
    if found.terms is not None:
        terms = [given or words for given, words in zip(found.terms, terms, strict=True)]
        if not options.keep_contacts:
            shown = {term: masked(term, find_contacts(term)) for term in set(terms)}
            terms = [shown[term] for term in terms]
    links = {review: addresses(text) for review, text in enumerate(texts) if "://" in text or "www." in text}
    for index in np.flatnonzero(np.isin(found.review, list(links))):
        if any(overlaps(tuple(spans[index, :2]), link) for link in links[found.review[index]]):
            terms[index] = ""
    names = name_aspects(Counter(filter(str.strip, terms)), options.groups)
    commonest = Counter(names[term] for term in terms if term in names).most_common(MOST_ASPECTS)
    positions = {name: position for position, (name, _) in enumerate(commonest)}
    topics = np.array([positions.get(names.get(term, ""), NONE) for term in terms], dtype=int)
    coded = np.flatnonzero(topics != NONE)
    unused = sorted(set(options.groups.values()) - set(names.values()))
    notes = [f"No aspect belongs to {'these groups' if unused[1:] else 'this group'}: {', '.join(unused)}."]
    codes = Codes(found.review[coded], topics[coded], found.label[coded], coded)
    return [Topic(name) for name in positions], codes, notes if unused else []


def list_mentions(contents: Contents, codes: Codes, no_topic: int, spans: Integers) -> Mentions:
    found = contents.findings
    is_uncoded = (spans != NONE).any(axis=1)  # a judgement of a whole text matters only where it has a topic
    is_uncoded[codes.finding[codes.finding != NONE]] = False
    uncoded = np.flatnonzero(is_uncoded)
    review = np.concatenate([codes.review, found.review[uncoded]]).astype(int)
    order = np.argsort(review, kind="stable")

    def joined(of_codes: Integers, of_uncoded: Integers) -> Integers:
        return np.concatenate([of_codes, of_uncoded]).astype(int)[order]

    finding = joined(codes.finding, uncoded)
    # Each column gets one more value at its end, which is the one that `NONE` picks.
    bits = np.array([1 << kind for kind in kinds_of_labels(contents.labels)[1]] + [0])
    kinds = bits[joined(codes.label, found.label[uncoded])]
    if found.request is not None:
        asks = np.append(found.request, False).astype(bool)[finding]
        kinds[asks] = kinds[asks] & (1 << COMPLAINTS) | (1 << REQUESTS)
    return Mentions(
        review=review[order],
        topic=joined(codes.topic, np.full(len(uncoded), no_topic)),
        kinds=kinds,
        finding=finding,
        question=np.append(found.question, NONE).astype(int)[finding],
        spans=np.vstack([spans, np.full(4, NONE, dtype=spans.dtype)])[finding],
        score=np.nan_to_num(np.append(found.score, 1.0), nan=1.0)[finding],
    )
