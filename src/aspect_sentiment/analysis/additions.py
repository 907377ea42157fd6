"""What adding an export would do."""

from collections import Counter
from typing import Any, NamedTuple

from ..reviews.options import ReadingOptions
from ..reviews.records import Reading
from ..store.database import Database
from ..store.reviews import read_layout
from .exports import read_exports
from .matching import Added, Matcher


class Preview(NamedTuple):
    reading: Reading
    added: Added | None  # unknown if the stored reviews have to get their keys first


def preview_addition(database: Database, source: Any, options: ReadingOptions) -> Preview:
    with database.reading():
        layout = read_layout(database)
    (incoming,) = read_exports([source], options, layout)
    reading = incoming.table.reading
    if not reading.rows:
        raise ValueError(f"{incoming.name} has a header but no reviews.")
    if layout.columns and layout.key_column != incoming.layout.key_column:
        return Preview(reading, None)
    with database.reading():
        return Preview(reading, Added.of(Counter(match.state for match in Matcher(database, incoming))))
