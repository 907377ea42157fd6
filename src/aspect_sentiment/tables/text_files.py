"""Reading a text file line by line."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .limits import ANY_PACKING_BYTES, MAX_ROW_CHARACTERS, check_packing

DEFAULT_ENCODING = "utf-8-sig"
BYTE_ORDER_MARK = "\ufeff"
COMPRESSED = ".gz"
_LINE_COST = 16  # in characters, so that millions of empty lines count too


def text_lines(path: Path, encoding: str = DEFAULT_ENCODING, limit: int = MAX_ROW_CHARACTERS) -> Iterator[str]:
    """The file's lines with their endings. A file that begins with the mark of UTF-16 is that."""
    with path.open("rb") as stored:
        content: Any = gzip.GzipFile(fileobj=stored) if path.suffix.lower() == COMPRESSED else stored
        try:
            if content.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and encoding == DEFAULT_ENCODING:
                encoding = "utf-16"
            with io.TextIOWrapper(content, encoding, newline="") as file:
                number = size = 0
                while line := file.readline(limit + 1):
                    number += 1
                    size += len(line) + _LINE_COST
                    if len(line) > limit:
                        raise ValueError(f"{path}, line {number} is over the limit of {limit:,} characters.")
                    if size > ANY_PACKING_BYTES and content is not stored:
                        check_packing(path, stored.tell(), size)
                    yield line
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError(f"{path} is not a whole gzip file ({error}).") from None
        except UnicodeError:
            raise ValueError(
                f"{path} is not {encoding.removesuffix('-sig').upper()} text. Save it as UTF-8 "
                "(in Excel, 'CSV UTF-8'). For reviews, you can also give `encoding`, such as cp1252."
            ) from None
