"""Messages name a setting in backticks, as in "Name one with `sheet`". Each front end words it as its own."""

import re
from collections.abc import Callable, Collection


def worded(message: str, name: Callable[[str], str], settings: Collection[str]) -> str:
    """The message with each of the `settings` under the name that `name` gives it."""
    return re.sub(r"`(\w+)`", lambda match: name(match[1]) if match[1] in settings else match[0], message)
