"""The stored analysis: one SQLite file, with a module for each of its parts. Nothing here needs a model."""
