"""The `predict` command."""

import os
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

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


def predict(
    texts: Annotated[list[str] | None, Argument(help="Texts. Without any or --input, lines of standard input.")] = None,
    source: Input = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A .jsonl, .csv, .tsv, .xlsx or .parquet.")] = None,
    text_column: TextColumn = None,
    aspects: Aspects = None,
    opinions: Annotated[bool, Option("--opinions", help="Give each opinion, also where it names no aspect.")] = False,
    topic: Topic = None,
    topics_file: TopicsFile = None,
    model: Model = DEFAULT_MODEL,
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
    dtype: Annotated[str | None, Option(help="float32 (the default), or bfloat16 or float16 for a GPU.")] = None,
    fast: Fast = False,
) -> None:
    """Find and judge the aspects of texts or of a file. Run it again to continue after an interruption."""
    if texts and source:
        raise ValueError("Give texts or --input, but not both.")
    if not texts and source is None and sys.stdin.isatty():
        raise ValueError("There is nothing to analyse. Give a text, --input FILE, or lines on standard input.")
    if texts and len(texts) == 1 and Path(texts[0]).suffix and os.path.isfile(texts[0]):
        raise ValueError(f"{texts[0]} is a file. To analyse what it holds, pass it as --input.")

    from aspect_sentiment.analysis.predicting import Analyser, predict_to_file, process_count
    from aspect_sentiment.analysis.reviews import Reviews
    from aspect_sentiment.analysis.topic_files import read_topics
    from aspect_sentiment.cli.terminal import print_predictions
    from aspect_sentiment.tables.destinations import OUTPUT_SUFFIXES, check_output

    if process_count() > 1 and not (source and output):
        raise ValueError("With several processes, `predict` needs --input and --output.")
    if output:
        check_output(output, source, suffixes=[".json"] if style == "label-studio" else OUTPUT_SUFFIXES)
    asked = read_topics(topics_file, topic or ())
    with ExitStack() as stack:
        if not texts and source is None:  # the input is read more than once
            source = Path(stack.enter_context(tempfile.TemporaryDirectory()), "standard-input.txt")
            with source.open("wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
        if source is None:
            reviews = Reviews.from_texts(texts or [])
        else:
            reviews = Reviews.from_file(source, text_column, encoding, delimiter, sheet)
        terms = list(dict.fromkeys(aspects or ()))  # in a table, a result that repeats means a second review
        arguments = {"aspects": terms or None, "threshold": threshold, "all_scores": all_scores, "explain": explain}
        analyser = Analyser(model, arguments | {"opinions": opinions, "topics": asked}, device, dtype, fast)
        if output:
            predict_to_file(reviews, analyser, output)
        else:
            print_predictions(reviews, analyser, style)
