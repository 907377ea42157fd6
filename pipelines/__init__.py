"""The `aspect-sentiment` pipeline."""
