"""Starting the workbench on the loopback address."""

import secrets
import socket
from collections.abc import Collection
from pathlib import Path
from urllib.parse import quote

from ..analysis.analysis import Analysis
from .app import build_app
from .folder import Folder

LOOPBACK = "127.0.0.1"
SHUTDOWN_SECONDS = 3


class Workbench:
    """It listens from the start, so `address` can be opened at once. `path` is a stored analysis, or a folder."""

    def __init__(self, path: Path, model: str | None = None, port: int = 0, hosts: Collection[str] = ()) -> None:
        import uvicorn  # after `app`, which says what to install

        opened = None if path.is_dir() else path.name
        if opened and not path.exists():
            raise FileNotFoundError(f"{path} does not exist. To start an analysis, name a folder or nothing.")
        if opened:
            Analysis.open(path).close()  # what is wrong with it is said in the terminal
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise OSError(f"`port` {port} cannot be used: {error.strerror}.") from None
        # asyncio sets this only on sockets of its own. Without it, each answer waits 40 ms for an acknowledgement.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token, ticket = self._socket.getsockname()[1], secrets.token_hex(16), secrets.token_hex(16)
        self.folder = Folder(path.parent if opened else path, model, opened)
        screen = f"#/{quote(opened)}/codebook" if opened else ""
        self.address, self.single_use_address = (f"http://{LOOPBACK}:{port}/{key}/{screen}" for key in (token, ticket))
        app = build_app(self.folder, token, ticket, hosts)
        config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=SHUTDOWN_SECONDS)
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until Ctrl+C, SIGTERM or `stop`."""
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
