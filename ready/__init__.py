"""The models that need no training."""

READY_MODELS = ("small", "base")
DEFAULT_MODEL = "small"
