"""Predictions on standard output."""

import sys
from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from ..analysis.analyser import Analyser
from ..analysis.layout import Prediction, by_text, label_studio_lines, nested_rows
from ..analysis.listener import Listener, printable
from ..analysis.predicting import flatten, predictions_for
from ..reviews.table import ReviewTable
from ..tables.writing import json_line, write_delimited

COLOURS = {"positive": "green", "negative": "red", "neutral": "yellow"}


def coloured(text: str, predictions: Iterable[Prediction]) -> Text:
    """The text with its aspects coloured and its opinions underlined, and a line for each result."""
    view = Text(printable(text))
    for prediction in predictions:
        opinion = prediction.get("opinion") and f'"{prediction["opinion"]}"'
        subject = ", ".join(filter(None, (prediction["aspect"], opinion))) or "the whole text"
        view.append(f"\n  {printable(subject)}: ")
        if prediction["label"] is None:
            view.append("not mentioned", "dim")
            continue
        for mention in prediction.get("mentions", [prediction]):
            for prefix, style in (("", "bold"), ("opinion_", "underline")):
                if (start := mention.get(f"{prefix}start")) is not None:
                    view.stylize(f"{style} {COLOURS.get(mention['label'], 'cyan')}", start, mention[f"{prefix}end"])
        view.append(printable(prediction["label"]), COLOURS.get(prediction["label"], "cyan"))
        details = [f"{label} {score:.0%}" for label, score in prediction.get("scores", {}).items()]
        view.append(f" ({printable(', '.join(details)) or format(prediction['score'], '.0%')})", "dim")
        if prediction.get("request"):
            view.append(" a request", "italic")
        if prediction.get("topic"):
            view.append(printable(f" [{prediction['topic']}]"), "blue")
        if evidence := prediction.get("evidence"):
            # The lesser words are mostly noise, and a bare list would pass them off as reasons.
            words = [word["word"] for word in evidence[:3] if word["weight"] >= evidence[0]["weight"] / 2]
            view.append(printable(f" because of: {', '.join(words)}"), "italic")
    return view


def print_predictions(table: ReviewTable, analyser: Analyser, style: str, listener: Listener) -> None:
    for warning in analyser.warnings(table.texts()):
        listener.say(warning)
    analysed = zip(table, predictions_for(table, table, analyser), strict=True)
    if style == "jsonl":
        sys.stdout.writelines(map(json_line, nested_rows(table.types, analysed)))
    elif style == "csv":
        write_delimited(sys.stdout, *flatten(table, analyser, analysed))
    elif style == "label-studio":
        sys.stdout.writelines(label_studio_lines(analysed))
    else:
        console = Console(soft_wrap=True)
        for column, text, predictions in by_text(analysed):
            heading = f"{printable(column)}: " if len(table.text_columns) > 1 else ""
            console.print(Text.assemble((heading, "dim"), coloured(text, predictions)))
