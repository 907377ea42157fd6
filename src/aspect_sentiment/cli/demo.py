"""The `demo` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from .options import DEFAULT_MODEL, Device, Model


def demo(
    model: Model = DEFAULT_MODEL,
    port: Annotated[int | None, Option(min=1, max=65535, help="By default, the first free one from 7860.")] = None,
    space: Annotated[Path | None, Option(help="Write a folder for a Hub Space instead of serving.")] = None,
    device: Device = None,
) -> None:
    """Try a model in the browser, on this computer only."""
    if space:
        from aspect_sentiment.demo.space import write_space

        write_space(model, space)
        print(f"Wrote {space}")
    else:
        from aspect_sentiment.demo.interface import run_demo

        run_demo(model, device, port)
