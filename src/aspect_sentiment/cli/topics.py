"""The `topics` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import DEFAULT_MODEL, Delimiter, Device, Encoding, Input, Model, Sheet, TextColumn


def topics(
    file: Annotated[Path | None, Argument(help="A file of reviews. Same as --input.")] = None,
    source: Input = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A .yaml file. By default, it is printed.")] = None,
    text_column: TextColumn = None,
    model: Model = DEFAULT_MODEL,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    sheet: Sheet = None,
    device: Device = None,
) -> None:
    """Propose the topics of a file of reviews, as a file to edit and to pass as --topics."""
    path = file or source
    if path is None or (file and source):
        raise ValueError("Name one file of reviews.")

    from aspect_sentiment.analysis.predicting import Analyser, messages, topics_in
    from aspect_sentiment.analysis.reviews import Reviews
    from aspect_sentiment.tables.destinations import check_output, whole_file

    if output:
        check_output(output, path, suffixes=(".yaml", ".yml"))
    reviews = Reviews.from_file(path, text_column, encoding, delimiter, sheet)
    analyser = Analyser(model, device=device)
    analyser.warn(reviews)
    proposal = topics_in(reviews.all_texts(), analyser)
    if output is None:
        print(proposal.as_yaml(), end="")
        return
    with whole_file(output) as scratch:
        scratch.write_text(proposal.as_yaml(), encoding="utf-8")
    messages.print(f"Wrote {len(proposal.topics)} topics to {output}")
