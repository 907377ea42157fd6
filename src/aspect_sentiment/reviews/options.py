"""What a user can say about a source of reviews."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

NO_COLUMN = ""  # as a column's name: use none, and do not look for one


@dataclass(frozen=True)
class ReadingOptions:
    """What is `None` is worked out from the source, except that there is a key only if its column is named."""

    text_column: str | Sequence[str] | None = None
    key_column: str | None = None
    rating_column: str | None = None
    rating_scale: str | Sequence[str] | None = None  # from worst to best: "1-5", "5-1", "poor,fair,good"; or "nps"
    date_column: str | None = None
    date_format: str | None = None
    question: str | Mapping[str, str] | None = None  # for every text, or by column. "" is no question
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None

    @property
    def text_columns(self) -> list[str]:
        return [self.text_column] if isinstance(self.text_column, str) else list(self.text_column or ())


FIND_ALL = ReadingOptions()
