"""A review, and the account of how a source was read."""

import datetime
from dataclasses import dataclass, field

from ..tables.cells import Row, listed


@dataclass(frozen=True, slots=True)
class Text:
    """One cell of text. The model reads `own_words`, which is as long as `text`, so that offsets hold for both."""

    column: str
    question: str | None
    text: str
    own_words: str  # with blanks in place of a mail's quoted message and signature


@dataclass(frozen=True, slots=True)
class Review:
    """One row: a review, or all the answers of one respondent."""

    texts: tuple[Text, ...]  # one for each column of texts, blank ones too
    rating: float | None  # higher is better
    date: datetime.date | None
    key: str | None
    cells: Row  # all the user's columns
    file: str | None
    row: int  # the number that a spreadsheet shows, or the line where there is no header


@dataclass(frozen=True)
class RatingScale:
    low: float
    high: float
    is_nps: bool = False
    is_turned: bool = False  # the source has its best at `low`, and the ratings were turned round

    def convert(self, rating: float, to: "RatingScale") -> float:
        """The rating at the same place between the ends of another scale."""
        if (self.low, self.high) == (to.low, to.high):
            return rating
        return to.low + (rating - self.low) * (to.high - to.low) / (self.high - self.low)

    def __str__(self) -> str:
        remarks = [", an NPS"] if self.is_nps else []
        remarks += [f", turned round as {self.low:g} was best"] if self.is_turned else []
        return "".join([f"{self.low:g} to {self.high:g}", *remarks])


def _asked(column: str, question: str | None) -> str:
    return "" if question in (None, column) else f" (as answers to {listed([str(question)])})"


@dataclass
class Reading:
    """Which columns were taken for what, and what was left out. Its sentences may name settings: see `worded`."""

    source: str
    rows: int
    columns: list[str]
    questions: dict[str, str | None]  # each column of texts, with the question that it answers
    key_column: str | None = None
    rating_column: str | None = None
    rating_scale: RatingScale | None = None
    date_column: str | None = None
    question_column: str | None = None  # where each row has a question of its own
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        texts = [listed([column]) + _asked(column, question) for column, question in self.questions.items()]
        taken = [f"texts from {', '.join(texts)}"]
        if self.question_column:
            taken.append(f"their questions from {listed([self.question_column])}")
        if self.rating_column:
            taken.append(f"ratings from {listed([self.rating_column])} ({self.rating_scale})")
        if self.date_column:
            taken.append(f"dates from {listed([self.date_column])}")
        if self.key_column:
            taken.append(f"keys from {listed([self.key_column])}")
        first = f"{self.source}: {self.rows:,} {'row' if self.rows == 1 else 'rows'}, with {'; '.join(taken)}."
        left_out = [f"Left out: {'; '.join(self.left_out)}."] if self.left_out else []
        second = " ".join([*left_out, *self.notes])
        return [first, second] if second else [first]
