"""Only someone who has the printed address gets in.

The token is the first part of the path. A cookie would be sent to every other server on this computer too.
"""

import secrets
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.responses import JSONResponse, RedirectResponse

NO_TOKEN = "Open the address that the workbench printed when it started. It is a new one each time."
HEADERS = {
    "Cache-Control": "no-store",  # no review stays on the browser's disk
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "SAMEORIGIN",
}


class NeedsToken:
    """ASGI middleware. The `ticket` leads to the token once: it starts a browser, whose arguments other users see."""

    def __init__(self, app: Any, token: str, ticket: str) -> None:
        self.app, self.token, self.ticket = app, token, ticket

    def _answerer(self, path: str) -> Any:
        given = path.removeprefix("/").partition("/")[0].encode()
        if secrets.compare_digest(given, self.token.encode()):
            return self.app
        if self.ticket and secrets.compare_digest(given, self.ticket.encode()):
            self.ticket = ""
            return RedirectResponse(f"/{self.token}/")
        return JSONResponse({"error": NO_TOKEN}, 403)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        async def send_with_headers(message: Any) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self.app if scope["type"] == "lifespan" else self._answerer(scope["path"])
        await app(scope, receive, send_with_headers)
