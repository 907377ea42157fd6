"""The routes, and the uvicorn server that runs them."""

import asyncio
import json
from importlib.metadata import version
from typing import Any

from ..pipelines.calls import Call
from .admission import Admitted, Kind, Refusal, admit, check_limit
from .lanes import Lane
from .openapi import describe_operation

try:
    import uvicorn
    from fastapi import FastAPI, Request, Response
    from starlette.requests import ClientDisconnect
except ImportError as error:
    raise ImportError(
        "The server needs the `serve` extra. In a clone of aspect-sentiment, run: pip install '.[serve]'"
    ) from error

BODY_SECONDS = 30
SMALL_BODY_BYTES = 2000  # checking one of these is quicker than handing it to a thread


async def _read(request: Request, limit: int) -> bytes:
    """FastAPI's own limit would answer in plain text that does not name it, and would wait for ever."""
    check_limit(int(request.headers.get("content-length", 0)), limit, "bytes")
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                check_limit(len(body), limit, "bytes")
    except (TimeoutError, ClientDisconnect):
        raise Refusal(408, f"The whole body did not arrive within {BODY_SECONDS} seconds.") from None
    return bytes(body)


def _error(status: int, cause: str) -> Response:
    headers = {"Retry-After": "1"} if status == 503 else None
    return Response(json.dumps({"error": cause}), status, headers, "application/json")


def build_app(pipe: Any, max_body: int, max_queue: int, max_batch: int) -> FastAPI:
    """Each kind of request has a queue and a thread of its own, so a slow kind cannot hold up another."""

    def answer(calls: list[Call]) -> list[str]:
        return [json.dumps(results, allow_nan=False, separators=(",", ":")) for results in pipe._answer(calls)]

    checking: Lane[bytes, Admitted] = Lane(lambda bodies: [admit(pipe, body) for body in bodies], max_queue)
    lanes: dict[Kind, Lane[Call, str]] = {
        "short": Lane(answer, max_queue, max_batch),
        "long": Lane(answer, max_queue),
        "explain": Lane(answer, max_queue),
    }
    app = FastAPI(
        title="aspect-sentiment",
        version=version("aspect-sentiment"),
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.add_exception_handler(500, lambda *_: _error(500, "The server failed on this request. Its log has the cause."))
    app.state.lanes = lanes

    @app.post("/", openapi_extra=describe_operation(pipe.model.config))
    async def analyse(request: Request) -> Response:
        """Say what each text thinks of each of its aspects."""
        try:
            body = await _read(request, max_body)
            call, kind = admit(pipe, body) if len(body) <= SMALL_BODY_BYTES else await checking.submit(body)
            return Response(await lanes[kind].submit(call), media_type="application/json")
        except Refusal as refusal:
            return _error(refusal.status, str(refusal))
        except asyncio.QueueFull:
            return _error(503, f"The queue is at its limit of {max_queue:,} requests like this one. Try again.")

    @app.get("/health")
    async def health() -> dict[str, str]:
        """The port opens only once the model is loaded. This answers however busy the model is."""
        return {"status": "ok"}

    return app


def run_app(app: FastAPI, host: str, port: int) -> None:
    """Serve until SIGTERM or Ctrl+C, and then until every request that was accepted has its answer."""
    uvicorn.run(app, host=host, port=port, workers=1, access_log=False)
