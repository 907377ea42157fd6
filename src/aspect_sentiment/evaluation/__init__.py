"""Metrics and analyses, for the trainer and the command alike."""
