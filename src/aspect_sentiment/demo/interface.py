"""The Gradio demo."""

from typing import Any

from ..analysis.analyser import Analyser
from ..local_only import LocalOnly
from .text_tab import TextTab
from .widgets import gr

INTRODUCTION = """# aspect-sentiment
What does a review complain about and praise, and why? For a whole file of them, run `aspect-sentiment workbench`."""


def build_demo(model: str, device: str | None = None) -> Any:
    """The app, not yet launched. It sends no telemetry."""
    with gr.Blocks(title="aspect-sentiment", analytics_enabled=False) as demo:
        gr.Markdown(INTRODUCTION)
        TextTab(Analyser(model, device=device, fast=False)).build()
    return demo


def launch_settings(port: int | None = None, as_space: bool = False) -> dict[str, Any]:
    """No text is kept, in the browser or here, and no file is taken."""
    readable = {"body_text_color_subdued": "*neutral_600", "body_text_color_subdued_dark": "*neutral_300"}
    theme = gr.themes.Default().set(**readable)
    settings = {"share": False, "max_file_size": 0, "run_history": False, "ssr_mode": False, "theme": theme}
    if as_space:
        return settings
    from starlette.middleware import Middleware  # only once Gradio is known to be installed

    guard = [Middleware(LocalOnly)]
    return settings | {"server_name": "127.0.0.1", "server_port": port, "app_kwargs": {"middleware": guard}}


def run_demo(model: str, device: str | None = None, port: int | None = None, as_space: bool = False) -> None:
    """Serve until Ctrl+C or SIGTERM: to this computer alone, or where a Space's host says."""
    build_demo(model, device).launch(**launch_settings(port, as_space))
