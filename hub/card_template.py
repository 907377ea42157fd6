"""The template of the model card. In a checkpoint, this module holds the text itself."""

from importlib.resources import files

TEMPLATE = files("aspect_sentiment.model_cards").joinpath("template.md").read_text(encoding="utf-8")
