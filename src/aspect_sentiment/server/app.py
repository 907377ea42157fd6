"""The routes."""

import asyncio
import json
import re
from collections.abc import Callable, Collection, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from typing import Any

from ..local_only import LocalOnly
from ..pipelines.batching import before_batch
from ..pipelines.hub_tasks import PARAMETERS as HUB_TASKS
from .admission import Admitted, Kind, Refusal, admit, check_limit
from .lanes import Lane, stop_if_abandoned

try:
    import uvicorn  # noqa: F401
    from fastapi import FastAPI, Request, Response
    from starlette.requests import ClientDisconnect

    from .docs_page import docs_page
    from .openapi import describe_body, responses
except ImportError as error:
    raise ImportError(
        "The server needs the `serve` extra. In a clone of aspect-sentiment, run: pip install '.[serve]'"
    ) from error

HUB_CLIENT = re.compile(r"\bhf_hub/|@huggingface/inference")  # in a user agent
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


async def _while_connected(request: Request, work: Coroutine[Any, Any, str]) -> str:
    """The work's result. It is cancelled if the client leaves, which is the only message that follows a body."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait((working, leaving), return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise Refusal(408, "The client left before the answer.")
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()


def _lanes(pipe: Any, max_queue: int, max_batch: int) -> dict[Kind, Lane[Admitted, str]]:
    """Each kind of request has a queue and a thread of its own, so a slow kind cannot hold up another."""

    def answer(batch: list[Admitted]) -> list[str]:
        before_batch.set(stop_if_abandoned)
        answers = zip(batch, pipe._answer([each.call for each in batch]), strict=True)
        return [json.dumps(each.asked.answer(own), allow_nan=False, separators=(",", ":")) for each, own in answers]

    on_mps = pipe.model.network().device_type == "mps"
    shared = ThreadPoolExecutor(1) if on_mps else None  # two threads on MPS can end the process
    return {
        "short": Lane(answer, max_queue, max_batch, shared),
        "long": Lane(answer, max_queue, 1, shared),
        "explain": Lane(answer, max_queue, 1, shared),
    }


def build_app(pipe: Any, max_body: int, max_queue: int, max_batch: int, hosts: Collection[str] | None = ()) -> FastAPI:
    """The app answers to localhost and to `hosts`, or with `None` to any."""
    checking: Lane[Callable[[], Admitted], Admitted] = Lane(lambda checks: [check() for check in checks], max_queue)
    lanes = _lanes(pipe, max_queue, max_batch)
    app = FastAPI(
        title="aspect-sentiment",
        version=version("aspect-sentiment"),
        docs_url=None,
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.add_exception_handler(500, lambda *_: _error(500, "The server failed on this request. Its log has the cause."))
    app.state.lanes = lanes
    if hosts is not None:
        app.add_middleware(LocalOnly, allowed=hosts)

    async def work(body: bytes, task: str | None, may_be_client: bool) -> str:
        check = partial(admit, pipe, body, task, may_be_client)
        admitted = check() if len(body) <= SMALL_BODY_BYTES else await checking.submit(check)
        return await lanes[admitted.kind].submit(admitted)

    async def respond(request: Request, task: str | None = None) -> Response:
        try:
            body = await _read(request, max_body)
            is_client = HUB_CLIENT.search(request.headers.get("user-agent", "")) is not None
            return Response(await _while_connected(request, work(body, task, is_client)), media_type="application/json")
        except Refusal as refusal:
            return _error(refusal.status, str(refusal))
        except asyncio.QueueFull:
            return _error(503, f"The queue is at its limit of {max_queue:,} requests like this one. Try again.")

    @app.post("/", responses=responses(pipe.model.config))
    async def analyse(request: Request) -> Response:
        """Say what each text thinks of each of its aspects."""
        return await respond(request)

    for task in HUB_TASKS:
        app.add_route(f"/{task}", partial(respond, task=task), ["POST"])

    @app.get("/health")
    async def health() -> dict[str, str]:
        """The port opens only once the model is loaded. This answers however busy the model is."""
        return {"status": "ok"}

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return Response(docs_page(app.openapi()), media_type="text/html")

    describe_body(app.openapi())
    return app
