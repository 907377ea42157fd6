"""How long work tells its user what it does. A front end passes its own `Listener`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import Progress

messages = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
# One for one, so that offsets hold and a review cannot send commands to the terminal.
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160), *range(0xD800, 0xE000)], " ")

Advance = Callable[[int], None]


def printable(text: object) -> str:
    return str(text).translate(_CONTROLS)


class Listener:
    """Prints to standard error. An error that a subclass raises stops the work, and what was finished is kept."""

    def say(self, message: str) -> None:
        """A message may name a setting in backticks: see `tables.settings.worded`."""
        messages.print(printable(message))

    @contextmanager
    def progress(self, task: str, total: int) -> Iterator[Advance]:
        """Gives the function to call with each further number of steps that are done."""
        with Progress(console=messages, transient=True, disable=not messages.is_terminal) as bar:
            yield partial(bar.advance, bar.add_task(task, total=total))
