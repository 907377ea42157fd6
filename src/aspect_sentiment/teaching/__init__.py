"""Learning from checks and measuring by them, on plain arrays and tables. Nothing here needs a model or a store."""
