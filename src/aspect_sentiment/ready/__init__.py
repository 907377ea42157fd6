"""The models that need no training."""
