"""Giving a coded text the spans that a teacher finds in it. The codes overrule the teacher's labels."""

from collections.abc import Collection, Sequence

from ..corpora.opinions import make_opinion
from ..corpora.records import Aspect, Opinion, Record, opinions_of
from ..pipelines.judgements import Judgement, best_label, by_aspect, by_opinion


def is_unplaced(record: Record) -> bool:
    """Whether it has codes for the whole text, and no words marked."""
    return bool(record.get("codebook")) and record.get("opinion_coverage") == "none"


def _within(probabilities: Sequence[float], labels: Sequence[str], allowed: Collection[str | None]) -> list[float]:
    kept = [p + 1e-6 if label in allowed else 0.0 for p, label in zip(probabilities, labels, strict=True)]
    return [p / sum(kept) for p in kept]


def _request(label: str, codes: Sequence[Opinion]) -> bool | None:
    """Known if the codes with this label agree."""
    flags = {code.get("request") for code in codes if code["label"] == label} or {False}
    return flags.pop() if len(flags) == 1 else None


def with_spans(record: Record, found: Sequence[Judgement], labels: Sequence[str]) -> Record:
    """The pairs get no topic: training learns from the text's codes which of them have which."""
    codes = opinions_of(record)
    coded = {code["label"] for code in codes} & set(labels)
    verdicts = coded - {"neutral"}
    found = [each for each in found if verdicts or not each.opinion]  # a text without a verdict has no opinion
    has_words = any(each.opinion for each in found)
    # Beside an opinion, an aspect may be a mere mention. Without one, as in a one-word answer, it carries the verdict.
    of_aspects = coded if verdicts and not has_words else coded | {"neutral"}

    aspects: list[Aspect] = []
    for (start, end), probabilities in by_aspect(found).items():
        taught = _within(probabilities, labels, of_aspects if "neutral" in labels else labels)
        aspects.append({"start": start, "end": end, "label": best_label(taught, labels), "probabilities": taught})
    pairs: list[Opinion] = []
    for each in by_opinion(found):
        if each.opinion:
            taught = _within(each.probabilities, labels, coded)
            label = best_label(taught, labels)
            pairs.append(make_opinion(each.pair, label) | {"probabilities": taught, "request": _request(label, codes)})
        else:
            pairs.append(make_opinion(each.pair, None) | {"request": None if verdicts else False})
    is_complete = verdicts <= {pair["label"] for pair in pairs}  # or the teacher has missed an opinion
    marks = record | {"aspects": aspects, "exhaustive": is_complete, "opinions": pairs + codes}
    return marks | {"opinion_coverage": "all" if is_complete else "some"}
