"""The `aspect-sentiment` command.

The launcher runs this file alone. Each command imports the package only when it runs, so that `--help` is instant.
"""

import json
import os
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

DEFAULT_MODEL = "small"
app = typer.Typer(
    help="Find what reviews say about each thing that they mention.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Model = Annotated[str, Option("--model", "-m", help="small (fast), base (more accurate), a folder or a Hub id.")]
Input = Annotated[Path | None, Option("--input", "-i", help="A .csv, .tsv, .xlsx, .jsonl, .parquet or .txt file.")]
TextColumn = Annotated[str | None, Option(help="The column of texts, if its name is not like 'text' or 'review'.")]
Aspects = Annotated[list[str] | None, Option("--aspect", "-a", help="Judge this term, and find none. Repeatable.")]
Topic = Annotated[list[str] | None, Option("--topic", "-t", help="File each opinion under these names. Repeatable.")]
TopicsFile = Annotated[Path | None, Option("--topics", help="Topics with examples, as the `topics` command writes.")]
Threshold = Annotated[float | None, Option(help="From 0 to 1. Lower finds more, and more that is wrong.")]
Encoding = Annotated[str | None, Option(help="The input's encoding, if it is not UTF-8.")]
Delimiter = Annotated[str | None, Option(help="The separator of a CSV file: one character, or 'tab'.")]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook.")]
Device = Annotated[str | None, Option(help="Such as cpu or cuda:1. By default a GPU if there is one.")]


@app.command()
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
        Literal["text", "jsonl", "csv"], Option("--format", help="What to print when there is no --output.")
    ] = "text",
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    sheet: Sheet = None,
    device: Device = None,
    dtype: Annotated[str | None, Option(help="float32 (the default), or bfloat16 or float16 for a GPU.")] = None,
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
    from aspect_sentiment.tables.writing import check_output

    if process_count() > 1 and not (source and output):
        raise ValueError("With several processes, `predict` needs --input and --output.")
    if output:
        check_output(output, source)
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
        arguments = {"aspects": aspects or None, "threshold": threshold, "all_scores": all_scores, "explain": explain}
        analyser = Analyser(model, arguments | {"opinions": opinions, "topics": asked}, device, dtype)
        if output:
            predict_to_file(reviews, analyser, output)
        else:
            print_predictions(reviews, analyser, style)


@app.command()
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
    from aspect_sentiment.tables.writing import check_output, whole_file

    if output:
        check_output(output, path, suffixes=(".yaml", ".yml"))
    reviews = Reviews.from_file(path, text_column, encoding, delimiter, sheet)
    proposal = topics_in(map(reviews.text, reviews.rows()), Analyser(model, device=device))
    if output is None:
        print(proposal.as_yaml(), end="")
        return
    with whole_file(output) as scratch:
        scratch.write_text(proposal.as_yaml(), encoding="utf-8")
    messages.print(f"Wrote {len(proposal.topics)} topics to {output}")


@app.command()
def report(
    file: Annotated[Path | None, Argument(help="Reviews, or the saved output of `predict`. Same as --input.")] = None,
    source: Input = None,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")] = Path("report.html"),
    text_column: TextColumn = None,
    by: Annotated[list[str] | None, Option(help="Break down by this column. By default, each with few values.")] = None,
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
) -> None:
    """Write one HTML page of what reviews praise and complain about."""
    path = file or source
    if path is None or (file and source):
        raise ValueError("Name one file of reviews or of saved predictions.")

    from aspect_sentiment.analysis.figures import ReportOptions, report_figures
    from aspect_sentiment.analysis.grouping import read_groups
    from aspect_sentiment.analysis.predicting import Analyser, messages
    from aspect_sentiment.analysis.reviews import Reviews
    from aspect_sentiment.report.page import write_report
    from aspect_sentiment.tables.writing import check_output

    check_output(output, path, suffixes=(".html", ".htm"))
    reviews = Reviews.from_file(path, text_column, encoding, delimiter, sheet)
    options = ReportOptions(by or [], date_column, date_format, read_groups(groups) if groups else {})
    analyser = Analyser(model, {"aspects": aspects or None, "threshold": threshold}, device)
    write_report(title or path.stem, report_figures(reviews, analyser, options), output)
    messages.print(f"Wrote {output}")


@app.command()
def evaluate(
    data: Annotated[str | None, Argument(help="A corpus such as rest14, or a labelled file.")] = None,
    dataset: Annotated[str | None, Option("--dataset", "--input", "-i", help="The same as DATA.")] = None,
    model: Model = DEFAULT_MODEL,
    split: Annotated[str, Option(help="The split of a named corpus.")] = "test",
    data_dir: Annotated[Path | None, Option("--data-dir", "--data_dir", help="A local copy of the corpora.")] = None,
    extract: Annotated[bool, Option("--extract", help="Also score finding the aspects in raw text.")] = False,
    explanations: Annotated[bool, Option("--explanations", help="Also score evidence words and trees.")] = False,
    errors: Annotated[Path | None, Option(help="Write the wrong cases to this file.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the scores as JSON.")] = False,
    device: Device = None,
) -> None:
    """Score a model on labelled data."""
    name = data or dataset
    if name is None or (data and dataset):
        raise ValueError("Name one corpus, such as rest14, or one labelled file.")

    from aspect_sentiment.analysis.predicting import Analyser
    from aspect_sentiment.cli.evaluating import evaluate_model, print_scores
    from aspect_sentiment.corpora.loading import read_gold
    from aspect_sentiment.evaluation.explanations import analyse, load_opinions
    from aspect_sentiment.tables.writing import check_output

    if errors:
        check_output(errors, Path(name))
    records = read_gold(name, split, data_dir)
    opinions = load_opinions(name.lower(), split, data_dir) if explanations else None
    loaded = Analyser(model, device=device).pipe.model
    scores = evaluate_model(loaded, records, extract, errors) | (analyse(loaded, opinions) if opinions else {})
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        print_scores(scores)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False)
def train(context: typer.Context) -> None:
    """Train a model. Takes the recipe and options of train.py."""
    from aspect_sentiment.training.run import main

    main(context.args)


@app.command()
def export(
    output: Annotated[Path, Option("--output", "-o", help="The folder to write.")],
    model: Model = DEFAULT_MODEL,
    int8: Annotated[bool, Option("--int8", help="Quantize the encoder: faster, smaller, a little less exact.")] = False,
    no_guidance: Annotated[bool, Option("--no-guidance", help="Export a guided RILGNet without its guidance.")] = False,
) -> None:
    """Write a model that runs through ONNX Runtime. Use its folder like any other model's."""
    from aspect_sentiment.ready.resolve import load_model
    from aspect_sentiment.runtime.export import export_onnx
    from aspect_sentiment.runtime.onnx_encoder import GRAPH_FILE

    if (output / "config.json").exists() and not (output / GRAPH_FILE).exists():
        raise ValueError(f"{output} holds a model that the export would overwrite. Choose another folder.")
    loaded = load_model(model)
    if no_guidance and getattr(loaded.config, "uses_generator", False):
        loaded = load_model(model, guidance=False)
        loaded.config.provenance = (loaded.config.provenance or {}) | {"results": []}
    export_onnx(loaded, output, int8)
    print(f"Wrote {output}")


@app.command()
def push(
    model: Annotated[str, Argument(help="A ready model or a folder.")],
    repo_id: Annotated[str, Argument(help="Such as your-name/your-model.")],
    private: Annotated[bool, Option("--private", help="Create the repository as private.")] = False,
    revision: Annotated[str | None, Option(help="The branch to push to.")] = None,
    token: Annotated[str | None, Option(help="By default, HF_TOKEN or the one from `hf auth login`.")] = None,
) -> None:
    """Upload a model to the Hugging Face Hub, with its code and card."""
    from aspect_sentiment.hub.upload import require_token, upload_checkpoint
    from aspect_sentiment.ready.resolve import load_model

    require_token(token)
    with tempfile.TemporaryDirectory() as folder:
        load_model(model).save_pretrained(folder)
        if Path(model, "README.md").is_file():  # its owner may have edited it
            shutil.copyfile(Path(model, "README.md"), Path(folder, "README.md"))
        commit = upload_checkpoint(Path(folder), repo_id, private=private or None, revision=revision, token=token)
    print(commit.commit_url)


@app.command()
def demo(
    model: Model = DEFAULT_MODEL,
    port: Annotated[int | None, Option(min=1, max=65535, help="By default, the first free one from 7860.")] = None,
    space: Annotated[Path | None, Option(help="Write a folder for a Hub Space instead of serving.")] = None,
    device: Device = None,
) -> None:
    """Try a model in the browser, on this computer only."""
    if space:
        from aspect_sentiment.demo.space import write_space

        write_space(model, space)
        print(f"Wrote {space}")
    else:
        from aspect_sentiment.demo.interface import build_demo

        build_demo(model, device).launch(server_name="127.0.0.1", server_port=port, share=False)


def main() -> None:
    """Run the command. What a user can put right is reported in one line."""
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        app(prog_name="aspect-sentiment")
    except (ImportError, OSError, ValueError) as error:
        sys.exit(f"Error: {' '.join(str(error).split())}")


if __name__ == "__main__":
    main()
