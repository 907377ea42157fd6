"""The Gradio demo."""

import os
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..analysis.analyser import Analyser
from ..local_only import LocalOnly
from .file_tab import FileTab
from .text_tab import TextTab
from .widgets import gr

MAX_UPLOAD = "20mb"
SWEEP_SECONDS, KEEP_SECONDS = 60, 3600  # for the files of a visitor who is not seen to leave


def _forget_files_on_leaving(demo: Any) -> None:
    """Delete what a visitor uploaded, and what was made of it, when they close the page."""
    by_visitor: dict[str | None, set[str]] = {}

    def note(files: str | list[str] | None, request: gr.Request) -> None:
        by_visitor.setdefault(request.session_hash, set()).update([files] if isinstance(files, str) else files or ())

    def forget(request: gr.Request) -> None:
        own = by_visitor.pop(request.session_hash, set())
        for file in own.difference(*by_visitor.values()):  # equal uploads share a file
            Path(file).unlink(missing_ok=True)

    for block in list(demo.blocks.values()):
        if isinstance(block, gr.File):
            block.change(note, block, show_progress="hidden", api_visibility="private", trigger_mode="multiple")
    demo.unload(forget)


def build_demo(model: str, device: str | None = None) -> Any:
    """The app, not yet launched. It sends no telemetry."""
    analyser = Analyser(model, device=device)
    with gr.Blocks(
        title="aspect-sentiment", analytics_enabled=False, delete_cache=(SWEEP_SECONDS, KEEP_SECONDS), fill_width=True
    ) as demo:
        gr.Markdown("# aspect-sentiment\nWhat do reviews complain about and praise, and why?")
        with gr.Tab("Text"):
            TextTab(analyser).build()
        with gr.Tab("File"):
            FileTab(analyser).build()
        _forget_files_on_leaving(demo)
    return demo


@contextmanager
def _private_files() -> Iterator[None]:
    """Gradio's files go to a folder that only this user can enter, and that goes when the process is told to stop."""
    with tempfile.TemporaryDirectory(prefix="aspect-sentiment-demo-") as folder:
        os.environ["GRADIO_TEMP_DIR"] = folder
        for name in ("SIGTERM", "SIGHUP"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), signal.default_int_handler)
        yield


def run_demo(model: str, device: str | None = None, port: int | None = None, as_space: bool = False) -> None:
    """Serve until Ctrl+C or SIGTERM: to this computer alone, or where a Space's host says."""
    where: dict[str, Any] = {}
    if not as_space:
        from starlette.middleware import Middleware  # only once Gradio is known to be installed

        guard = [Middleware(LocalOnly)]
        where = {"server_name": "127.0.0.1", "server_port": port, "app_kwargs": {"middleware": guard}}
    with _private_files():
        build_demo(model, device).launch(
            share=False, max_file_size=MAX_UPLOAD, run_history=False, ssr_mode=False, **where
        )
