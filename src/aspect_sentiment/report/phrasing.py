"""Figures as words. They round as the page's script and a spreadsheet do: a half goes away from zero."""

import math
import unicodedata
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from .contents import Estimate


def decimal(value: float, digits: int = 1) -> str:
    return str(Decimal(value).quantize(Decimal(10) ** -digits, ROUND_HALF_UP) + 0)  # adding 0 turns -0.0 into 0.0


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{math.floor(100 * share + 0.5)}%"


def signed(value: float) -> str:
    text = decimal(value, 0)
    return text if text.startswith(("-", "0")) else f"+{text}"


def with_interval(share: Estimate) -> str:
    return f"{percent(share.value)} ({percent(share.low)} to {percent(share.high)})"


def counted(count: int, noun: str = "review") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capitalised(text: str) -> str:
    """A word with a capital inside, such as "iPhone", is left alone."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def width_of(text: str) -> int:
    """In small letters: capitals are wider, and those of East Asian scripts twice as wide."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return len(text) + wide + sum(map(str.isupper, text)) // 4


def clipped(text: str, width: int | None) -> str:
    text = " ".join(text.split())
    if width is None or width_of(text[: width + 1]) <= width:
        return text
    text = text[:width]
    while text and width_of(text) >= width:
        text = text[:-1]
    return f"{text.rstrip()}…"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
