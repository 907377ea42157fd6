"""The `serve` command."""

from typing import Annotated

from typer import Option

from .options import DEFAULT_MODEL, Device, Fast


def serve(
    model: Annotated[
        str,
        Option("--model", "-m", envvar="ASPECT_SENTIMENT_SERVED_MODEL", help="A ready model, a folder or a Hub id."),
    ] = DEFAULT_MODEL,
    host: Annotated[str, Option(help="The address to listen on. 0.0.0.0 lets other computers in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    allow_host: Annotated[
        list[str] | None, Option(help="Answer to this name too, as behind a proxy. Repeatable.")
    ] = None,
    max_body: Annotated[int, Option(min=1, help="Bytes in a request. More get status 413.")] = 1_000_000,
    max_queue: Annotated[int, Option(min=1, help="Waiting requests of one kind. More get status 503.")] = 256,
    max_batch: Annotated[int, Option(min=1, help="Requests that run together.")] = 64,
    device: Device = None,
    dtype: Annotated[str | None, Option(help="float32, bfloat16 or float16.")] = None,
    fast: Fast = None,
) -> None:
    """Answer requests over HTTP: POST / with {"inputs": ..., "parameters": ...}. See /docs."""
    from aspect_sentiment.analysis.analyser import Analyser
    from aspect_sentiment.local_only import is_loopback
    from aspect_sentiment.server.app import build_app
    from aspect_sentiment.server.running import run_app

    pipe = Analyser(model, device=device, dtype=dtype, fast=fast).pipe
    hosts = allow_host or (() if is_loopback(host) else None)
    run_app(build_app(pipe, max_body, max_queue, max_batch, hosts), host, port)
