"""The two models that need no training."""
