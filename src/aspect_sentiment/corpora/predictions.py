"""The files that `predict` writes, as labelled rows."""

import logging
from collections.abc import Iterator, Mapping, Sequence

from ..tables.reading import Row, is_blank, matching_columns
from .columns import CLASH_PREFIX, FIELDS

logger = logging.getLogger(__name__)

_RESULT_FIELDS = ("aspect", "start", "end", "opinion", "opinion_start", "opinion_end", "label", "topic")
_OUTPUT = ("row", "aspect", "start", "label", "score")  # among the columns of every table that it writes
_INPUT_LABELS = ("aspect", "aspects", "opinions")


def _added(name: str, row: Row) -> str:
    """The column that `predict` gave to `name`, which is prefixed for as long as the input had one like it."""
    return _added(CLASH_PREFIX + name, row) if CLASH_PREFIX + name in row else name


def _predictions(row: Row) -> list[Row] | None:
    """The pipeline's results, if the row lists them."""
    listed = row.get(_added("predictions", row))
    fits = isinstance(listed, list) and all(isinstance(each, Mapping) and "label" in each for each in listed)
    return listed if fits else None


def _is_absent(result: Row) -> bool:
    """Whether this is the result for an aspect that was asked for, and that the text does not mention."""
    return all(name in result and is_blank(result[name]) for name in ("start", "label", "score"))


def result_rows(rows: Sequence[tuple[int, Row]], source: object) -> Iterator[tuple[int, Row]]:
    """A row for each result that marks something, as in `predict`'s tables. Rows from elsewhere stay as they are."""
    replaced = 0
    for line, row in rows:
        listed, added = _predictions(row), {name: row[key] for name in _OUTPUT if (key := _added(name, row)) in row}
        if listed is None and not (len(added) == len(_OUTPUT) and _is_absent(added)):
            yield line, row
        elif listed is None:
            yield line, row | {_added("aspect", row): None}
        else:
            replaced += any(not is_blank(row.get(name)) for name in _INPUT_LABELS)
            kept = {name: row[name] for name in matching_columns(row, [*FIELDS["text"], "exhaustive"])}
            for result in [each for each in listed if not _is_absent(each)] or [{}]:
                yield line, kept | {name: result.get(name) for name in _RESULT_FIELDS}
    if replaced:
        logger.warning("%s: %d rows have labels of their own beside `predictions`, which win.", source, replaced)
