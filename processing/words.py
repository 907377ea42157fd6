"""Where words begin and end, whatever the tokenizer and the script."""

import string
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import regex

Span = tuple[int, int]
Pair = tuple[Span | None, Span | None]  # an aspect and an opinion about it; the text may lack the words of either
WHOLE_TEXT: Pair = (None, None)

# Scripts that put no spaces between words, and Hangul, which joins particles to its nouns.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\p{Hangul}\u30fc"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_INSIDE_WORD = regex.compile(rf"(?V1)(?<={_LETTER}\p{{M}}{{0,4}}){_LETTER}|(?<=\S)\p{{M}}")
_NEVER_INSIDE = frozenset(["", " ", *string.punctuation])
_ENTITY = regex.compile(r"&(?:[A-Za-z]{2,8}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_ADDRESS = regex.compile(r"(?:\bhttps?://|\bwww\.|(?<![\w.+-])[\w.+-]{1,64}@(?=[\w-]+\.\w))[!-~]*[\w/]", regex.ASCII)
_LOOKALIKES = (
    dict.fromkeys(map(ord, "\t\n\r\x0b\x0c\x85\xa0\u2007\u2009\u2028\u2029\u202f\u3000"), " ")
    | dict.fromkeys(map(ord, "\u2018\u2019"), "'")
    | dict.fromkeys(map(ord, "\u201c\u201d"), '"')
    | dict.fromkeys(range(0xD800, 0xE000), "\ufffd")  # tokenizers refuse lone surrogates
)


def plain(text: str) -> str:
    """Swap unusual blanks and quotes for plain ones, one for one, so that every offset still holds."""
    return text.translate(_LOOKALIKES)


def is_boundary(text: str, index: int) -> bool:
    """Whether a word may begin or end just before `text[index]`."""
    if text[index - 1 : index] == " " or text[index : index + 1] in _NEVER_INSIDE:  # nearly all cases, and quicker
        return True
    return _INSIDE_WORD.match(text, index) is None


def addresses(text: str) -> list[Span]:
    """Where the web and e-mail addresses are."""
    if "@" not in text and "://" not in text and "www." not in text:
        return []
    return [match.span() for match in _ADDRESS.finditer(text)]


def overlaps(one: Span | None, other: Span | None) -> bool:
    return one is not None and other is not None and one[0] < other[1] and other[0] < one[1]


class Word(NamedTuple):
    """Characters `start:end` of a text, which are tokens `first:stop`."""

    start: int
    end: int
    first: int
    stop: int
    is_content: bool  # neither punctuation, a symbol, an HTML entity nor a part of an address


@dataclass
class TokenizedText:
    """A whole text's tokens, without special ones. `starts` and `ends` are character offsets."""

    text: str
    ids: list[int]
    starts: list[int]
    ends: list[int]
    question_ids: list[int] = field(default_factory=list)  # of the question that it answers

    def add(self, token: int, start: int, end: int) -> None:
        self.ids.append(token)
        self.starts.append(start)
        self.ends.append(end)

    def token_span(self, span: Span) -> Span:
        """The tokens that characters `span` touch, or the nearest one if the tokenizer dropped them all."""
        first = min(bisect_right(self.ends, span[0]), len(self.ids) - 1)
        return first, max(bisect_left(self.starts, span[1]), first + 1)

    @cached_property
    def words(self) -> list[Word]:
        text = self.text
        in_entity = {i for match in _ENTITY.finditer(text) for i in range(match.start() + 1, match.end())}
        in_address = {index for span in addresses(text) for index in range(*span)}
        firsts = [
            index
            for index, start in enumerate(self.starts)
            if index == 0 or (start >= self.ends[index - 1] and start not in in_entity and is_boundary(text, start))
        ]
        words = []
        for first, stop in zip(firsts, [*firsts[1:], len(self.ids)], strict=False):
            start, end = self.starts[first], self.ends[stop - 1]
            while not is_boundary(text, end):  # accents that the tokenizer stripped
                end += 1
            words.append(Word(start, end, first, stop, text[start].isalnum() and start not in in_address))
        return words

    @cached_property
    def word_firsts(self) -> list[int]:
        return [word.first for word in self.words]

    def word_span(self, span: Span) -> Span:
        """The tokens of the whole words that characters `span` touch."""
        first, stop = self.token_span(span)
        first_word, last_word = (self.words[bisect_right(self.word_firsts, token) - 1] for token in (first, stop - 1))
        return first_word.first, last_word.stop

    def words_in(self, first: int, stop: int) -> list[Word]:
        """The words that begin within tokens `first:stop`."""
        return self.words[bisect_left(self.word_firsts, first) : bisect_left(self.word_firsts, stop)]
