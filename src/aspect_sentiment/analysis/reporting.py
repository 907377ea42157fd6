"""The short way to a report: from files, with nothing stored."""

from collections.abc import Sequence
from pathlib import Path

from ..processing.topic_requests import Topics
from ..report.contents import Contents, ReportOptions
from ..report.writing import check_options
from ..reviews.options import ReadingOptions
from ..store.database import Database
from ..store.reviews import Layout
from .analyser import Analyser
from .analysis import Analysis
from .contents import group_columns, stored_contents
from .listener import Listener
from .saved_contents import holds_predictions, saved_contents


def contents_of_files(
    paths: Sequence[Path],
    reading: ReadingOptions,
    topics: Topics | None,
    analyser: Analyser,
    options: ReportOptions,
    listener: Listener,
) -> Contents:
    """Files of reviews are analysed in memory. Saved predictions are taken as they stand."""
    by_aspect = bool(options.groups)
    if by_aspect and topics:
        raise ValueError("`groups` counts aspects together, and `topics` lists no aspects. Pass only one.")
    if saved := [path for path in paths if holds_predictions(path, reading)]:
        if len(paths) > 1:
            raise ValueError(f"{saved[0]} holds predictions, and is reported alone. Join the files into one first.")
        if topics or any(analyser.arguments.values()):
            raise ValueError(
                f"{saved[0]} holds predictions already, so `aspects`, `topics` and `threshold` cannot apply."
            )
        return saved_contents(saved[0], reading, analyser, by_aspect)

    def check(layout: Layout) -> None:
        check_options(group_columns(layout), options)

    analysis = Analysis(Database(None, create=True), analyser, listener)
    analysis.update(list(paths), topics, reading, find_topics=not by_aspect, check=check)
    if not len(analysis):
        raise ValueError(f"{paths[0]} has a header but no reviews.")
    return stored_contents(analysis.database, by_aspect)
