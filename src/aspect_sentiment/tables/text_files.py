"""Reading a text file line by line."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

DEFAULT_ENCODING = "utf-8-sig"
BYTE_ORDER_MARK = "\ufeff"
COMPRESSED = ".gz"


def text_lines(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[str]:
    """The file's lines with their endings."""
    opener = gzip.open if path.suffix.lower() == COMPRESSED else open
    with opener(path, "rt", encoding=encoding, newline="") as file:
        try:
            yield from file
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError(f"{path} is not a whole gzip file ({error}).") from None
        except UnicodeError:
            raise ValueError(
                f"{path} is not {encoding.removesuffix('-sig').upper()} text. Save it as UTF-8 "
                "(in Excel, 'CSV UTF-8'); `predict` and `report` also take --encoding, such as cp1252 or utf-16."
            ) from None
