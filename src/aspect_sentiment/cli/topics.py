"""The `topics` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from . import options
from .wording import CommandListener, reading_options

if TYPE_CHECKING:
    from ..analysis.analysis import Analysis
    from ..processing.topic_requests import Topics


def _of_store(analysis: "Analysis", additions: bool, with_lessons: bool) -> tuple["Topics", dict[str, str]]:
    """The topics and their notes. An analysis that has none gets a proposal."""
    from ..processing.topic_requests import parse_topics

    if analysis.topics is None:
        proposal = analysis.propose_topics()
        return proposal.topics, proposal.notes
    topics, total = parse_topics(analysis.topics), len(analysis)
    if not with_lessons:
        topics = {name: topic._replace(taught=None) for name, topic in topics.items()}
    entries = [entry for entry in analysis.codebook.entries(quotes=0) if not entry.is_parent]
    notes = {entry.name: f"{entry.reviews:,} of {total:,} reviews" for entry in entries}
    if not additions:
        return topics, notes
    proposal = analysis.codebook.propose_additions()
    listed = ", ".join(f"{name} ({note})" for name, note in proposal.notes.items())
    analysis.listener.say(f"Proposed: {listed}." if listed else "The reviews show no topic that the codebook lacks.")
    return topics | proposal.topics, notes | {name: f"Proposed: {note}" for name, note in proposal.notes.items()}


def topics(
    context: Context,
    file: Annotated[Path | None, Argument(help="A file of reviews, or a stored analysis. Same as --input.")] = None,
    source: options.Input = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .xlsx, .csv, .yaml or .json file. By default, YAML is printed.")
    ] = None,
    additions: Annotated[
        bool, Option("--additions", help="After a stored analysis's codebook, propose the topics that it lacks.")
    ] = False,
    text_column: options.TextColumn = None,
    question: options.Question = None,
    model: options.AnyModel = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    sheet: options.Sheet = None,
    device: options.Device = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Propose the topics of some reviews, or export a stored codebook, to edit and to pass as --topics."""
    path = file or source
    if path is None or (file and source):
        raise ValueError("Name one file of reviews.")

    from ..analysis.analyser import Analyser
    from ..analysis.analysis import Analysis
    from ..analysis.proposing import topics_in_texts
    from ..reviews.table import read_reviews
    from ..store.database import is_store
    from ..tables.destinations import check_output
    from ..topics.documents import topics_yaml
    from ..topics.files import WRITTEN_SUFFIXES, write_topics

    if output:
        check_output(output, path, suffixes=WRITTEN_SUFFIXES, overwrite=overwrite)
    listener = CommandListener(context)
    if is_store(path):
        with Analysis.open(path, model, device=device, listener=listener) as analysis:
            found, notes = _of_store(analysis, additions, output is not None and output.suffix.lower() == ".json")
    elif additions:
        raise ValueError(f"`additions` are proposed for a stored analysis, and {path} is none. Run `analyse` first.")
    else:
        table, analyser = read_reviews(path, reading_options(context)), Analyser(model, device=device)
        for line in (*table.reading.lines(), *analyser.warnings(table.texts())):
            listener.say(line)
        proposal = topics_in_texts((text for review in table for text in review.texts), analyser, listener)
        found, notes = proposal.topics, proposal.notes
    if output is None:
        print(topics_yaml(found, notes), end="")
        return
    write_topics(found, output, path, overwrite, notes)
    listener.say(f"Wrote {len(found)} topics to {output}")
