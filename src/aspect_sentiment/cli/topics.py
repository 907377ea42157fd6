"""The `topics` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from . import options
from .wording import CommandListener, reading_options


def topics(
    context: Context,
    file: Annotated[Path | None, Argument(help="A file of reviews, or a stored analysis. Same as --input.")] = None,
    source: options.Input = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A .yaml file. By default, it is printed.")] = None,
    text_column: options.TextColumn = None,
    question: options.Question = None,
    model: options.AnyModel = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    sheet: options.Sheet = None,
    device: options.Device = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Propose the topics of some reviews, as a file to edit and to pass as --topics."""
    path = file or source
    if path is None or (file and source):
        raise ValueError("Name one file of reviews.")

    from ..analysis.analyser import Analyser
    from ..analysis.analysis import Analysis
    from ..analysis.proposing import topics_in_texts
    from ..reviews.table import read_reviews
    from ..store.database import is_store
    from ..tables.destinations import check_output, whole_file

    if output:
        check_output(output, path, suffixes=(".yaml", ".yml"), overwrite=overwrite)
    listener = CommandListener(context)
    if is_store(path):
        with Analysis.open(path, model, device=device, listener=listener) as analysis:
            proposal = analysis.propose_topics()
    else:
        table, analyser = read_reviews(path, reading_options(context)), Analyser(model, device=device)
        for line in (*table.reading.lines(), *analyser.warnings(table.texts())):
            listener.say(line)
        proposal = topics_in_texts((text for review in table for text in review.texts), analyser, listener)
    if output is None:
        print(proposal.as_yaml(), end="")
        return
    with whole_file(output, overwrite) as scratch:
        scratch.write_text(proposal.as_yaml(), encoding="utf-8")
    listener.say(f"Wrote {len(proposal.topics)} topics to {output}")
