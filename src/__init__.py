"""Aspect-based sentiment analysis. Importing this package registers its models and the `aspect-sentiment` task."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .app.drawing import draw_explanation
    from .corpora.loading import load_aspect_dataset
    from .processing.processor import AspectSentimentProcessor
    from .ready.resolve import ready_model
    from .remote_entry import (
        AcltConfig,
        AcltForAspectSentiment,
        AspectSentimentPipeline,
        RilgnetConfig,
        RilgnetForAspectSentiment,
    )
    from .training.arguments import AspectSentimentTrainingArguments
    from .training.trainer import AspectSentimentTrainer

__version__ = "0.1.0"
__all__ = [
    "AcltConfig",
    "AcltForAspectSentiment",
    "AspectSentimentPipeline",
    "AspectSentimentProcessor",
    "AspectSentimentTrainer",
    "AspectSentimentTrainingArguments",
    "RilgnetConfig",
    "RilgnetForAspectSentiment",
    "__version__",
    "draw_explanation",
    "load_aspect_dataset",
    "ready_model",
]

_MODULES = {
    "AspectSentimentProcessor": ".processing.processor",
    "AspectSentimentTrainer": ".training.trainer",
    "AspectSentimentTrainingArguments": ".training.arguments",
    "draw_explanation": ".app.drawing",
    "load_aspect_dataset": ".corpora.loading",
    "ready_model": ".ready.resolve",
}


def __getattr__(name: str) -> Any:
    """Load a public name on first use, so that serving never imports the training stack."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, ".remote_entry"), __name__), name)


# Registering imports torch, which takes seconds. The installed command does it once it needs a model, so that its
# `--help` is instant.
if not sys.argv or os.path.basename(sys.argv[0]) not in ("aspect-sentiment", "aspect-sentiment.exe"):
    import_module(".registration", __name__)
