"""The web app: the page, its routes, and their errors."""

import base64
import hashlib
import mimetypes
import re
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from pathlib import Path

try:
    from fastapi import FastAPI, Request, Response
    from fastapi.exceptions import RequestValidationError
    from fastapi.responses import HTMLResponse, JSONResponse
    from fastapi.staticfiles import StaticFiles
except ImportError as error:
    raise ImportError(
        "The workbench needs the `serve` extra. In a clone of aspect-sentiment, run: pip install '.[serve]'"
    ) from error

from ..local_only import LocalOnly
from .access import NeedsToken
from .desk import FAILED
from .folder import Folder
from .routes import analyses, checks, codebook, results
from .routes.common import TextResponse
from .wording import Conflict

ASSETS = Path(__file__).with_name("assets")


def _page() -> Response:
    """The page may load nothing from elsewhere, and runs no inline script but its import map."""
    html = (ASSETS / "index.html").read_text(encoding="utf-8")
    (import_map,) = re.findall('<script type="importmap">(.*?)</script>', html)
    digest = base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode()
    policy = f"default-src 'self'; script-src 'self' 'sha256-{digest}'; img-src data:; base-uri 'none'"
    return HTMLResponse(html, headers={"Content-Security-Policy": policy})


def build_app(folder: Folder, token: str, ticket: str, hosts: Collection[str] = ()) -> FastAPI:
    """The app answers under `/token/`, to localhost and to `hosts`. It closes the folder when it stops."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        folder.close()

    def refuse(_: Request, error: Exception) -> Response:
        return TextResponse({"error": folder.worded(error)}, 409 if isinstance(error, Conflict) else 400)

    app = FastAPI(
        openapi_url=None,
        lifespan=lifespan,
        default_response_class=TextResponse,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.folder = folder
    app.add_middleware(NeedsToken, token=token, ticket=ticket)
    app.add_middleware(LocalOnly, allowed=hosts)
    app.add_exception_handler(ValueError, refuse)
    app.add_exception_handler(OSError, refuse)
    app.add_exception_handler(
        RequestValidationError, lambda *_: JSONResponse({"error": "The request is malformed."}, 422)
    )
    app.add_exception_handler(500, lambda *_: JSONResponse({"error": FAILED}, 500))
    for routes in (analyses, codebook, checks, results):
        app.include_router(routes.router, prefix=f"/{token}/api")
    app.add_api_route(f"/{token}/", _page)
    mimetypes.add_type("text/javascript", ".js")  # the registry of Windows may say otherwise
    # An editable install is a tree of links.
    app.mount(f"/{token}/assets", StaticFiles(directory=ASSETS, follow_symlink=True))
    return app
