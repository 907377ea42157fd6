"""Varying the training texts as real feedback varies: with typos, as posts, and under other questions."""

import random
import re
from collections.abc import Callable, Iterable

from ..corpora.records import Record, moved, opinions_of, pair_of
from ..processing.words import Span, overlaps

TYPO_SHARE = 0.25
POST_SHARE = 0.06
QUIET_POST_SHARE = 0.3  # of the texts that are known to have no opinion
NEUTRAL_QUESTION_SHARE = 0.1
UNASKED_SHARE = 0.35  # of the pros and cons that are long enough to be read without their question
ENOUGH_WORDS = 5
VOWELS = "aeiou"
POST_OPENINGS = ["@user ", "@user ", "@user Hi, ", "Hey @user ", "@user @user ", "@support ", "@shop_help "]
POST_ENDINGS = ["", "", "", "", " <url>", " <number>", " @user", " #help"]
QUESTIONS = {
    "pros": [
        "pros", "Likes", "Strengths", "What did you like?", "What did you like best?", "What went well?",
        "What do we do well?", "What was the best part?", "What should we keep doing?", "Positives",
        "What do you value most about us?", "Please tell us what was good",
    ],
    "cons": [
        "cons", "Dislikes", "Weaknesses", "What could we improve?", "What did you like least?", "What went wrong?",
        "What could we do better?", "What would you change?", "Areas for improvement", "Negatives",
        "What did you dislike?", "What is the one thing that we should fix?", "Please tell us what was not so good",
    ],
}  # fmt: skip
NEUTRAL_QUESTIONS = [
    "Comments", "review", "title", "body", "Feedback", "Any other comments?", "Why did you give that score?",
    "Tell us about your experience", "What is the main reason for your rating?", "Is there anything else?", "Q7",
]  # fmt: skip


def _misspelt(word: str, rng: random.Random) -> str:
    """With two letters swapped, or one dropped, doubled or replaced. The first letter stays."""
    at = rng.randrange(1, len(word) - 1)
    before, letter, after = word[:at], word[at], word[at + 1 :]
    slips = [after[0] + letter + after[1:], after, letter + letter + after]
    if letter in VOWELS:
        slips.append(rng.choice(VOWELS) + after)
    return before + rng.choice(slips)


def _edited(record: Record, text: str, place: Callable[[int], int]) -> Record:
    """The record with another text, in which each offset has its new `place`."""
    changed = record | {"text": text, "aspects": moved(record["aspects"], place)}
    if record.get("opinions") is not None:
        changed["opinions"] = moved(opinions_of(record), place)
    return changed


def _replaced(record: Record, span: Span, word: str) -> Record:
    (start, end), text = span, record["text"]

    def place(offset: int) -> int:
        return offset + len(word) - (end - start) if offset >= end else min(offset, start + len(word) - 1)

    return _edited(record, text[:start] + word + text[end:], place)


def _as_post(record: Record, rng: random.Random) -> Record:
    """Most real posts to a company are complaints, so a model would learn to take a handle or a link for one."""
    opening = rng.choice(POST_OPENINGS)
    return _edited(record, opening + record["text"] + rng.choice(POST_ENDINGS), lambda offset: offset + len(opening))


def _with_typo(record: Record, rng: random.Random) -> Record:
    """One word is misspelt: one that carries an opinion or names its aspect, if any does."""
    words = [match.span() for match in re.finditer(r"\b[A-Za-z]{4,}\b", record["text"])]
    marked = [span for opinion in opinions_of(record) for span in pair_of(opinion) if span]
    choices = [word for word in words if any(overlaps(word, span) for span in marked)] or words
    if not choices:
        return record
    start, end = rng.choice(choices)
    return _replaced(record, (start, end), _misspelt(record["text"][start:end], rng))


def _with_other_question(record: Record, rng: random.Random) -> Record:
    question = record.get("question")
    if question is None and rng.random() < NEUTRAL_QUESTION_SHARE:
        return record | {"question": rng.choice(NEUTRAL_QUESTIONS)}
    if question not in QUESTIONS:
        return record
    if len(record["text"].split()) >= ENOUGH_WORDS and rng.random() < UNASKED_SHARE:
        return record | {"question": None}
    return record | {"question": rng.choice(QUESTIONS[question])}


def reworded(records: Iterable[Record], noise: bool, questions: bool) -> list[Record]:
    """The same records always vary in the same way, and each pass over one in another."""
    rng, results = random.Random(0), []
    for record in records:
        if noise and rng.random() < TYPO_SHARE:
            record = _with_typo(record, rng)
        is_quiet = record.get("opinions") == []
        if noise and not record.get("question") and rng.random() < (QUIET_POST_SHARE if is_quiet else POST_SHARE):
            record = _as_post(record, rng)
        results.append(_with_other_question(record, rng) if questions else record)
    return results
