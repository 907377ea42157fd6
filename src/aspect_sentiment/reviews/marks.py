"""What one cell of ratings says, and what a column's name or the user says of its scale."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .word_scales import Scale, wording

MAX_CHARACTERS = 80
_NUMBER = r"\d{1,9}(?:[.,]\d+)?"
_NUMBERED = re.compile(
    rf"(?P<before>\D*?)(?P<value>(?:(?<![^\s(\[])-)?{_NUMBER})(?P<half> ?½)?"
    rf"(?:(?P<percent> ?%)|(?: ?stars?)? ?(?:/|out of|of|von|sur|de|su|van) ?(?P<out_of>{_NUMBER}))?(?P<after>\D*)",
    re.IGNORECASE,
)
_STARS = re.compile(r"(?P<full>[★⭐🌟*]*)(?P<half>½|1/2|⯪|⯨)?(?P<empty>[☆✩]*)")
_NO_ANSWER = re.compile(
    r"\b(?:n ?a|not applicable|does(?:n ?t| not) apply|do(?:n ?t| not) know|dk|not sure|unsure|can(?: ?t|not) say|"
    r"no (?:answer|opinion|response|rating|experience)|not (?:rated|answered|used|relevant)|did(?:n ?t| not) use|"
    r"prefer not|refused|skipped|unrated|unknown|missing|none|null|nan)\b"
)
_RANGE = r"(-?\d{1,3})(?: ?(?:[-\u2013]|\.\.|_) ?| to |_to_)(-?\d{1,3})"


class Mark(NamedTuple):
    """A number, its denominator if it has one, and the words beside it or in its place."""

    value: float | None
    out_of: float | None = None
    words: str = ""


class StatedScale(NamedTuple):
    worst: float
    best: float
    is_nps: bool = False
    words: Scale | None = None


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def read_mark(text: str) -> Mark | None:
    """As in "4,5", "Rated 4 out of 5", "80%", "5. Very good", "★★★½" or "Poor". `None` for "6 - Not applicable"."""
    text = text.replace("\ufe0f", "").strip()
    words = wording(text)
    if not text.strip("-.?") or _NO_ANSWER.search(words):
        return None
    if re.fullmatch(r"\d(?:\.\d+)?[eE][+-]?\d\d?", text):
        return Mark(float(text))
    if stars := _STARS.fullmatch(text.replace(" ", "")):
        return Mark(len(stars["full"]) + (0.5 if stars["half"] else 0))
    if (match := _NUMBERED.fullmatch(text)) is None:
        return Mark(None, words=words)
    value = _number(match["value"]) + (0.5 if match["half"] else 0)
    out_of = 100 if match["percent"] else _number(match["out_of"]) if match["out_of"] else None
    return Mark(value, out_of or None, wording(f"{match['before']} {match['after']}"))


def scale_in_name(name: str) -> StatedScale | None:
    """As in "Rating (1-5)", "On a scale of 0 to 10, ..." or "Score out of 10". The lower end is taken as the worst."""
    for match in re.finditer(rf"(?<![\dQq]){_RANGE}(?!\d)", name):
        low, high = sorted(map(int, match.groups()))
        if low <= 1 and high >= 2 and (low < 0 or high in (3, 4, 5, 6, 7, 9, 10, 20, 100)):
            return StatedScale(low, high)
    out_of = re.search(r"(?:out of|/) ?(5|10|100)\b", name)
    return StatedScale(0 if out_of[1] != "5" else 1, int(out_of[1])) if out_of else None


def given_scale(scale: str | Sequence[str]) -> StatedScale:
    if isinstance(scale, str):
        if scale.strip().lower() == "nps":
            return StatedScale(0, 10, is_nps=True)
        if (match := re.fullmatch(_RANGE, scale.strip())) and int(match[1]) != int(match[2]):
            return StatedScale(int(match[1]), int(match[2]))
    steps = [wording(step) for step in (scale.split(",") if isinstance(scale, str) else scale)]
    if len(steps) < 2 or len(set(steps)) < len(steps) or not all(steps):
        raise ValueError(
            f"`rating_scale` runs from worst to best, as 1-5, 5-1 or 'poor,fair,good' do, or is 'nps'. It is {scale!r}."
        )
    return StatedScale(1, len(steps), words=[{step} for step in steps])
