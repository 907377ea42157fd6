"""Reading a text file line by line."""

from collections.abc import Iterator
from pathlib import Path

DEFAULT_ENCODING = "utf-8-sig"


def text_lines(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[str]:
    """The file's lines with their endings."""
    with path.open(encoding=encoding, newline="") as file:
        try:
            yield from file
        except UnicodeError:
            raise ValueError(
                f"{path} is not {encoding.removesuffix('-sig').upper()} text. Save it as UTF-8 "
                "(in Excel, 'CSV UTF-8'); `predict` and `report` also take --encoding, such as cp1252 or utf-16."
            ) from None
