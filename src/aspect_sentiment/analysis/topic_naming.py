"""A name and example phrases for each group of opinions."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from torch import Tensor

from ..corpora.download import WRITTEN
from ..corpora.marked_lines import topic_names
from ..pipelines.model_protocol import SentimentModel
from ..pipelines.topic_matching import OVERALL, embed_phrases
from .grouping import name_aspects
from .topic_clusters import centre

EXAMPLES = 5
CANDIDATES = 40
MAX_PHRASE_CHARACTERS = 50
OWN_WORDS_BONUS = 0.3  # what a name gains on its cosine if all of a group's opinions, and no others, use it
SAME_PHRASE = 0.85  # a cosine


class Remark(NamedTuple):
    """An opinion: the number of its text, and its words."""

    text: int
    aspect: str | None
    opinion: str | None


@cache
def general_names() -> list[str]:
    """The topics of several domains of the written corpus. They name a group whose opinions name no aspect."""
    counts = Counter(name for path in WRITTEN.glob("*.txt") for name in topic_names(path))
    return sorted(name for name, count in counts.items() if count > 1 and name != OVERALL)


def _commonest(phrases: Counter[str]) -> list[str]:
    short = (phrase for phrase in phrases if len(phrase) <= MAX_PHRASE_CHARACTERS)
    return sorted(short, key=lambda phrase: (-phrases[phrase], len(phrase), phrase))[:CANDIDATES]


def _examples(model: SentimentModel, name: str, phrases: list[str], centres: Tensor, own: int) -> list[str]:
    """The first `phrases` that are nearer to this topic than to any other, and that differ from each other."""
    vectors, chosen = embed_phrases(model, [name, *phrases]), [0]
    for index, cosines in enumerate(vectors[1:] @ centres.T, 1):
        fits = cosines.argmax() == own and cosines[own] >= model.config.topic_threshold + 0.15
        if fits and len(chosen) <= EXAMPLES and (vectors[chosen] @ vectors[index]).max() < SAME_PHRASE:
            chosen.append(index)
    return [phrases[index - 1] for index in chosen[1:]]


def describe_clusters(
    model: SentimentModel, clusters: Sequence[Tensor], remarks: Sequence[Remark], vectors: Tensor
) -> dict[str, list[str]]:
    """Each group's name, with its examples.

    The name is the general name or the group's own aspect that is nearest to its centre. An aspect gains by being
    common here and rare elsewhere, which the name of the product itself is not.
    """
    spelling = name_aspects(Counter(remark.aspect.lower() for remark in remarks if remark.aspect), {})
    terms = [remark.aspect and spelling[remark.aspect.lower()] for remark in remarks]
    everywhere, general = Counter(terms), embed_phrases(model, general_names())
    centres = vectors.new_tensor([centre(vectors[cluster]).tolist() for cluster in clusters])
    topics: dict[str, list[str]] = {}
    for index, members in enumerate(cluster.tolist() for cluster in clusters):
        here = Counter(term for member in members if (term := terms[member]))
        own = _commonest(here)
        scores = dict(zip(general_names(), (general @ centres[index]).tolist(), strict=True))
        for term, cosine in zip(own, (embed_phrases(model, own) @ centres[index]).tolist(), strict=True):
            scores[term] = cosine + OWN_WORDS_BONUS * (here[term] / len(members) * here[term] / everywhere[term]) ** 0.5
        taken = {name.casefold() for name in topics}
        name = max((name for name in scores if name.casefold() not in taken), key=scores.__getitem__)
        said = Counter(words.lower() for member in members if (words := remarks[member].opinion))
        # An aspect is an example only if it is mostly of this topic.
        phrases = Counter({term: count for term, count in here.items() if 2 * count > everywhere[term]}) + said
        topics[name] = _examples(model, name, _commonest(phrases), centres, index)
    return topics
