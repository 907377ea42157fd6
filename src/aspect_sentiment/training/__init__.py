"""Training runs: their options, data and trainer."""
