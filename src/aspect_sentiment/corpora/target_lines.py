"""The three-line format of the Twitter corpus and PyABSA: a text with `$T$`, the aspect, the label."""

from collections.abc import Iterable
from pathlib import Path

from ..tables.text_files import text_lines
from .records import Problems, Record, check_text, join_by_text, make_aspect

PLACEHOLDER = "$T$"
SIGNED_LABELS = {"-1": "negative", "0": "neutral", "1": "positive"}
UNLABELLED = {"-100", "-999"}  # PyABSA's marks for an aspect without a label


def label_names(labels: Iterable[str]) -> dict[str, str | None]:
    """What each label of one file stands for. A file of -1, 0 and 1 gets the named labels."""
    found = set(labels) - UNLABELLED
    names = SIGNED_LABELS if found <= SIGNED_LABELS.keys() else {label: label for label in found}
    return {**names, **dict.fromkeys(UNLABELLED)}


def read_target_lines(path: Path, exhaustive: bool = True) -> list[Record]:
    """Every `$T$` becomes the aspect, and the first is the mention."""
    lines = [(number, line.strip()) for number, line in enumerate(text_lines(path), 1) if line.strip()]
    names = label_names(line for _, line in lines[2::3])
    rows, problems = [], Problems(path)
    for index in range(0, len(lines), 3):
        number, template = lines[index]
        rest = [line for _, line in lines[index + 1 : index + 3]]
        if PLACEHOLDER not in template or len(rest) < 2 or any(PLACEHOLDER in line for line in rest):
            with problems.at(number):
                raise ValueError(f"expected a text with {PLACEHOLDER}, then its aspect and its label on a line each")
            break  # the lines after it are out of step
        with problems.at(number):
            term, label = rest
            text, start = check_text(template.replace(PLACEHOLDER, term)), template.index(PLACEHOLDER)
            rows.append((text, make_aspect(text, start, start + len(term), names[label])))
    problems.raise_any()
    return join_by_text(rows, exhaustive)
