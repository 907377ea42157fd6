"""What finding topics takes and gives."""

from dataclasses import dataclass

from ..pipelines.judgements import Judgement
from ..processing.topic_requests import Topics

MAX_OPINIONS = 30_000

JudgedText = tuple[str, list[Judgement]]


class TooFewOpinions(ValueError):
    """The texts hold too little to find topics in."""


@dataclass
class Proposal:
    """Topics, the commonest first, and how many of the `texts` that were read have each."""

    topics: Topics
    counts: dict[str, int]
    texts: int

    @property
    def notes(self) -> dict[str, str]:
        return {name: f"{count:,} of {self.texts:,} reviews" for name, count in self.counts.items()}
