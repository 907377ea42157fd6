"""What a report is made from: plain columns, with no model and no store behind them.

The parts point at each other by position, counted from 0, and `NONE` stands for no position.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

NONE = -1
Integers = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Ratings:
    """Each review's rating on a scale from `low`, the worst, to `high`. An NPS question runs from 0 to 10."""

    name: str
    values: Sequence[float | None]
    low: float
    high: float
    is_nps: bool = False


@dataclass(frozen=True)
class Reviews:
    """Every column has one value for each review. A review without any text is listed, and counts in no share.

    Attributes:
        ids: The stable numbers by which the analysis knows its reviews.
        texts: For each question, or else each column of texts, the answers. A missing one is "".
        rows: The row that a spreadsheet shows for the review, in the file that it came from.
        exports: The name of that file. Exports are in the order in which they first occur.
        date_column: The one of `columns` that the dates were read from. It gives groups only if it is asked for.
        columns: The user's other columns, with cells as they were read. They may include the ratings, but no texts.
    """

    ids: Sequence[int]
    texts: Mapping[str, Sequence[str]]
    rows: Sequence[int]
    exports: Sequence[str] | None = None
    dates: Sequence[date | None] | None = None
    date_column: str | None = None
    ratings: Ratings | None = None
    columns: Mapping[str, Sequence[Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Findings:
    """What the model found: an aspect, an opinion or both, in one answer of one review.

    Attributes:
        question: The position in `Reviews.texts` of the answer that the spans count characters in.
        aspect: `[findings, 2]`, the start and the end, or `NONE` twice. `opinion` is alike.
        label: The position in `Contents.labels`.
        request: Whether each asks for something. `None` if the model cannot tell.
        terms: Each aspect's name, where that may differ from the words at its span. Used only without a codebook.
        vectors: Gives the topic vectors of the findings at some ascending positions, as `[positions, width]`, and
            zeros for one that has none. It is called once, for at most 50,000, so that they need not all be in memory.
    """

    review: Integers
    question: Integers
    aspect: Integers
    opinion: Integers
    label: Integers
    score: Floats
    request: Flags | None = None
    terms: Sequence[str | None] | None = None
    vectors: Callable[[Integers], Floats] | None = None


@dataclass(frozen=True)
class Codes:
    """Each review's topics and labels, with a row for every finding that shows one.

    A code that no span shows has `NONE` for its finding, and a mere mention `NONE` for its label. A finding may be
    in two rows. One that is in none is listed as fitting no topic.
    """

    review: Integers
    topic: Integers
    label: Integers
    finding: Integers


class Estimate(NamedTuple):
    """A share from 0 to 1, with its interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Measurement:
    """What people's checks of `checked` randomly drawn reviews show. A figure is `None` where they are too few.

    Attributes:
        share: The share of all reviews that have the topic, corrected for misses and false alarms.
        complaint_share: Likewise, the share that complains of it.
        confidence: How often the intervals hold the truth.
    """

    checked: int
    precision: Estimate | None = None
    recall: Estimate | None = None
    f1: Estimate | None = None
    share: Estimate | None = None
    complaint_share: Estimate | None = None
    confidence: float = 0.9


@dataclass(frozen=True)
class Topic:
    """An entry of the codebook. A parent is one too, and `parent` is its position. It may have codes of its own."""

    name: str
    parent: int | None = None
    description: str = ""
    measured: Measurement | None = None


@dataclass(frozen=True)
class Contents:
    """Without `codes`, the findings are listed by their aspects.

    Attributes:
        labels: The model's labels. Where they lack "negative" and "positive", the first is the worst.
        measured: The accuracy over all topics.
        model: The model's name, for the account of the method.
        warnings: Shown at the top of every format. `notes` are shown at the end.
    """

    reviews: Reviews
    findings: Findings
    labels: Sequence[str]
    codebook: Sequence[Topic] = ()
    codes: Codes | None = None
    measured: Measurement | None = None
    model: str | None = None
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class ReportOptions:
    """How a report is made.

    Attributes:
        by: Columns to group by. By default, those that are plainly categories.
        groups: Aspects to count together, from `read_groups`. Used only without a codebook.
        compare: The earlier and the later of two exports or periods, such as `2024`, `2024-Q3`, `2024-07` or
            `2024-07-01..2024-08-15`. By default the last two exports, or else the last two periods.
        keep_contacts: Leave emails, phone numbers and card numbers in the texts.
    """

    title: str = "Reviews"
    by: Sequence[str] = ()
    groups: Mapping[str, str] = field(default_factory=dict)
    compare: Sequence[str] = ()
    keep_contacts: bool = False
