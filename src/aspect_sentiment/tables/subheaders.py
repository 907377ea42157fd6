"""Headers of two or three rows, as surveys have them.

The second row either gives the question for each id above it, or the choices under a question that spans columns. A
third may hold the exporter's own notes, as JSON.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from .cells import Cells, filled, is_blank, is_figure, is_question, is_question_id, names_in, reach, squashed

_OPEN_ANSWER = {"openendedresponse", "openended", "openresponse", "freetext"}
_ANSWER_KINDS = {*_OPEN_ANSWER, "response", "answer"}


@dataclass
class Heading:
    """What the rows of a header call each column."""

    height: int
    names: list[str]
    labels: list[str] = field(default_factory=list)


def further_rows(height: int) -> str:
    """For the account of what was left out."""
    return "the header's second row" if height == 2 else "the header's second and third rows"


def _is_notes(row: Cells) -> bool:
    cells = [cell.strip() for cell in names_in(row) if cell.strip()]
    return 2 * sum(cell.startswith(('{"', "{'")) and cell.endswith("}") for cell in cells) > len(cells)


def _column(rows: Sequence[Cells], index: int) -> list[object]:
    return [row[index] if index < len(row) else None for row in rows]


def _holds_figures(rows: Sequence[Cells], index: int) -> bool:
    cells = [cell for cell in _column(rows, index) if not is_blank(cell)]
    return 2 * sum(map(is_figure, cells)) > len(cells)


def _gives_questions(names: list[str], second: list[str], body: Sequence[Cells]) -> bool:
    has_gaps = any(name.strip() and not cell.strip() for name, cell in zip(names, second, strict=True))
    if has_gaps or any(map(is_figure, second)):
        return False
    over_figures = [cell for index, cell in enumerate(second) if _holds_figures(body, index)]
    echoes = sum(bool(name) and squashed(name) == squashed(cell) for name, cell in zip(names, second, strict=True))
    under_ids = [cell for name, cell in zip(names, second, strict=True) if is_question_id(name)]
    if under_ids:
        asks = 2 * sum(map(is_question, under_ids)) > len(under_ids)
        return asks or echoes > 0 or (bool(over_figures) and all(len(cell.split()) > 2 for cell in over_figures))
    are_codes = all(len(name.split()) == 1 for name in names)
    return are_codes and (any(map(is_question, over_figures)) or (echoes > 0 and any(map(is_question, second))))


def _gives_choices(names: list[str], second: list[str], body: Sequence[Cells]) -> bool:
    kinds = [squashed(cell) for cell in second if cell.strip()]
    if _OPEN_ANSWER.intersection(kinds):
        return True
    if filled(names) < 2 or not body or any(map(is_figure, names)):
        return False
    spans = any(cell.strip() and not name.strip() for name, cell in zip(names[1:], second[1:], strict=True))
    lacks_an_id = names[0].strip() and not second[0].strip() and filled(_column(body, 0)) == len(body)
    return bool(lacks_an_id) and (_ANSWER_KINDS.issuperset(kinds) or (spans and any(map(is_question, names))))


def _joined(names: list[str], choices: list[str]) -> list[str]:
    """A question names each column up to the next question, together with the choice under it."""
    joined, question = [], ""
    for name, choice in zip(names, choices, strict=True):
        question = name.strip() or question
        if not choice.strip():
            joined.append(name)
        elif squashed(choice) in _ANSWER_KINDS and name.strip():
            joined.append(question)
        else:
            joined.append(f"{question} - {choice.strip()}" if question else choice)
    return joined


def read_heading(rows: Sequence[Cells]) -> Heading:
    """The header that begins with the first of these rows."""
    first = names_in(rows[0][: reach(rows[0])])
    if len(rows) < 2 or not filled(rows[1]):
        return Heading(1, first)
    if _is_notes(rows[1]) and len(rows) > 2 and not _is_notes(rows[2]):
        return Heading(2, first)
    pairs = list(zip_longest(first, names_in(rows[1][: reach(rows[1])]), fillvalue=""))
    names, second = [name for name, _ in pairs], [cell for _, cell in pairs]
    has_notes = len(rows) > 2 and _is_notes(rows[2]) and not _is_notes(rows[1])
    if has_notes and filled(names) >= filled(second):
        return Heading(3, names, second)
    if _gives_choices(names, second, rows[2:]):
        return Heading(2, _joined(names, second))
    if filled(names) >= filled(second) and _gives_questions(names, second, rows[2:]):
        return Heading(2, names, second)
    return Heading(1, first)
