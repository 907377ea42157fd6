"""The names that a topic could have, and the examples and the description of one that is chosen."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

import numpy as np

from ..pipelines.judgements import Vectors
from ..pipelines.topic_assigner import Embed
from ..pipelines.topic_rules import OVERALL, unit
from .library import GENERAL_NAMES, GENERAL_SOURCES, VAGUE, known_names
from .remarks import Remark, texts_of_each
from .vocabulary import Vocabulary, stems

VERDICTS = (OVERALL, "good", "bad", "okay", "terrible", "excellent", "love it", "disappointed", "recommend", "them")
MERE_VERDICT = 0.4  # the cosine to one of those from which a phrase says how good a thing is, and not in what way
PRODUCT_SHARE = 0.1  # of the aspects, from which the commonest is the product, unless it is a usual topic
SAME_AS_PRODUCT = 0.55  # a cosine
SAME_SPELLING = 0.85  # difflib's ratio
KNOWN_SHARE, OWN_SHARE = 0.002, 0.004  # of the texts, which must have the words of a known name, or one's own
FAMILIARITY = 0.3  # a name's weight is this power of one more than its sources
COMPLAINT_WEIGHT = 0.5  # words such as "overheats" may name a new problem that no noun does
MAX_OWN_NAMES = 300
MAX_PHRASE_CHARACTERS = 40
EXAMPLES, EXAMPLE_CANDIDATES = 5, 25
GOOD_EXAMPLE, SAME_PHRASE = 0.45, 0.9  # cosines


def commonest(counts: Counter[str], most: int, least: float = 2) -> list[str]:
    fitting = (phrase for phrase, count in counts.items() if count >= least and len(phrase) <= MAX_PHRASE_CHARACTERS)
    return sorted(fitting, key=lambda phrase: (-counts[phrase], len(phrase), phrase))[:most]


def without_common_part(embed: Embed) -> Embed:
    """For comparing phrases with each other. All share one direction, and how much differs from model to model."""
    common = unit(embed(list(GENERAL_NAMES)).mean(axis=0))

    def distinctive(phrases: Sequence[str]) -> Vectors:
        vectors = embed(phrases)
        return unit(vectors - np.outer(vectors @ common, common))

    return distinctive


def _sources(name: str) -> int:
    return max(known_names().get(form, 0) for form in (name, f"{name}s", name.removesuffix("s")))


def description_of(name: str, examples: Sequence[str]) -> str:
    """A general name has its own. Any other is told by those of its examples that add a word."""
    if general := GENERAL_NAMES.get(name) or GENERAL_NAMES.get(f"{name}s"):
        return general
    such_as = " or ".join([f'"{example}"' for example in examples if not stems(example) <= stems(name)][:2])
    return f"remarks on {name}, such as {such_as}" if such_as else f"remarks on {name}"


class Namer:
    """Every name that it gives has its words in the texts, and none is the product, a person or a mere verdict.

    `embed` is one `without_common_part`.
    """

    def __init__(self, texts: Sequence[str], remarks: Sequence[Remark], embed: Embed) -> None:
        self._embed, self._remarks, self._total = embed, remarks, len(texts)
        self._vocabulary, self._verdicts = Vocabulary(texts), embed(VERDICTS)
        self._aspects = texts_of_each((remark.text, remark.aspect) for remark in remarks)
        self._uses = Counter(words for remark in remarks for words in (remark.aspect, remark.opinion) if words)
        self.product = next(filter(self._is_product, commonest(self._aspects, 1)), None)

    def _is_product(self, aspect: str) -> bool:
        return _sources(aspect) <= GENERAL_SOURCES and self._aspects[aspect] >= PRODUCT_SHARE * self._aspects.total()

    def _specific(self, phrases: Sequence[str]) -> list[str]:
        """Those of the texts' own phrases that are no verdict and no proper name."""
        worded = [phrase for phrase in phrases if stems(phrase) and not VAGUE.search(phrase)]
        verdicts = (self._embed(worded) @ self._verdicts.T).max(axis=1) if worded else ()
        return [
            phrase
            for phrase, cosine in zip(worded, verdicts, strict=True)
            if cosine < MERE_VERDICT and not self._is_proper_name(phrase)
        ]

    def _mostly_here(self, phrases: Iterable[str | None]) -> Counter[str]:
        """The counts of those that have most of their uses among these."""
        counts = Counter(filter(None, phrases))
        return Counter({phrase: count for phrase, count in counts.items() if 2 * count > self._uses[phrase]})

    def _is_proper_name(self, phrase: str) -> bool:
        return phrase in self._aspects and not _sources(phrase) and self._vocabulary.is_proper_name(phrase)

    def candidates(self, unexplained: Sequence[Remark]) -> dict[str, float]:
        """Each with its weight. The weights hardly depend on the texts, so near twins seldom change places.

        The words of a complaint can be a name if it is mostly among the `unexplained` remarks.
        """
        least = max(4, OWN_SHARE * self._total)
        complaints = self._mostly_here(remark.opinion for remark in unexplained if remark.is_complaint)
        weights = dict.fromkeys(self._specific(commonest(complaints, MAX_OWN_NAMES, least)), COMPLAINT_WEIGHT)
        for name in self._specific(commonest(self._aspects, MAX_OWN_NAMES, least)):
            weights[name] = (1 + _sources(name)) ** FAMILIARITY
        vocabulary, least = self._vocabulary, max(2, KNOWN_SHARE * self._total)
        for name, sources in known_names().items():
            is_general = name in GENERAL_NAMES and len(vocabulary.texts_with(name)) >= least
            if is_general or (sources > 1 and vocabulary.is_said(name, least)):
                weights[name] = (1 + sources) ** FAMILIARITY
        return {name: weights[name] for name in self._without_product(sorted(weights))}

    def _without_product(self, names: Sequence[str]) -> Sequence[str]:
        if self.product is None or not names:
            return names
        cosines = self._embed(names) @ self._embed([self.product])[0]
        misspelt = get_close_matches(self.product, names, len(names), SAME_SPELLING)
        return [
            name
            for name, cosine in zip(names, cosines, strict=True)
            if cosine < SAME_AS_PRODUCT and name not in misspelt and not self.product.startswith(name)
        ]

    def examples(self, name: str, members: Sequence[Remark], rivals: Sequence[str]) -> list[str]:
        """The commonest words of its remarks that mostly mean this topic, and lie nearer to it than to `rivals`."""
        own = self._mostly_here(words for remark in members for words in (remark.aspect, remark.opinion))
        phrases = [name, *self._without_product(self._specific(commonest(own, EXAMPLE_CANDIDATES)))]
        vectors, chosen = self._embed(phrases), [0]
        least = (vectors @ self._embed([*rivals, *VERDICTS]).T).max(axis=1).clip(min=GOOD_EXAMPLE)
        for index in np.flatnonzero(vectors @ vectors[0] >= least).tolist():
            if len(chosen) <= EXAMPLES and (vectors[chosen] @ vectors[index]).max() < SAME_PHRASE:
                chosen.append(index)
        return [phrases[index] for index in chosen[1:]]
