"""The `workbench` command."""

import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def workbench(
    path: Annotated[Path, Argument(help="A stored analysis to open, or the folder that holds them.")] = Path(),
    model: Annotated[str | None, Option("--model", "-m", help="For new analyses. A stored one keeps its own.")] = None,
    port: Annotated[int, Option(min=0, max=65535, help="By default a free one.")] = 0,
    allow_host: Annotated[
        list[str] | None, Option(help="The name of a proxy or tunnel of yours, as for a phone. Repeatable.")
    ] = None,
    browser: Annotated[bool, Option(help="Open the address in a browser.")] = True,
) -> None:
    """Analyse, code, check and report in the browser, on this computer only."""
    from aspect_sentiment.workbench.running import Workbench

    bench = Workbench(path, model, port, allow_host or ())
    print(
        f"The workbench is at {bench.address}\nAnyone with this address can read the reviews. Ctrl+C stops it.",
        flush=True,
    )
    if browser:
        threading.Thread(target=webbrowser.open, args=[bench.single_use_address], daemon=True).start()
    with suppress(KeyboardInterrupt):
        bench.run()
