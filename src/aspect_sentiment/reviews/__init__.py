"""Any source as a table of reviews: which columns hold what, and their texts, ratings and dates. Needs no model."""
