"""The commands that check a stored analysis, teach it and measure it."""

import json
from pathlib import Path
from typing import Annotated, Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text
from typer import Argument, Context, Option

from ..analysis.listener import printable
from . import options
from .wording import CommandListener

TOPIC_WIDTH = 40

Store = Annotated[Path, Argument(help="A stored analysis.")]


def _figure(row: dict[str, Any], name: str) -> str:
    if row[name] is None:
        return ""
    return f"{row[name]:.0%} ({100 * row[f'{name}_low']:.0f}-{100 * row[f'{name}_high']:.0f})"


def _print_accuracy(rows: list[dict[str, Any]]) -> None:
    headings = {"precision": "precision", "recall": "recall", "f1": "F1", "share": "corrected share"}
    table = Table(Column("topic", no_wrap=True, max_width=TOPIC_WIDTH), box=None, pad_edge=False)
    for heading in headings.values():
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        figures = [_figure(row, name) for name in headings]
        if row["needed"]:
            figures[2] = f"needs {row['needed']:,} more"
        table.add_row(Text(f"{'  ' if row['parent'] else ''}{printable(row['topic'])}"), *figures)
    console = Console(highlight=False)
    console.width = max(console.width, console.measure(table, options=console.options.update_width(1000)).maximum)
    console.print(table)
    console.print(f"By {rows[0]['checked']:,} checks of random reviews, with 90% intervals.")


def _show_accuracy(analysis: Any, as_json: bool = False) -> None:
    from ..analysis.checking import model_to_check
    from ..analysis.measuring import accuracy_rows, measure, shortfall

    with analysis.database.reading():
        model_to_check(analysis.database)
        measured = measure(analysis.database, in_full=True)
        rows = accuracy_rows(analysis.database, measured)
    if as_json:
        print(json.dumps(rows, indent=2))
    elif not measured.needed:
        _print_accuracy(rows)
    for note in filter(None, [shortfall(measured), *measured.notes]):
        analysis.listener.say(note)


def sample(
    context: Context,
    store: Store,
    size: Annotated[int, Option(help="How many reviews to draw.")] = 100,
    output: Annotated[Path, Option("--output", "-o", help="A workbook, or a plain table.")] = Path("check.xlsx"),
    random: Annotated[
        int | None, Option(help="How many of them to draw at random, for measuring. By default three in five.")
    ] = None,
    keep_contacts: options.KeepContacts = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Draw reviews for a person to check, with our codes filled in."""
    from ..analysis.analysis import Analysis

    with Analysis.open(store, listener=CommandListener(context)) as analysis:
        analysis.write_sample(output, size, random=random, keep_contacts=keep_contacts, overwrite=overwrite)


def teach(
    context: Context,
    store: Store,
    codes: Annotated[Path | None, Argument(help="A checked sample, or a coding of your own.")] = None,
    random: Annotated[
        bool, Option("--random", help="Your own coding is of a random sample of the reviews, so it can measure.")
    ] = False,
    coder: Annotated[
        str | None, Option(help="Send reviews to a language model to code: a chat server's address, or a Hub id.")
    ] = None,
    coder_model: Annotated[str | None, Option(help="The model's name at that address.")] = None,
    size: Annotated[int, Option(help="How many reviews the coder is to have had, with those of earlier runs.")] = 300,
    tune: Annotated[
        Path | None, Option(help="Also train the model, and keep it in this folder if it measures better. Slow.")
    ] = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    sheet: options.Sheet = None,
    device: options.Device = None,
) -> None:
    """Learn from checked reviews, code the others again, and show the accuracy."""
    from ..analysis.analysis import Analysis

    reading = {"text_column": text_column or None, "encoding": encoding, "delimiter": delimiter, "sheet": sheet}
    with Analysis.open(store, device=device, listener=CommandListener(context)) as analysis:
        analysis.teach(codes, random=random, coder=coder, coder_model=coder_model, size=size, **reading)
        if tune:
            analysis.tune(tune)
        _show_accuracy(analysis)


def accuracy(
    context: Context,
    store: Store,
    as_json: Annotated[bool, Option("--json", help="Print every figure as JSON.")] = False,
) -> None:
    """Show how well the codes agree with a person's checks of random reviews."""
    from ..analysis.analysis import Analysis

    with Analysis.open(store, listener=CommandListener(context)) as analysis:
        _show_accuracy(analysis, as_json)
