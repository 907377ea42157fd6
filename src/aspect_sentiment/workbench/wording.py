"""The library's messages in the words of the screen."""

import re

from ..tables.settings import worded

FIELDS = {
    "text_column": "“Taken for: Text”",
    "rating_column": "“Taken for: Rating”",
    "date_column": "“Taken for: Date”",
    "key_column": "“Taken for: Id”",
    "rating_scale": "“Rating scale”",
    "date_format": "“Date format”",
    "question": "“Question”",
    "encoding": "“Encoding”",
    "delimiter": "“Separator”",
    "sheet": "“Sheet”",
    "model": "“Model”",
    "topics": "the codebook",
}
_ADVICE_WITH_A_FLAG = re.compile(r",? or [^.,`]*`--[^`]*`")
_ADVICE_FOR_NO_COLUMN = ', or "" if it has none'


class Conflict(ValueError):
    """The change was meant for a state of the analysis that has passed."""


def on_screen(message: object, folders: tuple[str, ...] = ()) -> str:
    """Files are named without `folders`, which are the server's business."""
    words = _ADVICE_WITH_A_FLAG.sub("", str(message)).replace(_ADVICE_FOR_NO_COLUMN, ", or tick that it has none")
    for folder in folders:
        words = re.sub(re.escape(folder) + r"[/\\](?:[0-9a-f]{32}[/\\])?", "", words)
    return re.sub(r"`(\w+)`", r"\1", worded(words, FIELDS.__getitem__, FIELDS))


def quoted(name: str) -> str:
    return f"“{name}”"
