"""From a table of reviews, or of saved predictions, to the figures of its report."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from typing import Any

from ..tables.reading import Row
from .facets import FacetOptions, read_facets
from .figures import Findings, report_figures
from .layout import Prediction, numbered_saved, saved_columns
from .predicting import Analyser, predictions_for, topics_in, with_progress
from .reviews import Reviews
from .topic_finding import TooFewOpinions, phrase_tensor

Track = Callable[[Iterable[list[Prediction]], int], Iterable[list[Prediction]]]


@dataclass
class ReportOptions(FacetOptions):
    groups: Mapping[str, str] = field(default_factory=dict)


def asking_most(analyser: Analyser, texts: Iterable[str], by_aspect: bool = False) -> Analyser:
    """Ask for opinions if the model has them, and for the topics of `texts` unless topics or aspects are given."""
    config, arguments = analyser.pipe.model.config, analyser.arguments
    topics = arguments.get("topics")
    if config.topics and config.tagger and not (topics or by_aspect or arguments.get("aspects")):
        try:
            topics = topics_in(texts, analyser).topics
        except TooFewOpinions:
            topics = None
    return analyser.asking(**arguments | {"opinions": config.opinions, "topics": topics})


def _gather(reviews: Reviews, rows: Sequence[Row], results: Iterable[list[Prediction]], found: Findings) -> None:
    """Several columns of texts are one review, with a line for each."""
    for review, predictions in enumerate(results):
        texts = reviews.texts(rows[review])
        found.texts.append("\n".join(texts.values()))
        shifts = accumulate((len(text) + 1 for text in texts.values()), initial=0)
        found.add(review, predictions, dict(zip(texts, shifts, strict=False)))


def analyse_for_report(
    reviews: Reviews, analyser: Analyser, options: ReportOptions, track: Track = with_progress
) -> dict[str, Any]:
    """The figures of `report_figures`. The columns need no model, so their mistakes are found before the long part."""
    survey, added = reviews.survey(), saved_columns(reviews)
    if added and any(analyser.arguments.values()):
        raise ValueError(
            f"{reviews.name} holds predictions already, so --aspect, --topics and --threshold cannot apply."
        )
    if not survey.rows:
        raise ValueError(f"{reviews.name} has a header but no reviews.")
    places, rows, *saved = zip(*(numbered_saved(reviews) if added else reviews.numbered()), strict=True)
    columns = [column for column in survey.types if column not in (*reviews.text_columns, *added.values())]
    facets = read_facets({column: [row.get(column) for row in rows] for column in columns}, options, reviews.name)
    facets |= {"place": "Results row" if added else "Row", "warnings": []}

    found = Findings(list(places))
    if not added:
        facets["warnings"] = analyser.warnings(reviews.all_texts(rows))
        analyser = asking_most(analyser, reviews.all_texts(rows), by_aspect=bool(options.groups))
        found.has_topics = bool(analyser.arguments["topics"])
    _gather(reviews, rows, saved[0] if added else track(predictions_for(reviews, rows, analyser), len(rows)), found)
    has_words = any(mention.opinion for mention in found.mentions)
    embed = partial(phrase_tensor, analyser.pipe.model) if has_words and analyser.pipe.model.config.topics else None
    if has_words and not embed:
        facets["notes"].append("Only equal wordings are grouped. To group similar ones, give --model a topic model.")
    return report_figures(found, facets, options.groups, list(analyser.arguments.get("topics") or ()), embed)
