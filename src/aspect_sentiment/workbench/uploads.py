"""Files that the browser has sent. Each has a folder of its own, so that it is never taken for another."""

import re
import shutil
import uuid
from collections.abc import AsyncIterable, Collection
from pathlib import Path

MAX_UPLOAD_BYTES = 1_000_000_000
MAX_NAME_BYTES = 200
UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')  # on any system


def _check_size(name: str, size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        raise ValueError(f"{name} is over the limit of {MAX_UPLOAD_BYTES // 10**6:,} MB. Add it in parts.")


class Uploads:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(exist_ok=True)

    async def receive(self, name: str, suffixes: Collection[str], size: int, content: AsyncIterable[bytes]) -> str:
        """Store a file whole or not at all, and return its id."""
        name = UNSAFE_IN_NAMES.sub("_", name)
        if Path(name).suffix.lower() not in suffixes:
            raise ValueError(f"{name} is not a kind of file that fits here. Choose one of {', '.join(suffixes)}.")
        if len(name.encode()) > MAX_NAME_BYTES:
            raise ValueError("The file's name is too long. Give it a shorter one.")
        _check_size(name, size)
        upload = uuid.uuid4().hex
        (self.folder / upload).mkdir()
        try:
            with (self.folder / upload / name).open("wb") as file:
                async for chunk in content:
                    _check_size(name, file.tell() + len(chunk))
                    file.write(chunk)
        except BaseException:
            self.discard(upload)
            raise
        return upload

    def path(self, upload: str) -> Path:
        files = list((self.folder / upload).glob("*")) if re.fullmatch("[0-9a-f]{32}", upload) else []
        if not files:
            raise ValueError("This file has been added already, or is no longer here. Choose it again.")
        return files[0]

    def discard(self, upload: str) -> None:
        shutil.rmtree(self.folder / upload, ignore_errors=True)

    def discard_all_but(self, kept: Collection[str]) -> None:
        for folder in self.folder.iterdir():
            if folder.name not in kept:
                self.discard(folder.name)
