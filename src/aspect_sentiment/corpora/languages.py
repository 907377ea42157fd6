"""Which languages a model was trained on, and whether texts are in one of them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from .catalog import LANGUAGES

SAMPLE = 200  # texts
CHARACTERS = 300  # of each
SURE = 0.8
MIN_SHARE = 0.1  # of the texts whose language is sure
FOREIGN_ODDS = 20  # how much likelier than the model's languages another has to be
FOREIGN_SHARE = 0.3
LEAST_FOREIGN = 3  # texts, to be sure enough to stop
NO_LANGUAGE = "zxx"
ENGLISH_SHARE = 0.08  # of a text's words, from which these show it to be English
_ONLY_ENGLISH = re.compile(
    r"\b(?:the|and|with|very|this|that|they|you|not|have|but|were|are|it|would)\b", re.IGNORECASE
)
_OTHER_LETTER = re.compile(r"[^\W\x00-\x7f]")


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _sample(texts: Iterable[str]) -> list[str]:
    """The starts of the first texts that hold a letter."""
    starts = (text[:CHARACTERS] for text in texts)
    return list(islice((start for start in starts if any(map(str.isalpha, start))), SAMPLE))


def _ranked(texts: Iterable[str]) -> list[list[tuple[str, float]]]:
    """For each of the first texts, the ISO 639 codes and their probabilities, likeliest first."""
    return [_identifier().rank(start.encode(errors="ignore")) for start in _sample(texts)]


def _is_plainly_english(text: str) -> bool:
    """This saves loading the identifier, which takes as long as all else that one text needs."""
    found = _ONLY_ENGLISH.findall(text)
    return len(found) >= max(2, ENGLISH_SHARE * len(text.split())) and not _OTHER_LETTER.search(text)


def languages_of(texts: Iterable[str]) -> set[str]:
    sure = Counter(code for (code, probability), *_ in _ranked(texts) if probability >= SURE and code != NO_LANGUAGE)
    return {code for code, count in sure.items() if count >= MIN_SHARE * sure.total()}


class Foreign(NamedTuple):
    """The commonest language of some texts among those that a model was not trained on."""

    code: str
    known: Collection[str]
    is_most: bool

    def _finding(self, share: str) -> str:
        known = ", ".join(map(repr, self.known))
        return (
            f"The model was trained on {known}, but {share} of this looks like another language, such as {self.code!r}."
        )

    def warning(self) -> str:
        if self.code in LANGUAGES:
            advice = "or use the model `multilingual`, which was trained on it"
        elif set(self.known) >= set(LANGUAGES):
            advice = "and check them before you rely on them"
        else:
            advice = "or try the model `multilingual`, though it was not trained on it either"
        return f"{self._finding('much')} Expect wrong results, {advice}."

    def refusal(self, model: str) -> str:
        if self.code in LANGUAGES:
            advice = "Pass `model` multilingual, which was trained on it"
        else:
            advice = "No ready model was trained on it, and `model` multilingual comes nearest"
        return f"{self._finding('most')} {advice}. To go on all the same, pass `model` {model}."


def foreign_language(texts: Iterable[str], known: Collection[str]) -> Foreign | None:
    """What the first texts are in, if that is largely none of the `known` languages. With none known, nothing."""
    sample, foreign = _sample(texts) if known else [], Counter[str]()
    doubtful = [text for text in sample if not ("en" in known and _is_plainly_english(text))]
    if len(doubtful) < FOREIGN_SHARE * len(sample):
        return None
    for ranks in _ranked(doubtful):
        (code, probability), own = ranks[0], sum(p for each, p in ranks if each in known)
        if code != NO_LANGUAGE and probability > max(FOREIGN_ODDS * own, 1 - SURE):
            foreign[code] += 1
    if not foreign or foreign.total() < FOREIGN_SHARE * len(sample):
        return None
    [(code, _)] = foreign.most_common(1)
    return Foreign(code, known, foreign.total() >= max(len(sample) / 2, LEAST_FOREIGN))
