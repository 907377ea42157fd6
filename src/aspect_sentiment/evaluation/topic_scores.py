"""A model's topics for whole texts against someone's coding, by the rule that an analysis measures with."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from .metrics import f1

Code = tuple[str, str | None]
ERROR_TYPES: dict[str, set[type]] = {name: {str} for name in ("text", "topic", "error", "label", "predicted")}


class Compared(NamedTuple):
    """What the model and the coder say of one topic in one text. The coder's `None` agrees with any label."""

    text: str
    topic: str
    ours: set[str | None]
    theirs: set[str | None]

    def counts(self) -> dict[str, int]:
        return {"hits": len(self.ours & self.theirs), "given": len(self.ours), "right": len(self.theirs)}


def compare(
    texts: Sequence[str], ours: Sequence[Collection[Code]], theirs: Sequence[Collection[Code]]
) -> list[Compared]:
    has_labels, compared = any(label for codes in theirs for _, label in codes), []
    for text, *sides in zip(texts, ours, theirs, strict=True):
        for topic in sorted({topic for side in sides for topic, _ in side}):
            given, right = ({label for own, label in side if own == topic} for side in sides)
            if None in right or not has_labels:
                given, right = {None for _ in given}, {None for _ in right}
            compared.append(Compared(text, topic, given, right))
    return compared


def _figures(counts: Counter[str]) -> dict[str, float]:
    hits, given, right = counts["hits"], counts["given"], counts["right"]
    return {"precision": hits / max(given, 1), "recall": hits / max(right, 1), "f1": f1(hits, given, right)}


def score_topics(compared: Sequence[Compared], names: Sequence[str]) -> dict[str, Any]:
    by_topic = {name: Counter[str]() for name in names}
    for each in compared:
        by_topic[each.topic].update(each.counts())
    overall = {f"topic_{name}": value for name, value in _figures(sum(by_topic.values(), Counter())).items()}
    return overall | {"topics": {name: _figures(own) | {"codes": own["right"]} for name, own in by_topic.items()}}


def topic_errors(compared: Sequence[Compared]) -> Iterator[dict[str, str]]:
    for text, topic, ours, theirs in sorted(compared, key=lambda each: each.topic):
        if ours != theirs:
            error = "missed" if not ours else "false alarm" if not theirs else "wrong label"
            label, predicted = (", ".join(sorted(filter(None, labels))) for labels in (theirs, ours))
            yield {"text": text, "topic": topic, "error": error, "label": label, "predicted": predicted}
