"""Between a command's flags and the library's settings, which have the same names."""

from dataclasses import fields

from typer import Context

from ..analysis.listener import Listener
from ..reviews.options import ReadingOptions
from ..tables.settings import worded


def in_flags(message: str, context: Context) -> str:
    """The message with each setting that this command has a flag for under that flag."""
    options = [(each.name, max(each.opts, key=len)) for each in context.command.params if each.opts[0].startswith("-")]
    flags = {str(name): flag for name, flag in options} | {flag[2:].replace("-", "_"): flag for _, flag in options}
    return worded(message, flags.__getitem__, flags)


def reading_options(context: Context) -> ReadingOptions:
    """From those of the command's parameters that say how to read a file."""
    given = {field.name: context.params.get(field.name) for field in fields(ReadingOptions)}
    return ReadingOptions(**given | {"text_column": given["text_column"] or None})


class CommandListener(Listener):
    def __init__(self, context: Context) -> None:
        self.context = context

    def say(self, message: str) -> None:
        super().say(in_flags(message, self.context))
