"""The commands that change a stored analysis."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from . import options
from .wording import CommandListener, reading_options


def analyse(
    context: Context,
    store: Annotated[Path, Option(help="The file to create or to add to, such as reviews.db.")],
    files: Annotated[list[Path] | None, Argument(help="Exports of reviews. They may overlap.")] = None,
    topic: options.Topic = None,
    topics_file: options.TopicsFile = None,
    key_column: options.KeyColumn = None,
    text_column: options.TextColumn = None,
    question: options.Question = None,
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
    """Add reviews to a stored analysis, or change its topics. Run it again to continue after an interruption."""
    if not files and not store.exists():
        raise ValueError(f"{store} does not exist yet. Name a file of reviews to start it with.")

    from ..analysis.analysis import analyse
    from ..topics.files import read_topics

    listener, topics = CommandListener(context), read_topics(topics_file, topic or ())
    settings = asdict(reading_options(context))
    settings |= {"aspects": aspects, "threshold": threshold, "device": device, "fast": fast}
    with analyse(files or None, topics, model, store, listener=listener, **settings) as analysis:
        listener.say(f"{store} holds {len(analysis):,} reviews and {len(analysis.topics or ())} topics.")


def remove(
    context: Context,
    store: Annotated[Path, Argument(help="A stored analysis.")],
    keys: Annotated[list[str], Argument(help="Values of its key column.")],
) -> None:
    """Remove reviews from a stored analysis, wholly and for good."""
    from ..analysis.analysis import Analysis

    with Analysis.open(store) as analysis:
        removed = analysis.remove(keys)
        CommandListener(context).say(f"Removed {removed:,}. {store} holds {len(analysis):,} reviews.")
