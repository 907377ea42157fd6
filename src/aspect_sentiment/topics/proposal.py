"""What finding topics takes and gives."""

from dataclasses import dataclass

from ..pipelines.judgements import Judgement
from ..processing.topic_requests import Topics
from .documents import topics_yaml

MAX_OPINIONS = 30_000

JudgedText = tuple[str, list[Judgement]]


class TooFewOpinions(ValueError):
    """The texts hold too little to find topics in."""


@dataclass
class Proposal:
    """Topics with their examples, the commonest first, and how many of the `texts` that were read have each."""

    topics: Topics
    counts: dict[str, int]
    texts: int

    def as_yaml(self) -> str:
        notes = {name: f"{count:,} of {self.texts:,} reviews" for name, count in self.counts.items()}
        advice = "# Each topic, with phrases that say what it means. Rename, merge, add or delete as you see fit.\n"
        return advice + topics_yaml(self.topics, notes)
