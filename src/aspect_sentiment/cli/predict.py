"""The `predict` command."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option

from .options import (
    AnyModel,
    Aspects,
    Delimiter,
    Device,
    Encoding,
    Fast,
    Input,
    Overwrite,
    Question,
    Sheet,
    TextColumn,
    Threshold,
    Topic,
    TopicsFile,
)
from .wording import CommandListener, reading_options


def predict(
    context: Context,
    texts: Annotated[list[str] | None, Argument(help="Texts. Without any or --input, lines of standard input.")] = None,
    source: Input = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A .jsonl, .csv, .tsv, .xlsx or .parquet.")] = None,
    text_column: TextColumn = None,
    aspects: Aspects = None,
    opinions: Annotated[bool, Option("--opinions", help="Give each opinion, also where it names no aspect.")] = False,
    topic: Topic = None,
    topics_file: TopicsFile = None,
    question: Question = None,
    model: AnyModel = None,
    threshold: Threshold = None,
    all_scores: Annotated[bool, Option("--all-scores", help="Add every label's probability.")] = False,
    explain: Annotated[bool, Option("--explain", help="Add the evidence words. Much slower.")] = False,
    style: Annotated[
        Literal["text", "jsonl", "csv", "label-studio"],
        Option("--format", help="What to print when there is no --output. Label Studio's tasks can go to a .json too."),
    ] = "text",
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    sheet: Sheet = None,
    device: Device = None,
    dtype: Annotated[str | None, Option(help="float32, or bfloat16 or float16 for a GPU.")] = None,
    fast: Fast = None,
    overwrite: Overwrite = False,
) -> None:
    """Find and judge the aspects of texts or of a file. Run it again to continue after an interruption."""
    if texts and source:
        raise ValueError("Give texts or --input, but not both.")
    if not texts and source is None and sys.stdin.isatty():
        raise ValueError("There is nothing to analyse. Give a text, --input FILE, or lines on standard input.")
    if texts and len(texts) == 1 and Path(texts[0]).suffix and os.path.isfile(texts[0]):
        raise ValueError(f"{texts[0]} is a file. To analyse what it holds, pass it as --input.")

    from ..analysis.analyser import Analyser
    from ..analysis.predicting import predict_to_file, process_count
    from ..reviews.table import read_reviews
    from ..tables.destinations import OUTPUT_SUFFIXES, check_output
    from ..topics.files import read_topics
    from .terminal import print_predictions

    if process_count() > 1 and not (source and output):
        raise ValueError("With several processes, `predict` needs --input and --output.")
    if output:
        suffixes = [".json"] if style == "label-studio" else OUTPUT_SUFFIXES
        check_output(output, source, topics_file, suffixes=suffixes, overwrite=overwrite)
    terms = list(dict.fromkeys(aspects or ()))  # in a table, a result that repeats means a second review
    arguments = {
        "aspects": terms or None,
        "opinions": opinions,
        "topics": read_topics(topics_file, topic or ()),
        "threshold": threshold,
        "all_scores": all_scores,
        "explain": explain,
    }
    analyser, listener = Analyser(model, arguments, device, dtype, fast), CommandListener(context)
    with ExitStack() as stack:
        table = read_reviews(texts or source or stack.enter_context(_standard_input()), reading_options(context))
        for line in table.reading.lines() if source and os.environ.get("RANK", "0") == "0" else ():
            listener.say(line)
        if output:
            predict_to_file(table, analyser, output, listener, overwrite)
        else:
            print_predictions(table, analyser, style, listener)


@contextmanager
def _standard_input() -> Iterator[Path]:
    """As a file in a private folder, since the input is read more than once."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "standard-input.txt")
        with path.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        yield path
