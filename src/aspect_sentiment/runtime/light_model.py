"""An int8 export with heads, loaded without torch and transformers, which take seconds to import."""

import hashlib
import json
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from tokenizers import Tokenizer

from .. import configuration, modeling
from ..processing.row_builder import RowBuilder
from .graph_network import EncoderGraph, GraphNetwork, file_names


def code_version() -> str:
    """A hash of the code that makes an export, so that no cached export outlives it."""
    folders = [Path(str(file)).parent for file in (__file__, configuration.__file__, modeling.__file__)]
    sources = (path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest()


class StoredConfig(SimpleNamespace):
    """The fields of an export's `config.json`, and those properties of `AcltConfig` that inference reads."""

    def __init__(self, folder: Path) -> None:
        self._text = (folder / "config.json").read_text(encoding="utf-8")
        super().__init__(**json.loads(self._text))
        self.encoder_config: Any = SimpleNamespace(**self.encoder_config)
        self.labels = [self.id2label[str(index)] for index in range(len(self.id2label))]

    judges_aspects_apart = True

    @property
    def one_aspect_per_row(self) -> bool:
        return bool(self.encoding == "pair")

    def to_json_string(self) -> str:
        return self._text


def _tokenizer(folder: Path, input_names: list[str]) -> SimpleNamespace:
    """What `RowBuilder` reads of one of transformers' tokenizers."""
    backend = Tokenizer.from_file(str(folder / "tokenizer.json"))
    special = json.loads((folder / "tokenizer_config.json").read_bytes())
    ids = {f"{name}_id": backend.token_to_id(special.get(name) or "") for name in ("unk_token", "pad_token")}
    return SimpleNamespace(backend_tokenizer=backend, is_fast=True, model_input_names=input_names, **ids)


class LightModel:
    """The `SentimentModel` of `pipelines.model_protocol`."""

    def __init__(self, folder: Path) -> None:
        self.name_or_path, self.config = str(folder), StoredConfig(folder)
        files = {name: str(folder / name) for name in file_names(self.config.encoder_config)}
        encoder = EncoderGraph(files, self.config.encoder_config, folder)
        self._network = GraphNetwork(encoder, files, folder)
        self.processor = RowBuilder(_tokenizer(folder, encoder.graph.inputs), self.config)

    def network(self) -> GraphNetwork:
        return self._network
