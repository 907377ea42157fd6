"""The models that need no training."""

READY_MODELS = ("base",)
DEFAULT_MODEL = "base"
