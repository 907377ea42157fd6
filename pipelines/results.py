"""Verdicts to the pipeline's results, which hold plain JSON types only."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..processing.text_requests import AskedAspect, Request
from ..processing.words import Span
from .inference import Verdicts

Result = dict[str, Any]


def _result(name: str, span: Span, probabilities: Sequence[float], labels: Sequence[str], all_scores: bool) -> Result:
    score = max(probabilities)
    label = labels[probabilities.index(score)]
    result: Result = {"aspect": name, "start": span[0], "end": span[1], "label": label, "score": score}
    if all_scores:
        result["scores"] = dict(zip(labels, probabilities, strict=True))
    return result


def build_results(
    request: Request,
    verdicts: Verdicts,
    labels: Sequence[str],
    all_scores: bool = False,
    explanations: Mapping[Span, Result] | None = None,
) -> list[Result]:
    """One result for each aspect that was asked for, or else for each that was found."""

    def result(name: str, span: Span, probabilities: Sequence[float]) -> Result:
        return _result(name, span, probabilities, labels, all_scores) | (explanations[span] if explanations else {})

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
