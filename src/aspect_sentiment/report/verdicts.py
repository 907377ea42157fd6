"""What an opinion's words say, without their emphasis: "far too narrow" and "a bit narrow" are both "narrow".

Vectors put "wide" beside "narrow", so only words can tell which opinions agree. These words are English. In another
language, opinions agree when they are spelt alike.
"""

import re
from typing import NamedTuple

from .grouping import term_key

POOR, GOOD, SCARCE, AMPLE = "poor", "good", "lack of", "plenty of"
SUMMARIES = (POOR, GOOD, SCARCE, AMPLE)

_POOR = (
    "poor|bad|worst|terrible|horrible|awful|horrendous|dreadful|appalling|atrocious|lousy|abysmal|not good|not great"
)
_GOOD = "good|great|best|excellent|nice|fantastic|superb|amazing|awesome|wonderful|lovely|brilliant|outstanding|perfect"
_SCARCE = (
    "no|lack of|lack|lacks|lacking|little|not enough|not much|hardly any|insufficient|limited|minimal|non existent"
)
_AMPLE = "plenty of|plenty|lots of|lots|lot of|ample"
_SUMMARY = {
    words: summary
    for summary, listed in zip(SUMMARIES, (_POOR, _GOOD, _SCARCE, _AMPLE), strict=True)
    for words in listed.split("|")
}
_AMOUNT_OF = re.compile(rf"({_SCARCE}|{_AMPLE}) (?!longer|one|way|more|better|worse|to|in|for)(\w+(?: \w+)?)")
_EMPHASIS = re.compile(
    r"\b(?:a little(?: bit)?(?= \w)|a bit|one of the|very|really|so|too|quite|pretty|rather|fairly|extremely"
    r"|incredibly|absolutely|totally|completely|truly|super|slightly|somewhat|definitely|even|still"
    r"|(?<!not )(?<!n't )(?:always|just)"
    r"|(?:far|way|much)(?= too| more| less| \w+er\b)|most(?= \w)|is|are|was|were|felt|feels?|seems?|seemed)\b"
)
_ARTICLE = re.compile(r"\b(?:a|an|the) ")
_NEGATION = re.compile(r"\b(?:(?:do|does|did|will|would|could|can) ?not|(?:do|does|did|wo|would|could|ca)n'?t)\b")
_NOT_BEING = re.compile(r"\b(?:is|are|was|were)n'?t\b")
# These judge without saying what, so they need a subject.
_VAGUE = re.compile(
    r"(?:not )?(?:better|worse|fine|ok|okay|decent|bad|enough|wrong|disappoint\w+|unfortunately|sadly|love[ds]?|liked?"
    r"|enjoy(?:ed)?|happy|pleasant|pleased|impress\w+|recommend\w*|acceptable|unacceptable|more|less|much)"
)
# These stop before the word that would say what is meant.
_UNFINISHED = re.compile(
    r"well|difficult|impossible|.* good|(?:.* )?(?:not|of|to|with|for|at|as|than|and"
    r"|or|but|my|any|a|an|the|want|get|have|be)"
)


class Verdict(NamedTuple):
    """Opinions with one `key` agree, and an empty one says nothing. `subject` is for the likes of "no legroom"."""

    key: str
    words: str
    subject: str = ""

    @property
    def stands_alone(self) -> bool:
        return self.key not in SUMMARIES and not _VAGUE.fullmatch(self.key)


def read_verdict(opinion: str, has_aspect: bool, is_request: bool = False) -> Verdict:
    """A request is taken at its word, since "no music" or "a good map" is then what the writer wants."""
    words = " ".join(_EMPHASIS.sub(" ", _NOT_BEING.sub("not", term_key(opinion))).split()).strip(".,!?;: ")
    if article := _ARTICLE.match(words):
        words = words[article.end() :]
    key = _ARTICLE.sub("", _NEGATION.sub("not", words))
    if is_request:
        return Verdict(key, words)
    if not has_aspect and (amount := _AMOUNT_OF.fullmatch(key)):
        return Verdict(_SUMMARY[amount[1]], amount[1], amount[2])
    if key in _SUMMARY:
        return Verdict(_SUMMARY[key], words)
    return Verdict("", "") if _UNFINISHED.fullmatch(key) else Verdict(key, words)
