"""Training, evaluation and their arguments."""
