"""In a module of its own, which the readers of files can import without transformers."""

DEFAULT_LABELS = ("negative", "neutral", "positive")
