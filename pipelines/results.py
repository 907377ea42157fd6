"""Judgements to the pipeline's results, which hold plain JSON types only."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..processing.text_requests import AskedAspect, Request
from ..processing.words import Pair, Span
from .judgements import Judgement, best_label, worth_showing
from .result_fields import Result
from .topic_assigner import TopicMatch

NOT_MENTIONED = Judgement(None, None, [])  # stands for an aspect that the text lacks
NO_MATCH = TopicMatch(None, None)


@dataclass
class Judged:
    """A request, and what the model made of it. `topics` and `explanations` are `None` unless they were asked for."""

    request: Request
    judgements: list[Judgement]
    opinions: bool = False
    topics: list[TopicMatch] | None = None  # of each judgement
    explanations: Mapping[Pair, Result] | None = None
    has_parents: bool = False  # whether the topics have two levels


@dataclass
class ResultBuilder:
    judged: Judged
    labels: Sequence[str]
    all_scores: bool = False
    requests: bool = False  # whether the model tells requests

    def build(self) -> list[Result]:
        asked = self.judged.request.aspects
        if asked is None:
            return self._for_all()
        return self._for_opinions(asked) if self.judged.opinions else self._for_aspects(asked)

    def _result(self, name: str | None, judgement: Judgement, match: TopicMatch = NO_MATCH) -> Result:
        judged, probabilities = self.judged, judgement.probabilities
        result = Result(aspect=name)
        result["start"], result["end"] = judgement.aspect or (None, None)
        if judged.opinions:
            result["opinion"] = self._words(judgement.opinion)
            result["opinion_start"], result["opinion_end"] = judgement.opinion or (None, None)
        result["label"] = best_label(probabilities, self.labels) if probabilities else None
        result["score"] = max(probabilities, default=None)
        if judged.opinions and self.requests:
            result["request"] = judgement.is_request
        if self.all_scores:
            result["scores"] = dict(zip(self.labels, probabilities, strict=True)) if probabilities else None
        if judged.topics is not None:
            result["topic"], result["topic_score"] = match.topic, match.score
        if judged.has_parents:
            result["parent"] = match.parent
        if judged.explanations is not None:
            result.update(judged.explanations.get(judgement.pair, Result(evidence=[])))
        return result

    def _words(self, span: Span | None) -> str | None:
        return None if span is None else self.judged.request.text[span[0] : span[1]]

    def _with_topics(self) -> list[tuple[Judgement, TopicMatch]]:
        judgements = self.judged.judgements
        return list(zip(judgements, self.judged.topics or [NO_MATCH] * len(judgements), strict=True))

    def _for_all(self) -> list[Result]:
        """One result for each thing that the model found."""
        found = self._with_topics()
        shown = worth_showing(self.judged.judgements, self.labels, [match.topic for _, match in found])
        return [
            self._result(self._words(judgement.aspect), judgement, match)
            for (judgement, match), is_shown in zip(found, shown, strict=True)
            if is_shown
        ]

    def _for_aspects(self, asked: Sequence[AskedAspect]) -> list[Result]:
        """One result for each, in that order."""
        by_span = {judgement.aspect: judgement for judgement in self.judged.judgements}
        return [self._for_mentions(name, [by_span[s] for s in spans if s in by_span]) for name, spans in asked]

    def _for_mentions(self, name: str, mentions: Sequence[Judgement]) -> Result:
        """Several mentions are averaged, and the offsets are those of the one that supports the label most."""
        if len(mentions) < 2:
            return self._result(name, mentions[0] if mentions else NOT_MENTIONED)
        probabilities = np.array([mention.probabilities for mention in mentions])
        mean = probabilities.mean(axis=0)
        surest = mentions[int(probabilities[:, mean.argmax()].argmax())]
        result = self._result(name, surest._replace(probabilities=mean.tolist()))
        result["mentions"] = [self._result(name, mention) for mention in mentions]
        return result

    def _for_opinions(self, asked: Sequence[AskedAspect]) -> list[Result]:
        """One result for each pair in text order, and then one for each aspect that has none."""
        names = self.judged.request.names_by_span()
        results = [
            self._result(name, each, match) for each, match in self._with_topics() for name in names[each.aspect]
        ]
        judged = {judgement.aspect for judgement in self.judged.judgements}
        absent = dict.fromkeys(name for name, mentions in asked if judged.isdisjoint(mentions))
        return results + [self._result(name, NOT_MENTIONED) for name in absent]
