"""The `report` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from . import options
from .wording import CommandListener, reading_options

# What decides how reviews are read and analysed, which is over for those in a store.
_FOR_ANALYSING = (
    "text_column", "question", "key_column", "rating_column", "rating_scale", "date_column", "date_format", "topic",
    "topics_file", "aspects", "threshold", "encoding", "delimiter", "sheet", "model", "fast",
)  # fmt: skip


def report(
    context: Context,
    files: Annotated[
        list[Path] | None, Argument(help="A stored analysis, files of reviews, or the saved output of `predict`.")
    ] = None,
    sources: Annotated[list[Path] | None, Option("--input", "-i", help="The same as FILES. Repeatable.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="An .html, .xlsx or .pptx file.")] = Path("report.html"),
    by: Annotated[list[str] | None, Option(help="Group by this column. By default, by each plain category.")] = None,
    compare: Annotated[
        list[str] | None, Option(help="Give it twice: an earlier and a later export, or period such as 2024-Q3.")
    ] = None,
    groups: Annotated[Path | None, Option(help="Terms to count together: YAML, or a table of group and term.")] = None,
    title: Annotated[str | None, Option(help="By default, the input's name.")] = None,
    keep_contacts: options.KeepContacts = False,
    overwrite: options.Overwrite = False,
    text_column: options.TextColumn = None,
    question: options.Question = None,
    topic: options.Topic = None,
    topics_file: options.TopicsFile = None,
    key_column: options.KeyColumn = None,
    rating_column: options.RatingColumn = None,
    rating_scale: options.RatingScale = None,
    date_column: options.DateColumn = None,
    date_format: options.DateFormat = None,
    aspects: options.Aspects = None,
    model: options.AnyModel = None,
    threshold: options.Threshold = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    sheet: options.Sheet = None,
    device: options.Device = None,
    fast: options.Fast = None,
) -> None:
    """Write a report of what reviews complain about, why, and what to fix first."""
    paths = [*(files or ()), *(sources or ())]
    if not paths:
        raise ValueError("Name a stored analysis, files of reviews, or a file of saved predictions.")

    from ..analysis.analyser import Analyser
    from ..analysis.analysis import Analysis
    from ..analysis.reporting import contents_of_files
    from ..report.contents import ReportOptions
    from ..report.grouping import read_groups
    from ..report.writing import REPORT_SUFFIXES, write_report
    from ..store.database import is_store
    from ..tables.destinations import check_output
    from ..topics.files import read_topics

    check_output(output, *paths, topics_file, groups, suffixes=REPORT_SUFFIXES, overwrite=overwrite)
    listener, terms = CommandListener(context), read_groups(groups) if groups else {}
    asked = ReportOptions(title or paths[0].stem, by or (), terms, compare or (), keep_contacts)
    if any(map(is_store, paths)):
        if len(paths) > 1:
            raise ValueError("A stored analysis is reported alone. Add the other files to it with `analyse`.")
        if given := [name for name in _FOR_ANALYSING if context.params[name] not in (None, (), [], False)]:
            raise ValueError(f"{paths[0]} is analysed already, so `{given[0]}` cannot apply. Pass that to `analyse`.")
        with Analysis.open(paths[0], listener=listener) as analysis:
            analysis.report(output, **vars(asked), overwrite=overwrite)
    else:
        analyser = Analyser(model, {"aspects": aspects or None, "threshold": threshold}, device, fast=fast)
        topics = read_topics(topics_file, topic or ())
        contents = contents_of_files(paths, reading_options(context), topics, analyser, asked, listener)
        for note in write_report(contents, output, asked, overwrite=overwrite):
            if note not in contents.warnings:  # those were given before the model ran
                listener.say(note)
    listener.say(f"Wrote {output}")
