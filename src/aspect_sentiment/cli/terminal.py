"""Predictions on standard output."""

import sys
from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from ..analysis.layout import Prediction, by_text, label_studio_lines, nested_rows
from ..analysis.predicting import Analyser, analyse
from ..analysis.reviews import Reviews
from ..tables.writing import json_line, write_delimited

COLOURS = {"positive": "green", "negative": "red", "neutral": "yellow"}
# One for one, so that offsets hold and a review cannot send commands to the terminal.
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160), *range(0xD800, 0xE000)], " ")


def printable(text: object) -> str:
    return str(text).translate(_CONTROLS)


def coloured(text: str, predictions: Iterable[Prediction]) -> Text:
    """The text with its aspects coloured and its opinions underlined, and a line for each result."""
    view = Text(printable(text))
    for prediction in predictions:
        opinion = prediction.get("opinion") and f'"{prediction["opinion"]}"'
        view.append(f"\n  {printable(', '.join(filter(None, (prediction['aspect'], opinion))))}: ")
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
        if prediction.get("topic"):
            view.append(printable(f" [{prediction['topic']}]"), "blue")
        if evidence := prediction.get("evidence"):
            # The lesser words are mostly noise, and a bare list would pass them off as reasons.
            words = [word["word"] for word in evidence[:3] if word["weight"] >= evidence[0]["weight"] / 2]
            view.append(printable(f" because of: {', '.join(words)}"), "italic")
    return view


def print_predictions(reviews: Reviews, analyser: Analyser, style: str) -> None:
    survey = reviews.survey()
    analysed = analyse(reviews, analyser)
    analyser.warn(reviews)
    if style == "jsonl":
        sys.stdout.writelines(map(json_line, nested_rows(survey.types, analysed)))
    elif style == "csv":
        write_delimited(sys.stdout, *analyser.flatten(reviews, survey, analysed))
    elif style == "label-studio":
        sys.stdout.writelines(label_studio_lines(reviews, analysed))
    else:
        console = Console(soft_wrap=True)
        for column, text, predictions in by_text(reviews, analysed):
            heading = f"{printable(column)}: " if len(reviews.text_columns) > 1 else ""
            console.print(Text.assemble((heading, "dim"), coloured(text, predictions)))
