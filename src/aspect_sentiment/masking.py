"""Hiding emails, phone numbers and card numbers in texts that are shared. Prices, dates and flight numbers stay.

libphonenumber says what can be a phone number, and Luhn's check what is a card's. Names and addresses are not found.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from phonenumbers import Leniency, PhoneNumberMatcher
from stdnum import luhn

EMAIL, PHONE, CARD = "[email]", "[phone]", "[card]"
# A text does not say where its writer lives. Between them, these numbering plans allow every usual length.
REGIONS = ("US", "GB", "DE")
SURE_DIGITS = 9  # fewer are as often a range or a sum, so they need a phone's own layout or a word such as "call"
LEAST_DIGITS = 7
CONTEXT = 40  # characters

_LETTERS = r"A-Za-z\u00c0-\u052f"  # not those of scripts without spaces, which run up to an address
_EMAIL = re.compile(
    rf"[\d_{_LETTERS}][\d_{_LETTERS}.%+'\-]{{0,63}}[@\uff20](?:[\d{_LETTERS}\-]{{1,63}}\.){{1,8}}[{_LETTERS}]{{2,24}}"
)
_SEVERAL_PHONES = re.compile(r"[+(]?\d(?:[ ().\-/]{0,3}\d){17,}")  # side by side, they are too long for the matcher
_DIGIT_RUN = re.compile(rf"\d(?:[ \xa0().\-/\u2010-\u2015]{{0,3}}\d){{{LEAST_DIGITS - 1},}}")
_PHONE_LIKE = re.compile(rf"[+(]{{0,2}}{_DIGIT_RUN.pattern}")
_GAP = r"[\s.\-\u2010-\u2015]{1,3}"
_CARD = re.compile(
    rf"""(?<!\d)(?:
        \d{{4}}(?:{_GAP}\d{{4}}){{3}}
      | \d{{4}}{_GAP}\d{{6}}{_GAP}\d{{4,5}}
      | (?P<ungrouped>\d{{13,19}}|\d{{8}}{_GAP}\d{{8}})
    )(?!\d)""",
    re.VERBOSE,
)
_YEAR, _DAY = r"(?:1[89]|20)\d\d", r"[0-3]?\d"
_CURRENCY = r"[$€£¥₹₩]|\b(?:USD|EUR|GBP|CHF|JPY|INR|IDR|VND|Rp|Rs|kr|euros?|dollars?|pounds?|miles|points)\b"
_SUM = r"\d{1,3}(?:[ .,]\d{3}){1,4}(?:[.,]\d\d)?|\d{1,8}(?:[.,]\d\d)?"
_OTHER_FIGURE = re.compile(
    rf"""(?<![\d+])(?<!\d[.\-/])(?:
        {_YEAR}([.\-/]){_DAY}\1{_DAY}(?![.\-/]?\d)
      | {_DAY}([.\-/]){_DAY}\2(?:{_YEAR}(?![./]?\d)|\d\d(?![.\-/]?\d))
      | [012]?\d[:.][0-5]\d\s?-\s?[012]?\d[:.][0-5]\d(?![.\-/]?\d)
      | {_YEAR}(?:[\s\-/]{{1,3}}{_YEAR})+(?![\s.\-/]?\d)
      | (?:{_CURRENCY})\s?(?:{_SUM})(?:\s?-\s?(?:{_SUM}))?(?![.\-/]?\d)
      | (?<!\d\s)(?:{_SUM})\s?(?:{_CURRENCY})(?!\s?\d)
      | \b[A-Z]{{1,2}}\d{{1,4}}(?:-\d{{3}})?(?![.\-]?\d)
      | 7\d7-\d00(?![.\-]?\d)
    )""",
    re.VERBOSE,
)
_CALLING = re.compile(
    r"\b(?:call|ring|rang|text|dial|reach|contact|tel|t[eé]l[eé]|phone|mobil|cell|whatsapp|fax|my number)", re.I
)
_SHORT_PHONE = re.compile(r"\(?\+.*|\(\d+\).*|[2-9]\d\d-(?!\d+0$)\d{4}|\d\d(?: \d\d){3}")


class Contact(NamedTuple):
    """Characters `start:end` of a text, and what stands in their place."""

    start: int
    end: int
    mask: str


def _blanked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    letters = list(text)
    for start, end in spans:
        letters[start:end] = ";" * (end - start)
    return "".join(letters)


def _cards(text: str) -> list[tuple[int, int]]:
    """Digits in a card's groups are a card even if mistyped. Others have to pass the check."""
    spans = []
    for match in _CARD.finditer(text):
        digits = "".join(str(int(letter)) for letter in match[0] if letter.isdecimal())
        if not _OTHER_FIGURE.fullmatch(match[0]) and (not match["ungrouped"] or luhn.is_valid(digits)):
            spans.append(match.span())
    return spans


def _phones(digits: str, is_announced: bool) -> Iterator[tuple[int, int]]:
    yield from (run.span() for run in _SEVERAL_PHONES.finditer(digits) if not run[0].isdigit())
    for region in REGIONS:
        for match in PhoneNumberMatcher(digits, region, Leniency.POSSIBLE):
            count = sum(letter.isdigit() for letter in match.raw_string)
            needed = LEAST_DIGITS if is_announced or _SHORT_PHONE.fullmatch(match.raw_string) else SURE_DIGITS
            if count >= needed:
                yield match.start, match.end


def _candidates(text: str) -> Iterator[Contact]:
    if "@" in text or "\uff20" in text:
        yield from (Contact(*match.span(), EMAIL) for match in _EMAIL.finditer(text))
    if not _DIGIT_RUN.search(text):  # most texts end here, and never meet the slow matcher
        return
    cards = _cards(text)
    yield from (Contact(*span, CARD) for span in cards)
    rest = _blanked(text, cards + [match.span() for match in _OTHER_FIGURE.finditer(text)])
    for run in _PHONE_LIKE.finditer(rest):
        is_announced = bool(_CALLING.search(text, max(run.start() - CONTEXT, 0), run.start()))
        for start, end in _phones(run[0].replace("\xa0", " "), is_announced):
            yield Contact(run.start() + start, run.start() + end, PHONE)


def find_contacts(text: str) -> list[Contact]:
    """The contact details of a text, in order. Those that overlap are one."""
    contacts: list[Contact] = []
    for found in sorted(_candidates(text), key=lambda found: (found.start, -found.end)):
        if contacts and found.start < contacts[-1].end:
            contacts[-1] = contacts[-1]._replace(end=max(found.end, contacts[-1].end))
        else:
            contacts.append(found)
    return contacts


def masked(text: str, contacts: Sequence[Contact]) -> str:
    parts, done = [], 0
    for contact in contacts:
        parts += [text[done : contact.start], contact.mask]
        done = contact.end
    return "".join([*parts, text[done:]])


def masked_span(span: tuple[int, int], contacts: Sequence[Contact]) -> tuple[int, int]:
    """Where a span of a text is in its `masked` form. One that ends inside a contact takes in the whole mask."""
    start, end = span
    for contact in reversed(contacts):
        growth = len(contact.mask) - (contact.end - contact.start)
        if start > contact.start:
            start = start + growth if start >= contact.end else contact.start
        if end > contact.start:
            end = max(end, contact.end) + growth
    return start, end


def mask_contacts(text: str) -> str:
    """The text with `[email]`, `[phone]` and `[card]` in place of its contact details."""
    return masked(text, find_contacts(text))
