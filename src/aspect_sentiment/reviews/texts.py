"""From a cell to the words that its writer meant: without HTML's escapes, a quoted mail or a signature."""

import html
import re
from functools import cache
from html.entities import html5
from typing import Any

from .names import question_of

MAIL_LANGUAGES = ["en", "de", "fr", "es", "it", "nl"]
MAX_SIGNATURE_LINES = 10
_LOOKED_AT = 200  # characters of a line. The library's patterns take quadratic time
_MAX_ESCAPINGS = 4
_SIGNATURE_MARK = "-- "  # without the space, it may only divide a text

# With its semicolon only: `html.unescape` would also make a sign of "fish&notes" and of "?a=1&copy=2".
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|([A-Za-z][A-Za-z0-9]{1,31}));")
_TAG = re.compile(r"<(?:(br|/p|/div|/li)|/?(?:p|div|span|b|i|u|em|strong|ul|ol|li|a))(?: \w+=[^<>]{0,300})? ?/?>", re.I)
_NAME = re.compile(r"(?:[^\W\d_a-z][\w'.-]*+ ?|(?:van|von|de|der|and|&) ){1,4}")
_CONTACT = re.compile(r"@|www\.|\d{4}|\|")
# Below a name, the writer may go on: in a postscript, or in a sentence such as no signature has.
_AFTERTHOUGHT = re.compile(r"(?i:p\.? ?s|btw|but|also|however)\b|(?=(?:\S+ ){5}).*\bI[ '\u2019]")
_QUOTED = re.compile(r">(?! ?[\d$€£=:.<])")  # but "> 2 hours" is a comparison


def _character(match: re.Match[str]) -> str:
    return html5.get(f"{match[1]};", match[0]) if match[1] else html.unescape(match[0])


def decoded(text: str) -> str:
    """With `&amp;` and the like as characters, also where they were escaped twice."""
    for _ in range(_MAX_ESCAPINGS):
        if "&" not in text or (plainer := _ENTITY.sub(_character, text)) == text:
            break
        text = plainer
    return text


@cache
def _mail_patterns() -> Any:
    """We ask the library line by line. Its own cuts would also take "Thank you, but the room was dirty"."""
    from mailparser_reply.parser import EmailMessage

    return EmailMessage("", list(MAIL_LANGUAGES), keep_hyphen_lists=True)


def _heading_lines(lines: list[str], index: int) -> int:
    """How many lines from here say who wrote a quoted message, as "On 3 May, Ann wrote:" does."""
    line = lines[index]
    if line.startswith("-----") or ":" in line[:16]:
        window = "\n".join(lines[index : index + 4])
    elif line.endswith(":"):
        window = line
    elif index + 1 < len(lines) and lines[index + 1].endswith(":") and any(map(str.isdigit, line)):
        window = f"{line} {lines[index + 1]}"
    else:
        return 0
    if (match := _mail_patterns().HEADER_REGEX.match(window)) is None:
        return 0
    heading = match[0]
    if "\n" in heading:  # "From: London, To: Paris" is a journey
        return heading.count("\n") + 1 if "@" in heading or heading.count(": ") > 3 else 0
    is_dated = line.startswith("-----") or "@" in heading or any(map(str.isdigit, heading))
    return (1 if len(heading) <= len(line) else 2) if is_dated else 0


def _heads_a_list(line: str) -> bool:
    """As "Cons" and "What I liked:" do. The marks below are then bullets."""
    words, has_colon = len(line.split()), line.endswith(":")
    if "wrote" in line or words > (6 if has_colon else 1):
        return False
    return (has_colon and words < 4) or question_of(line) is not None


def _quoted_lines(lines: list[str]) -> set[int]:
    quoted: set[int] = set()
    above = ""
    for index, line in enumerate(lines):
        if height := _heading_lines(lines, index):
            marked = {later for later in range(index + height, len(lines)) if lines[later].startswith(">")}
            if index + height in marked:  # then the answers may stand between and below
                return quoted | marked | set(range(index, index + height))
            return quoted | set(range(index, len(lines)))
        if not line.startswith(">"):
            above = line
        elif _QUOTED.match(line) and not _heads_a_list(above):
            quoted.add(index)
    return quoted


def _begins_a_signature(words: str) -> bool:
    return _mail_patterns().SIGNATURE_REGEX.match(f"\n{words}\n", 1) is not None


def _is_sign_off(line: str) -> bool:
    """Whether the line is no more than "Kind regards" or the like. The library's pattern takes all that follows."""
    *first, last = line.rstrip(",.! ").split() or [""]
    if not _begins_a_signature(" ".join([*first, last]) + ","):
        return False
    return not _begins_a_signature(" ".join(first) + ",") or _begins_a_signature(f"{last},")


def _signature_start(lines: list[str]) -> int:
    for index in range(max(len(lines) - MAX_SIGNATURE_LINES, 1), len(lines)):
        line, following = lines[index], lines[index + 1 : index + 2]
        if len(line) > 50 or len(line.split()) > 6:
            continue
        if line == _SIGNATURE_MARK:
            return index
        greeting, _, name = line.partition(", ")
        signed = [name] if name else following
        if (line == "--" or _is_sign_off(greeting)) and all(_NAME.fullmatch(each.partition(",")[0]) for each in signed):
            return index
        if line == "--" and any(map(_CONTACT.search, lines[index:])):
            return index
        if not following and not name and not line.split()[-1].islower() and _begins_a_signature(line):
            return index  # "Sent from my iPhone"
    return len(lines)


def _trimmed(line: str) -> str:
    return _SIGNATURE_MARK if line.rstrip("\r") == _SIGNATURE_MARK else line.strip()[:_LOOKED_AT]


def own_words(text: str) -> str:
    """The text with blanks in place of tags, a quoted message and a signature. It keeps its length."""
    if "<" in text:
        text = _TAG.sub(lambda match: ("\n" if match[1] else "").ljust(len(match[0])), text)
    if "\n" not in text:
        return text
    pieces = text.split("\n")
    places = [place for place, piece in enumerate(pieces) if piece.strip()]
    lines = [_trimmed(pieces[place]) for place in places]
    quoted = _quoted_lines(lines)
    own = [index for index in range(len(lines)) if index not in quoted]
    if not own:  # a forwarded message is the customer's
        return text
    closing = own[_signature_start([lines[index] for index in own]) :]
    afterthought = next((index for index in closing if _AFTERTHOUGHT.match(lines[index])), len(lines))
    for index in quoted.union(index for index in closing if index < afterthought):
        pieces[places[index]] = " " * len(pieces[places[index]])
    return "\n".join(pieces)
