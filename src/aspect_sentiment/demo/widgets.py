"""Gradio, and the demo's small parts."""

import html
import re
from typing import Any

from ..tables.settings import worded

try:
    import gradio as gr
except ImportError as error:
    raise ImportError(
        "The demo needs the `demo` extra. In a clone of aspect-sentiment, run: pip install '.[demo]'"
    ) from error

ON_THE_MODEL: dict[str, Any] = {"concurrency_id": "model"}  # one request at a time


def problem(message: object) -> str:
    """An error as HTML, in the page's words and not the command's. A toast shows it at any scroll position."""
    words = worded(str(message), lambda setting: f"“{setting.capitalize()}”", ("topics", "aspects"))
    gr.Warning(html.escape(words), title="Not done")
    return f'<p role="alert" style="color:#c8452f">{html.escape(words)}</p>'


def listed(typed: str) -> list[str]:
    return [name.strip() for name in re.split(r"[,;\n，；、]", typed) if name.strip()]  # noqa: RUF001


__all__ = ["ON_THE_MODEL", "gr", "listed", "problem"]
