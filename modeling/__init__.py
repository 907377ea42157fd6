"""The two models and their layers."""
