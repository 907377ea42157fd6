"""The `aspect-sentiment` command.

The launcher loads this folder without the package around it. So a command imports the package only when it runs, by
its full name, and `--help` is instant.
"""

import io
import os
import sys

import typer

from .demo import demo
from .evaluate import evaluate
from .models import export, push, train
from .predict import predict
from .report import report
from .serve import serve
from .topics import topics

app = typer.Typer(
    help="Find what reviews say about each thing that they mention.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (predict, topics, report, evaluate, export, push, demo, serve):
    app.command()(command)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False)(train)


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
