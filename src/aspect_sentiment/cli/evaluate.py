"""The `evaluate` command."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import DEFAULT_MODEL, Device, Model, Overwrite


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
    overwrite: Overwrite = False,
) -> None:
    """Score a model on labelled data."""
    name = data or dataset
    if name is None or (data and dataset):
        raise ValueError("Name one corpus, such as rest14, or one labelled file.")

    from aspect_sentiment.analysis.analyser import Analyser
    from aspect_sentiment.cli.scores import evaluate_model, print_scores
    from aspect_sentiment.corpora.loading import read_gold
    from aspect_sentiment.evaluation.explanations import analyse, load_opinions
    from aspect_sentiment.tables.destinations import check_output

    if errors:
        check_output(errors, Path(name), overwrite=overwrite)
    records = read_gold(name, split, data_dir)
    opinions = load_opinions(name.lower(), split, data_dir) if explanations else None
    loaded = Analyser(model, device=device).pipe.model
    scores = evaluate_model(loaded, records, extract, errors, overwrite)
    if opinions:
        scores |= analyse(loaded, opinions)
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        print_scores(scores)
