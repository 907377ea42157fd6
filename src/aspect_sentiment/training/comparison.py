"""The scores of a trained model before and after more training, and whether it got worse."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..corpora.records import Record
from .temperature import ENOUGH_ASPECTS

HEADLINES = ("accuracy", "macro_f1", "end_to_end_f1", "triplet_f1", "loose_f1", "topic_f1")
BEFORE = "before_"


def starting_scores(trainer: Any, held_out: Mapping[str, list[Record]]) -> dict[str, float]:
    """The metrics of each set under its prefix, such as `before_test_accuracy`."""
    scored = (trainer.predict(records, metric_key_prefix=BEFORE + name).metrics for name, records in held_out.items())
    return {name: value for metrics in scored for name, value in metrics.items()}


def comparison_lines(metrics: Mapping[str, float], prefix: str, title: str) -> Iterator[str]:
    """A table of one set's headline scores, and a verdict."""
    aspects, worse = int(metrics[f"{prefix}_aspects"]), []
    yield f"{f'{title}, {aspects:,} aspects':<40} before   after"
    for name in HEADLINES:
        if (key := f"{prefix}_{name}") in metrics and BEFORE + key in metrics:
            before, after = (round(100 * metrics[each], 2) for each in (BEFORE + key, key))
            yield f"  {name:<38} {before:6.2f}  {after:6.2f}"
            worse += [name] * (after < before)
    if worse:
        yield f"Training made the model WORSE on {title}, in {' and '.join(worse)}."
    if aspects < ENOUGH_ASPECTS:
        yield f"That is few: one aspect moves accuracy by {100 / aspects:.1f} points. A larger --test_file tells more."
