"""A name and example phrases for each group of opinions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor

from ..report.grouping import name_aspects
from .clusters import FEWEST, VERDICTS, Embed, centre

# Names that suit any domain, for a group whose opinions share no aspect.
GENERAL_NAMES = (
    "accessibility", "accuracy", "ads", "appearance", "atmosphere", "availability", "battery life", "billing",
    "booking", "choice", "cleanliness", "comfort", "communication", "convenience", "crashes", "crowding",
    "customer service", "delivery", "design", "drinks", "durability", "ease of use", "effectiveness", "facilities",
    "faults", "features", "fit", "food", "installation", "location", "login", "management", "materials", "noise",
    "packaging", "pain", "pay", "performance", "price", "privacy", "quality", "refunds", "reliability", "repairs",
    "safety", "side effects", "size", "sleep", "smell", "sound", "space", "speed", "staff", "taste", "temperature",
    "updates", "value for money", "waiting time", "weight", "working hours", "workload",
)  # fmt: skip
EXAMPLES = 5
CANDIDATES = 40
MAX_PHRASE_CHARACTERS = 50
OWN_WORDS_BONUS = 0.3  # what a name gains on its cosine if all of a group's opinions, and no others, use it
LEAST_USE = 0.2  # the share of a group's opinions that must have an aspect for it to be the name
GOOD_NAME = 0.5  # the score below which a group has no name that fits, and so holds leftovers
GOOD_EXAMPLE = 0.4  # a cosine
PRODUCT_SHARE = 0.2  # of the named aspects, from which the commonest is taken for the product itself
THE_WHOLE = 0.3  # the cosine to `overall` from which what is said of an aspect is said of the whole thing
SAME_PHRASE = 0.85  # a cosine


class Remark(NamedTuple):
    """An opinion: the number of its text, and its words."""

    text: int
    aspect: str | None
    opinion: str | None


def with_common_spelling(remarks: Sequence[Remark]) -> tuple[list[Remark], str | None]:
    """The remarks with one spelling for each aspect, and the aspect that is the product itself, if there is one."""
    spelling = name_aspects(Counter(remark.aspect for remark in remarks if remark.aspect), {})
    spelt = [remark._replace(aspect=remark.aspect and spelling[remark.aspect]) for remark in remarks]
    counts = Counter(remark.aspect for remark in spelt if remark.aspect)
    products = (term for term, count in counts.most_common(1) if count >= PRODUCT_SHARE * counts.total())
    return spelt, next(products, None)


def drop_generic_aspects(remarks: Sequence[Remark], vectors: Tensor, overall: Tensor) -> list[Remark]:
    """The remarks without aspects such as "laptop", "place" and "them", which would be poor names and examples."""
    uses = defaultdict(list)
    for index, remark in enumerate(remarks):
        uses[remark.aspect].append(index)
    whole = {term for term, indices in uses.items() if centre(vectors[indices]) @ overall >= THE_WHOLE}
    return [remark._replace(aspect=None) if remark.aspect in whole else remark for remark in remarks]


def _commonest(phrases: Counter[str]) -> list[str]:
    short = (phrase for phrase in phrases if len(phrase) <= MAX_PHRASE_CHARACTERS)
    return sorted(short, key=lambda phrase: (-phrases[phrase], len(phrase), phrase))[:CANDIDATES]


def _examples(embed: Embed, name: str, phrases: list[str], centres: Tensor, own: int) -> list[str]:
    """The first `phrases` that are nearer to the `own` centre than to any other, and that differ from each other."""
    vectors, chosen = embed([name, *phrases]), [0]
    for index, cosines in enumerate(vectors[1:] @ centres.T, 1):
        fits = cosines.argmax() == own and cosines[own] >= GOOD_EXAMPLE
        if fits and len(chosen) <= EXAMPLES and (vectors[chosen] @ vectors[index]).max() < SAME_PHRASE:
            chosen.append(index)
    return [phrases[index - 1] for index in chosen[1:]]


def _cluster_centroid(embed: Embed, remarks: Sequence[Remark], vectors: Tensor) -> Tensor:
    """A group's centre, halfway to the mean of its commonest words, which lies nearer to names."""
    said = Counter(words for remark in remarks for words in (remark.aspect, remark.opinion) if words)
    phrases = _commonest(said)
    words = centre(embed(phrases) * torch.tensor([[said[phrase]] for phrase in phrases]).view(-1, 1))
    return centre(torch.stack([centre(vectors), words]))


def _names(embed: Embed, centres: Tensor, terms: Sequence[list[str | None]]) -> Iterator[tuple[float, str]]:
    """For each group, the general name or its own aspect that is nearest to its centre, after that name's score.

    An aspect gains by being common here and rare elsewhere.
    """
    everywhere, general = Counter(chain(*terms)), embed(GENERAL_NAMES)
    for middle, used in zip(centres, terms, strict=True):
        here = Counter(filter(None, used))
        own = [term for term in _commonest(here) if here[term] >= max(LEAST_USE * len(used), 4)]
        bonuses = [OWN_WORDS_BONUS * here[term] / (len(used) * everywhere[term]) ** 0.5 for term in own]
        scores = torch.cat([general @ middle, embed(own) @ middle + torch.tensor(bonuses)])
        yield max(zip(scores.tolist(), (*GENERAL_NAMES, *own), strict=True))


def describe_clusters(
    embed: Embed, clusters: Sequence[Tensor], remarks: Sequence[Remark], vectors: Tensor, product: str | None
) -> dict[str, list[str]]:
    """Each topic's name, with its examples. Groups with one name are one topic, and the `product` is never a name."""
    specific = [remark._replace(aspect=None) if remark.aspect == product else remark for remark in remarks]
    groups = [[specific[member] for member in cluster.tolist()] for cluster in clusters]
    centroids = [
        _cluster_centroid(embed, group, vectors[cluster]) for group, cluster in zip(groups, clusters, strict=True)
    ]
    names = _names(embed, torch.stack(centroids), [[remark.aspect for remark in group] for group in groups])
    named: dict[str, list[int]] = {}
    for (score, name), cluster in sorted(zip(names, clusters, strict=True), key=lambda each: each[0], reverse=True):
        if score >= GOOD_NAME or name in named or len(named) < FEWEST:
            named.setdefault(name, []).extend(cluster.tolist())
    centres = torch.stack([*(centre(vectors[members]) for members in named.values()), *embed(VERDICTS)])
    everywhere, topics = Counter(remark.aspect for remark in specific), {}
    for index, (name, members) in enumerate(named.items()):
        here = Counter(term for member in members if (term := specific[member].aspect))
        # An aspect is an example only if it is mostly of this topic. The product is one only beside an opinion.
        phrases = Counter({term: count for term, count in here.items() if 2 * count > everywhere[term]})
        for _, aspect, opinion in map(remarks.__getitem__, members):
            if opinion:
                phrases[f"{opinion} {product}" if product and aspect == product else opinion] += 1
        topics[name] = _examples(embed, name, _commonest(phrases), centres, index)
    return topics
