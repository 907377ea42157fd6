"""Keeping web pages away from a server on this computer.

Any page can send requests to a loopback address, and by DNS rebinding it can read the answers too. The first gives
itself away by its `Origin`, and the second by its `Host`.
"""

import ipaddress
import json
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import urlsplit


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class LocalOnly:
    """ASGI middleware: `app.add_middleware(LocalOnly)`. `allowed` names further hosts, such as that of a proxy."""

    def __init__(self, app: Any, allowed: Collection[str] = ()) -> None:
        self.app, self.allowed = app, {host.lower() for host in allowed}

    def _objection(self, headers: Mapping[bytes, bytes]) -> str | None:
        host, origin = headers.get(b"host", b"").decode("latin-1"), headers.get(b"origin", b"").decode("latin-1")
        try:
            name, page = urlsplit(f"//{host}").hostname or "", urlsplit(origin)
        except ValueError:
            return "The Host or Origin header is malformed."
        if not is_loopback(name) and name not in self.allowed:
            return "This server answers only to localhost and to the hosts that it was told to allow."
        if origin and page.netloc.lower() != host.lower() and page.hostname not in self.allowed:
            return "This server does not answer pages of another origin."
        return None

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        objection = None if scope["type"] == "lifespan" else self._objection(dict(scope["headers"]))
        if objection is None:
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await send(
                {"type": "http.response.start", "status": 403, "headers": [(b"content-type", b"application/json")]}
            )
            await send({"type": "http.response.body", "body": json.dumps({"error": objection}).encode()})
