"""The topics that a training batch offers: a random part of each codebook, worded as some other analyst might."""

import random
from collections.abc import Sequence

from ..corpora.coded import Entry, read_codebook
from ..pipelines.topic_rules import OVERALL
from ..processing.topic_requests import described
from .features import TopicMarks

Offer = dict[str, set[str]]  # each phrase, and the names of the topics that it stands for

MAX_OFFERED = 20
LEAST_KEPT = 0.6  # share of the topics that a batch's texts have. The rest teach that an opinion may fit none
PARENTS_SHARE = 0.15  # of batches, in which a parent stands for its topics
DESCRIBED_SHARE = 0.4


def _phrase(name: str, entry: Entry | None, with_description: bool, rng: random.Random) -> str:
    if entry is None:
        return name
    wording = rng.choice([name, name, *entry.other_names])
    return described(wording, entry.description) if with_description else wording


def _draw(marks: Sequence[TopicMarks], rng: random.Random) -> Offer:
    """An offer for texts that share their topics."""
    names, codebook = marks[0].names, marks[0].codebook
    entries = read_codebook(codebook) if codebook else {}
    by_parent, with_descriptions = rng.random() < PARENTS_SHARE, rng.random() < DESCRIBED_SHARE
    offer: Offer = {}
    for name in names:
        entry = entries.get(name)
        phrase = entry.parent if by_parent and entry and entry.parent else _phrase(name, entry, with_descriptions, rng)
        offer.setdefault(phrase, set()).add(name)

    present = set().union(*(each.of_text for each in marks))
    kept_share = min(1.0, rng.uniform(LEAST_KEPT, 2 - LEAST_KEPT))
    phrases = [phrase for phrase in rng.sample(list(offer), len(offer)) if rng.random() < kept_share]
    phrases.sort(key=lambda phrase: present.isdisjoint(offer[phrase]))
    always = [OVERALL] if OVERALL in offer else []
    return {phrase: offer[phrase] for phrase in (*always, *phrases[:MAX_OFFERED])}


def draw_topics(batch: Sequence[TopicMarks | None], rng: random.Random) -> list[Offer]:
    """An offer for each text, which is empty for one that has no topics."""
    by_names: dict[tuple[str, ...], list[TopicMarks]] = {}
    for marks in filter(None, batch):
        by_names.setdefault(marks.names, []).append(marks)
    offers = {names: _draw(marks, rng) for names, marks in by_names.items()}
    return [offers[marks.names] if marks else {} for marks in batch]
