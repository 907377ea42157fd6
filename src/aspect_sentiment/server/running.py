"""The uvicorn server around the app: it closes idle connections, and stops soon after SIGTERM."""

import asyncio
from contextlib import suppress
from typing import Any

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

HEADER_SECONDS = 10
SHUTDOWN_SECONDS = 8  # Docker kills a container ten seconds after SIGTERM


class Connection(H11Protocol):
    """uvicorn closes a connection that is silent after an answer, but waits for ever for the rest of any headers."""

    _header_deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._expect_request()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._expect_request()

    def _expect_request(self) -> None:
        if self._header_deadline:
            self._header_deadline.cancel()
        self._header_deadline = self.loop.call_later(HEADER_SECONDS, self._close_if_idle)

    def _close_if_idle(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()


def server_config(app: Any, host: str, port: int) -> uvicorn.Config:
    return uvicorn.Config(
        app, host, port, http=Connection, access_log=False, timeout_graceful_shutdown=SHUTDOWN_SECONDS
    )


def run_app(app: Any, host: str, port: int) -> None:
    """Serve until SIGTERM or Ctrl+C, and then until the accepted requests have their answers or their time is up."""
    with suppress(KeyboardInterrupt):
        uvicorn.Server(server_config(app, host, port)).run()
