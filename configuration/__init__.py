"""The configs of both models."""
