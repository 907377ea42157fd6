"""Which languages a model was trained on, and whether texts are in one of them."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from itertools import islice
from typing import Any

from .catalog import LANGUAGES

SAMPLE = 200  # texts
CHARACTERS = 300  # of each
SURE = 0.8
MIN_SHARE = 0.1  # of the texts whose language is sure
FOREIGN_ODDS = 20  # how much likelier than the model's languages another has to be
FOREIGN_SHARE = 0.3
NO_LANGUAGE = "zxx"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _ranked(texts: Iterable[str]) -> list[list[tuple[str, float]]]:
    """For each of the first texts that hold a letter, the ISO 639 codes and their probabilities, likeliest first."""
    starts = (text[:CHARACTERS] for text in texts)
    worded = (start for start in starts if any(map(str.isalpha, start)))
    return [_identifier().rank(start.encode(errors="ignore")) for start in islice(worded, SAMPLE)]


def languages_of(texts: Iterable[str]) -> set[str]:
    sure = Counter(code for (code, probability), *_ in _ranked(texts) if probability >= SURE and code != NO_LANGUAGE)
    return {code for code, count in sure.items() if count >= MIN_SHARE * sure.total()}


def language_warning(texts: Iterable[str], known: Collection[str]) -> str | None:
    """What to tell a user whose texts are largely in none of the `known` languages. With none known, nothing."""
    ranked, foreign = _ranked(texts) if known else [], Counter[str]()
    for ranks in ranked:
        (code, probability), own = ranks[0], sum(p for each, p in ranks if each in known)
        if code != NO_LANGUAGE and probability > max(FOREIGN_ODDS * own, 1 - SURE):
            foreign[code] += 1
    if not foreign or foreign.total() < FOREIGN_SHARE * len(ranked):
        return None
    [(code, _)] = foreign.most_common(1)
    if code in LANGUAGES:
        advice = "or use the model `multilingual`, which was trained on it"
    elif set(known) >= set(LANGUAGES):
        advice = "and check them before you rely on them"
    else:
        advice = "or try the model `multilingual`, though it was not trained on it either"
    return (
        f"The model was trained on {', '.join(map(repr, known))}, but much of this looks like another language, such "
        f"as {code!r}. Expect wrong results, {advice}."
    )
