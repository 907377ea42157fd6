"""File readers and named corpora, all in one record schema."""
