"""The metrics of opinions and topics that were read from raw text."""

from collections.abc import Sequence

from ..corpora.records import opinions_of, pair_of
from ..pipelines.judgements import best_label
from ..processing.words import Pair, overlaps
from .metrics import f1
from .outcomes import Outcome, scored_topics

Triplet = tuple[Pair, str | None]  # a pair and its label


def _triplets(outcome: Outcome, labels: Sequence[str]) -> tuple[set[Triplet], set[Triplet]]:
    """What was found, and what is marked. Where only named aspects are marked, the other opinions do not count."""
    named_only = outcome.record.get("opinion_coverage") == "named"
    judgements = [each for each in outcome.opinions or () if each.aspect or (each.opinion and not named_only)]
    marked: set[Triplet] = {(pair_of(each), each["label"]) for each in opinions_of(outcome.record) if each["label"]}
    return {(each.pair, best_label(each.probabilities, labels)) for each in judgements}, marked


def _catches(found: Triplet, marked: Triplet) -> bool:
    return found[1] == marked[1] and any(overlaps(one, other) for one in found[0] for other in marked[0])


def _span_scores(texts: Sequence[tuple[set[Triplet], set[Triplet]]]) -> dict[str, float]:
    exact = [tuple({each for each in side if each[0][1]} for side in text) for text in texts]
    counts = [(len(found & marked), len(found), len(marked)) for found, marked in exact]
    caught, right = [], []
    for found, marked in texts:
        caught += [(any(_catches(each, mark) for each in found), mark[1]) for mark in marked if any(mark[0])]
        # A neutral aspect with no opinion is a mere mention, which few corpora mark.
        right += [any(_catches(each, mark) for mark in marked) for each in found if each[0][1] or each[1] != "neutral"]
    recall, precision = sum(hit for hit, _ in caught) / max(len(caught), 1), sum(right) / max(len(right), 1)
    scores = {"triplet_f1": f1(*map(sum, zip(*counts, strict=True)))}
    scores["loose_f1"] = 2 * recall * precision / (recall + precision or 1)
    complaints = [hit for hit, label in caught if label == "negative"]
    return scores | ({"complaints_caught": sum(complaints) / len(complaints)} if complaints else {})


def _topic_f1(outcomes: Sequence[Outcome], labels: Sequence[str]) -> float:
    counts = []
    for outcome in outcomes:
        names, judged = scored_topics(outcome.record), zip(outcome.topics or (), outcome.opinions or (), strict=True)
        sides = (
            {(topic, best_label(each.probabilities, labels)) for topic, each in judged},
            {(each["topic"], each["label"]) for each in opinions_of(outcome.record)},
        )
        found, marked = (
            {(t, label) for t, label in side if t in names and label not in ("neutral", None)} for side in sides
        )
        counts.append((len(found & marked), len(found), len(marked)))
    return f1(*map(sum, zip(*counts, strict=True)))


def score_opinions(outcomes: Sequence[Outcome], labels: Sequence[str]) -> dict[str, float]:
    """Each metric over the records that can speak for it."""
    worded = [o for o in outcomes if o.opinions is not None and o.record.get("opinion_coverage") != "none"]
    scores = _span_scores([_triplets(outcome, labels) for outcome in worded]) if worded else {}
    topical = [outcome for outcome in outcomes if outcome.topics is not None]
    return scores | ({"topic_f1": _topic_f1(topical, labels)} if topical else {})
