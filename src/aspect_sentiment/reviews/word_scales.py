"""The common scales of words, such as "Very dissatisfied" to "Very satisfied"."""

import re
from collections.abc import Collection

Scale = list[set[str]]  # from worst to best, the wordings of each step

_OPPOSITES = {
    "satisfied": "dissatisfied|unsatisfied|not satisfied",
    "likely": "unlikely|not likely",
    "agree": "disagree",
    "happy": "unhappy|not happy",
    "pleased": "displeased",
    "helpful": "unhelpful|not helpful",
    "useful": "useless|not useful",
    "easy": "difficult|hard",
    "positive": "negative",
    "good": "bad|poor",
}
_STRONG = ("very", "extremely", "strongly", "completely", "highly", "totally")
_WEAK = ("somewhat", "slightly", "fairly", "quite", "mostly", "moderately", "rather", "tend to")
_MIDDLE = {"neutral", "neither", "undecided", "mixed", "average", "ok", "okay", "fair", "indifferent"}
_QUALITIES = (
    "very poor|very bad|terrible|awful, poor|bad|below average, fair|average|ok|okay|neutral|satisfactory, "
    "good|above average, very good|excellent|great",
    "poor|bad, fair, good, very good, excellent",
    "terrible|very poor|very bad|awful, poor|bad, average|ok|okay|fair, very good|great, excellent|amazing",
    "terrible|very poor|very bad|awful, poor|bad, average|ok|okay|fair, good, very good|great, excellent|amazing",
    "one|one star, two|two stars, three|three stars, four|four stars, five|five stars",
    "definitely not, probably not, might or might not|maybe, probably|probably yes, definitely|definitely yes",
)


def wording(text: str) -> str:
    """A step's words in the one form in which they are compared."""
    words = " ".join(re.findall(r"\w+", text.lower()))
    return "neither" if words.startswith("neither ") else words or text.strip()


def _with(adverbs: Collection[str], adjectives: Collection[str]) -> set[str]:
    return {f"{adverb} {adjective}" for adverb in adverbs for adjective in adjectives}


def _scales_of(good: set[str], bad: set[str]) -> list[Scale]:
    worst, best = _with(_STRONG, bad) | _with(["not at all"], good), _with(_STRONG, good)
    mildly_bad, mildly_good = _with(_WEAK, bad) | _with(["not very", "not so"], good), _with(_WEAK, good)
    degrees = (["not at all"], ["slightly", "not very", "not so"], ["moderately", "somewhat"], ["very"], ["extremely"])
    return [
        [worst, bad | mildly_bad, _MIDDLE, good | mildly_good, best],
        [_with(adverbs, good) for adverbs in degrees],
        [worst, bad, mildly_bad, _MIDDLE, mildly_good, good, best],
        [worst | bad, mildly_good, good, _with(["very"], good), _with(["extremely", "completely"], good)],
    ]


SCALES: list[Scale] = [[set(step.split("|")) for step in scale.split(", ")] for scale in _QUALITIES]
SCALES += [scale for good, bad in _OPPOSITES.items() for scale in _scales_of({good}, set(bad.split("|")))]
WORDINGS = {words for scale in SCALES for step in scale for words in step}
# From 0 to 1, on the first scale that has the wording.
GOODNESS = {words: n / (len(scale) - 1) for scale in reversed(SCALES) for n, step in enumerate(scale) for words in step}
GOODNESS |= {"worst": 0, "lowest": 0, "best": 1, "highest": 1}


def steps_on(scale: Scale, wordings: Collection[str]) -> dict[str, int]:
    """The step of each wording that the scale has, from 1."""
    return {words: number for number, step in enumerate(scale, 1) for words in wordings if words in step}


def best_scale(wordings: Collection[str]) -> Scale:
    """The scale that has most of the wordings, and tells most of them apart."""

    def fit(scale: Scale) -> tuple[int, int]:
        steps = steps_on(scale, wordings)
        return len(steps), len(set(steps.values()))

    return max(SCALES, key=fit)
