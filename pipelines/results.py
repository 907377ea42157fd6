"""Judgements to the pipeline's results, which hold plain JSON types only."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..processing.text_requests import AskedAspect, Request
from ..processing.words import Pair, Span
from .inference import Judgement, by_aspect
from .topic_matching import TopicMatch

Result = dict[str, Any]


@dataclass
class Judged:
    """A request, and what the model made of it. The mappings are `None` unless they were asked for."""

    request: Request
    judgements: list[Judgement]
    opinions: bool = False
    topics: Mapping[Pair, TopicMatch] | None = None
    explanations: Mapping[Pair, Result] | None = None


@dataclass
class ResultBuilder:
    judged: Judged
    labels: Sequence[str]
    all_scores: bool = False

    def result(self, name: str | None, pair: Pair, probabilities: Sequence[float] | None) -> Result:
        """Without `probabilities`, the result for an aspect that the text does not mention."""
        judged, (aspect, opinion) = self.judged, pair
        fields: Result = dict(zip(("aspect", "start", "end"), (name, *(aspect or (None, None))), strict=True))
        if judged.opinions:
            words = (self.words(opinion), *(opinion or (None, None)))
            fields |= zip(("opinion", "opinion_start", "opinion_end"), words, strict=True)
        scores = probabilities and dict(zip(self.labels, probabilities, strict=True))
        label = scores and max(scores, key=scores.__getitem__)
        fields |= {"label": label, "score": probabilities and max(probabilities)}
        if self.all_scores:
            fields["scores"] = scores
        if judged.topics is not None:
            fields |= zip(("topic", "topic_score"), judged.topics.get(pair, (None, None)), strict=True)
        if judged.explanations is not None:
            fields |= judged.explanations.get(pair, {"evidence": []})
        return fields

    def words(self, span: Span | None) -> str | None:
        return None if span is None else self.judged.request.text[span[0] : span[1]]

    def for_aspects(self, asked: Sequence[AskedAspect]) -> list[Result]:
        """One result for each, in that order. The mentions of one aspect are averaged."""
        verdicts, results = by_aspect(self.judged.judgements), []
        for name, mentions in asked:
            spans = [span for span in mentions if span in verdicts]
            each = [self.result(name, (span, None), verdicts[span]) for span in spans]
            if len(each) < 2:
                results += each or [self.result(name, (None, None), None)]
                continue
            mean = [sum(column) / len(spans) for column in zip(*(verdicts[span] for span in spans), strict=True)]
            support = [verdicts[span][mean.index(max(mean))] for span in spans]
            results.append(self.result(name, (spans[support.index(max(support))], None), mean) | {"mentions": each})
        return results

    def for_opinions(self, asked: Sequence[AskedAspect]) -> list[Result]:
        """One result for each pair in text order, and then one for each aspect that has none."""
        judgements, names = self.judged.judgements, dict[Span | None, list[str]]()
        for name, span in dict.fromkeys((name, span) for name, mentions in asked for span in mentions):
            names.setdefault(span, []).append(name)
        results = [self.result(name, j.pair, j.probabilities) for j in judgements for name in names[j.aspect]]
        judged = {judgement.aspect for judgement in judgements}
        absent = dict.fromkeys(name for name, mentions in asked if judged.isdisjoint(mentions))
        return results + [self.result(name, (None, None), None) for name in absent]

    def build(self) -> list[Result]:
        asked = self.judged.request.aspects
        if asked is None:
            return [self.result(self.words(j.aspect), j.pair, j.probabilities) for j in self.judged.judgements]
        return self.for_opinions(asked) if self.judged.opinions else self.for_aspects(asked)
