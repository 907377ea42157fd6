"""What all routes share."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.responses import JSONResponse

from ..desk import Desk
from ..folder import Folder


class TextResponse(JSONResponse):
    """JSON in ASCII, which can hold any cell of a user's file: half an emoji, too."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":"), allow_nan=False).encode()


def _folder(request: Request) -> Folder:
    return request.app.state.folder


TheFolder = Annotated[Folder, Depends(_folder)]


def _desk(folder: TheFolder, analysis: str) -> Desk:
    return folder.desk(analysis)


TheDesk = Annotated[Desk, Depends(_desk)]


def download(desk: Desk, suffix: str, write: Callable[[Path], Any]) -> Response:
    """The content of the file that `write` makes. The page names it."""
    with tempfile.TemporaryDirectory() as scratch:
        write(path := Path(scratch, desk.path.stem + suffix))
        return Response(path.read_bytes(), media_type="application/octet-stream")
