"""Getting a public corpus's file: from a local copy, the cache, or its pinned address."""

import hashlib
import json
import os
import tempfile
from http.client import HTTPException
from importlib.resources import files
from pathlib import Path
from urllib.request import urlopen

from huggingface_hub import cached_assets_path, is_offline_mode

DATA_DIR_VARIABLE = "ASPECT_SENTIMENT_DATA"
SOURCES: dict[str, dict[str, str]] = json.loads(files("aspect_sentiment.corpora").joinpath("sources.json").read_bytes())
WRITTEN = Path(__file__).with_name("feedback")
IN_THE_PACKAGE = (f"{WRITTEN.name}/", "codes/")
TEXTS = "texts"  # the folder of the real feedback that our codes point into, which has no address
MAX_BYTES = 32 * 2**20


def _is_intact(content: bytes, name: str) -> bool:
    return hashlib.sha256(content).hexdigest() == SOURCES[name]["sha256"]


def corpus_file(name: str, data_dir: str | os.PathLike[str] | None = None) -> Path:
    """The path of the file that `sources.json` lists as `name`. With a local copy named, nothing is downloaded."""
    if name.startswith(IN_THE_PACKAGE):
        return WRITTEN.parent / name
    if local := data_dir or os.environ.get(DATA_DIR_VARIABLE):
        path = Path(local, name)
        if not path.is_file():
            raise FileNotFoundError(f"{path} does not exist. Without a data folder, the corpus is downloaded.")
        return path
    if name.startswith(f"{TEXTS}/"):
        raise FileNotFoundError(
            f"{name} cannot be downloaded. Point --data_dir or {DATA_DIR_VARIABLE} at a folder with it."
        )
    path = cached_assets_path("aspect-sentiment", "corpora") / name
    if path.is_file() and _is_intact(path.read_bytes(), name):
        return path
    url = SOURCES[name]["url"]
    try:
        if is_offline_mode():
            raise ConnectionError("HF_HUB_OFFLINE is set")
        with urlopen(url, timeout=60) as response:
            content = response.read(MAX_BYTES)
    except (OSError, HTTPException) as error:
        raise OSError(
            f"Could not download {url} ({error}). Point --data_dir or {DATA_DIR_VARIABLE} at a folder with {name}."
        ) from error
    if not _is_intact(content, name):
        raise OSError(f"The download from {url} does not have the expected sha256, and was discarded.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:  # a temporary file would be its owner's alone
        Path(scratch, path.name).write_bytes(content)
        os.replace(Path(scratch, path.name), path)
    return path
