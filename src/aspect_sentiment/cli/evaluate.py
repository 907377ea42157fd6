"""The `evaluate` command."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from .options import DEFAULT_MODEL, Device, Model, Overwrite, Topic, TopicsFile
from .wording import CommandListener


def evaluate(
    context: Context,
    data: Annotated[str | None, Argument(help="A corpus such as rest14, or a labelled file.")] = None,
    dataset: Annotated[str | None, Option("--dataset", "--input", "-i", help="The same as DATA.")] = None,
    model: Model = DEFAULT_MODEL,
    split: Annotated[str, Option(help="The split of a named corpus.")] = "test",
    data_dir: Annotated[Path | None, Option("--data-dir", "--data_dir", help="A local copy of the corpora.")] = None,
    extract: Annotated[bool, Option("--extract", help="Also score finding the aspects in raw text.")] = False,
    explanations: Annotated[bool, Option("--explanations", help="Also score evidence words and trees.")] = False,
    topic: Topic = None,
    topics_file: TopicsFile = None,
    errors: Annotated[
        Path | None, Option(help="Write the wrong cases to this file: of topics, if they are given.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the scores as JSON.")] = False,
    device: Device = None,
    fast: Annotated[bool, Option("--fast", help="Score the model in int8, and not in float32.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Score a model on labelled data."""
    name = data or dataset
    if name is None or (data and dataset):
        raise ValueError("Name one corpus, such as rest14, or one labelled file.")

    from ..analysis.analyser import Analyser
    from ..analysis.evaluating import coded_in_records, coded_in_table, compare_topics, marks_no_words
    from ..corpora.loading import read_gold
    from ..corpora.records import labelled
    from ..evaluation.explanations import analyse, load_opinions
    from ..evaluation.outcomes import label_keys
    from ..tables.destinations import check_output
    from ..topics.files import read_topics
    from .scores import evaluate_model, evaluate_topics, print_scores

    if errors:
        check_output(errors, Path(name), topics_file, overwrite=overwrite)
    topics, analyser = read_topics(topics_file, topic or ()), Analyser(model, device=device, fast=fast)
    records = [] if topics and marks_no_words(name) else read_gold(name, split, data_dir)
    opinions = load_opinions(name.lower(), split, data_dir) if explanations else None
    scores: dict[str, Any] = {}
    if not topics or any(map(labelled, records)):
        scores = evaluate_model(analyser.pipe.model, records, extract, None if topics else errors, overwrite)
    if topics:
        labels = label_keys(analyser.config)
        coded = coded_in_records(records, topics) if records else coded_in_table(name, topics, labels)
        scores |= evaluate_topics(compare_topics(analyser, coded, topics), list(topics), errors, overwrite)
    elif "topic_f1" in scores and Path(name).is_file():
        CommandListener(context).say("topic_f1 is by the topics' names alone. Give their codebook with `topics`.")
    if opinions:
        scores |= analyse(analyser.torch_model(), opinions)
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        print_scores(scores)
