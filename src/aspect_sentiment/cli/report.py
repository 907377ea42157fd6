"""The `report` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import (
    DEFAULT_MODEL,
    Aspects,
    Delimiter,
    Device,
    Encoding,
    Fast,
    Input,
    Model,
    Sheet,
    TextColumn,
    Threshold,
    Topic,
    TopicsFile,
)


def report(
    file: Annotated[Path | None, Argument(help="Reviews, or the saved output of `predict`. Same as --input.")] = None,
    source: Input = None,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")] = Path("report.html"),
    text_column: TextColumn = None,
    topic: Topic = None,
    topics_file: TopicsFile = None,
    rating_column: Annotated[
        str | None, Option(help="Rank complaints by this. By default 'rating' or 'stars'.")
    ] = None,
    by: Annotated[list[str] | None, Option(help="Group by this column. By default, each whose values repeat.")] = None,
    date_column: Annotated[str | None, Option(help="Show a trend over this column. By default 'date'.")] = None,
    date_format: Annotated[str | None, Option(help="How dates are written, such as %d/%m/%Y.")] = None,
    groups: Annotated[Path | None, Option(help="Terms to count together: YAML, or a table of group and term.")] = None,
    title: Annotated[str | None, Option(help="By default, the input's name.")] = None,
    aspects: Aspects = None,
    model: Model = DEFAULT_MODEL,
    threshold: Threshold = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    sheet: Sheet = None,
    device: Device = None,
    fast: Fast = False,
) -> None:
    """Write one HTML page of what reviews complain about, why, and what to fix first."""
    path = file or source
    if path is None or (file and source):
        raise ValueError("Name one file of reviews or of saved predictions.")

    from aspect_sentiment.analysis.grouping import read_groups
    from aspect_sentiment.analysis.predicting import Analyser, messages
    from aspect_sentiment.analysis.reporting import ReportOptions, analyse_for_report
    from aspect_sentiment.analysis.reviews import Reviews
    from aspect_sentiment.analysis.topic_files import read_topics
    from aspect_sentiment.report.page import write_report
    from aspect_sentiment.tables.destinations import check_output

    check_output(output, path, suffixes=(".html", ".htm"))
    arguments = {"aspects": aspects or None, "threshold": threshold, "topics": read_topics(topics_file, topic or ())}
    options = ReportOptions(by or (), date_column, date_format, rating_column, read_groups(groups) if groups else {})
    reviews = Reviews.from_file(path, text_column, encoding, delimiter, sheet)
    figures = analyse_for_report(reviews, Analyser(model, arguments, device, fast=fast), options)
    write_report(title or path.stem, figures, output)
    messages.print(*figures["warnings"], *figures["notes"], f"Wrote {output}", sep="\n")
