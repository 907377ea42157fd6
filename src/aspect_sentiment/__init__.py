"""Aspect-based sentiment analysis. Importing this package registers its models and the `aspect-sentiment` task."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .processing.processor import AspectSentimentProcessor
from .ready.resolve import ready_model
from .registration import register
from .remote_entry import (
    AcltConfig,
    AcltForAspectSentiment,
    AspectSentimentPipeline,
    RilgnetConfig,
    RilgnetForAspectSentiment,
)
from .report.drawing import draw_explanation
from .threads import keep_to_cpu_limit

if TYPE_CHECKING:
    from .analysis.analysis import Analysis, analyse
    from .analysis.loading import fast_model
    from .analysis.proposing import find_topics
    from .arrow_schema import result_schema
    from .corpora.loading import load_aspect_dataset
    from .training.arguments import AspectSentimentTrainingArguments
    from .training.trainer import AspectSentimentTrainer

__version__ = "0.2.0"
__all__ = [
    "AcltConfig",
    "AcltForAspectSentiment",
    "Analysis",
    "AspectSentimentPipeline",
    "AspectSentimentProcessor",
    "AspectSentimentTrainer",
    "AspectSentimentTrainingArguments",
    "RilgnetConfig",
    "RilgnetForAspectSentiment",
    "__version__",
    "analyse",
    "draw_explanation",
    "fast_model",
    "find_topics",
    "load_aspect_dataset",
    "ready_model",
    "result_schema",
]

_LAZY = {
    "Analysis": ".analysis.analysis",
    "AspectSentimentTrainer": ".training.trainer",
    "AspectSentimentTrainingArguments": ".training.arguments",
    "analyse": ".analysis.analysis",
    "fast_model": ".analysis.loading",
    "find_topics": ".analysis.proposing",
    "load_aspect_dataset": ".corpora.loading",
    "result_schema": ".arrow_schema",
}


def __getattr__(name: str) -> Any:
    """Load these on first use, so that serving never imports the training stack."""
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)


keep_to_cpu_limit()
register()
