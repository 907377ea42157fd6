"""The Gradio demo."""

from typing import Any

from ..analysis.analyser import Analyser
from .file_tab import FileTab
from .text_tab import TextTab
from .widgets import gr


def build_demo(model: str, device: str | None = None) -> Any:
    """The app, not yet launched. It sends no telemetry."""
    analyser = Analyser(model, device=device)
    with gr.Blocks(
        title="aspect-sentiment", analytics_enabled=False, delete_cache=(3600, 86400), fill_width=True
    ) as demo:
        gr.Markdown("# aspect-sentiment\nWhat do reviews complain about and praise, and why?")
        with gr.Tab("Text"):
            TextTab(analyser).build()
        with gr.Tab("File"):
            FileTab(analyser).build()
    return demo
