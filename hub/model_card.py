"""The model page, rendered from a config's `provenance`."""

import html
import re
from collections.abc import Sequence
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from ..configuration.configuration_base import TASK, AspectSentimentConfig
from .card_template import TEMPLATE

WIDGET_EXAMPLES = (
    ("The pasta was great but the service was slow.", "pasta"),
    ("The pasta was great but the service was slow.", "service"),
    ("I love the screen, although the battery barely lasts an hour.", "battery"),
)
HEADLINE_METRICS = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "span_f1": "Span F1",
    "end_to_end_f1": "End-to-end F1",
    "full_end_to_end_f1": "That of the full model",
    "agreement_f1": "Agreement with the full model",
    "triplet_f1": "Triplet F1",
    "loose_f1": "Loose F1",
    "topic_f1": "Topic F1",
    "calibration_error": "Calibration error",
}


def _as_text(value: Any) -> str:
    """Users' labels and file names stay text inside Markdown."""
    return re.sub(r"([\\`*\[\]|])", r"\\\1", html.escape(" ".join(str(value).split()), quote=False))


def render_card(config: AspectSentimentConfig, widget_scores: Sequence[Sequence[float]]) -> ModelCard:
    """The card of a model. `widget_scores` are its label probabilities for `WIDGET_EXAMPLES`."""
    widget = [
        {
            "text": text,
            "example_title": f"Aspect: {aspect}",
            "output": [{"label": label, "score": round(s, 4)} for label, s in zip(config.labels, scores, strict=True)],
        }
        for (text, aspect), scores in zip(WIDGET_EXAMPLES, widget_scores, strict=True)
    ]
    tags = [TASK, config.model_type, "custom_code"]
    return _card(config, config.provenance or {}, "text-classification", tags, widget)  # the Hub's tasks are fixed


def render_stock_card(config: AspectSentimentConfig, results: list[dict[str, Any]], max_tokens: int) -> ModelCard:
    """The card of the stock export of a model with `config`, with the export's own `results`."""
    facts = config.provenance or {}
    facts = facts | {"name": f"{facts.get('name', config.model_type)}-stock", "results": results, "settings": None}
    widget = [{"text": text} for text in dict.fromkeys(text for text, _ in WIDGET_EXAMPLES)]
    return _card(config, facts, "token-classification", [], widget, stock_tokens=max_tokens)


def _card(
    config: AspectSentimentConfig, facts: dict[str, Any], task: str, tags: list[str], widget: list[Any], **more: Any
) -> ModelCard:
    results = facts.get("results", [])
    measured = [
        EvalResult(
            task_type=task,
            task_name="Aspect-based sentiment analysis",
            dataset_type=result["dataset"],
            dataset_name=result["dataset"],
            dataset_split=result["split"],
            metric_type=metric,
            metric_name=title,
            metric_value=round(100 * result["metrics"][metric], 2),
        )
        for result in results
        for metric, title in HEADLINE_METRICS.items()
        if metric in result["metrics"] and not metric.startswith("full_")
    ]
    name = facts.get("name", config.model_class_name)
    data = ModelCardData(
        model_name=name,
        language=facts.get("language") or None,
        library_name="transformers",
        pipeline_tag=task,
        tags=["aspect-based-sentiment-analysis", *tags],
        base_model=facts.get("base_model"),
        eval_results=measured or None,
        widget=widget,
    )
    shown = {key: title for key, title in HEADLINE_METRICS.items() if any(key in each["metrics"] for each in results)}
    return ModelCard.from_template(
        data, template_str=TEMPLATE, name=name, config=config, facts=facts, metrics=shown, text=_as_text, **more
    )
