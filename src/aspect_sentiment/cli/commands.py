"""The `aspect-sentiment` command.

A command imports what it needs only when it runs. So `--help` is instant, and one that needs no model loads no torch.
"""

import io
import os
import sys
from collections import Counter
from typing import Any

import typer
from typer.core import TyperCommand

from ..threads import keep_to_cpu_limit
from .analyse import analyse, remove
from .demo import demo
from .evaluate import evaluate
from .models import export, push, train
from .predict import predict
from .report import report
from .serve import serve
from .teach import accuracy, sample, teach
from .topics import topics
from .wording import in_flags
from .workbench import workbench


class Command(TyperCommand):
    """Refuses to drop a value, and words errors with its own flags."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise ValueError(f"{max(option.opts, key=len)} takes one value, but was given {count} times.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        keep_to_cpu_limit()
        try:
            return super().invoke(ctx)
        except (OSError, ValueError) as error:
            raise ValueError(in_flags(str(error), ctx)) from error


class ModelCommand(Command):
    """A command that always loads a model in PyTorch, and so needs the classes to be known to transformers."""

    def invoke(self, ctx: Any) -> Any:
        from ..analysis.loading import register_models

        register_models()
        return super().invoke(ctx)


app = typer.Typer(
    help="Find what reviews say about each thing that they mention.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (workbench, analyse, sample, teach, accuracy, report, remove, predict, topics, serve):
    app.command(cls=Command)(command)
for model_command in (evaluate, export, push, demo):
    app.command(cls=ModelCommand)(model_command)
_PASSES_ALL_ON = {"allow_extra_args": True, "ignore_unknown_options": True}
app.command(cls=ModelCommand, context_settings=_PASSES_ALL_ON, add_help_option=False)(train)


def _prepare_output() -> None:
    """Redirected output is UTF-8 with its line ends as written, whatever the system's code page."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        if not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        sys.stdout.reconfigure(errors="replace")


def main() -> None:
    """Run the command. What a user can put right is reported in one line."""
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    # oneDNN compiles a kernel for each batch shape. Its default cache of 1,024 takes 200 MB and saves no time.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    _prepare_output()
    try:
        app(prog_name="aspect-sentiment")
    except (ImportError, OSError, ValueError) as error:
        sys.exit(f"Error: {' '.join(str(error).split())}")
