"""Texts and character spans to tensors, and back."""
