"""A model as a plain token-classification checkpoint, which the Hub can serve without code of ours."""
