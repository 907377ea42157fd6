"""Topics apart from any analysis: their files, and proposing them from what a model has found."""
