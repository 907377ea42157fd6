"""Judgements to the pipeline's results, which hold plain JSON types only."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..processing.text_requests import AskedAspect, Request
from ..processing.words import Span
from .inference import Judgement

Result = dict[str, Any]


@dataclass
class Judged:
    """A request, and what the model made of it."""

    request: Request
    judgements: list[Judgement]
    explanations: Mapping[Span, Result] | None = None


def build_results(judged: Judged, labels: Sequence[str], all_scores: bool = False) -> list[Result]:
    """One result for each aspect that was asked for, or else for each that was found."""
    request, verdicts, explanations = judged.request, dict(judged.judgements), judged.explanations

    def result(name: str, span: Span, probabilities: Sequence[float]) -> Result:
        score = max(probabilities)
        fields: Result = {"aspect": name, "start": span[0], "end": span[1]}
        fields |= {"label": labels[probabilities.index(score)], "score": score}
        fields |= {"scores": dict(zip(labels, probabilities, strict=True))} if all_scores else {}
        return fields | (explanations[span] if explanations else {})

    aspects = request.aspects
    if aspects is None:
        aspects = [AskedAspect(request.text[start:end], [(start, end)]) for start, end in verdicts]
    results: list[Result] = []
    for name, mentions in aspects:
        spans = [span for span in mentions if span in verdicts]
        if not spans:
            empty: Result = {"aspect": name, "start": None, "end": None, "label": None, "score": None}
            empty |= {"scores": None} if all_scores else {}
            results.append(empty | ({} if explanations is None else {"evidence": []}))
        elif len(spans) == 1:
            results.append(result(name, spans[0], verdicts[spans[0]]))
        else:
            mean = [sum(column) / len(spans) for column in zip(*(verdicts[span] for span in spans), strict=True)]
            support = [verdicts[span][mean.index(max(mean))] for span in spans]
            each = [result(name, span, verdicts[span]) for span in spans]
            results.append(result(name, spans[support.index(max(support))], mean) | {"mentions": each})
    return results
