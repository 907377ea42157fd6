"""Messages name a setting in backticks, as in "Name one with `sheet`". Each front end words it as its own."""

import re
from collections.abc import Callable, Collection

SETTINGS = (
    "text_column", "key_column", "rating_column", "rating_scale", "date_column", "date_format", "question", "encoding",
    "delimiter", "sheet", "by", "compare", "keep_contacts",
)  # fmt: skip


def as_flag(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def worded(message: str, name: Callable[[str], str] = as_flag, settings: Collection[str] = SETTINGS) -> str:
    """The message with each setting under the name that `name` gives it."""
    return re.sub(r"`(\w+)`", lambda match: name(match[1]) if match[1] in settings else match[0], message)
