"""Codebooks as people keep them: workbooks, delimited files, YAML, JSON, or one name on each line."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..processing.topic_requests import Topics, parse_topics, plain_topics
from ..tables.destinations import check_output, whole_file
from ..tables.reading import SUFFIXES
from ..tables.text_files import text_lines
from ..tables.writing import write_rows
from ..tables.yaml_files import MAX_BYTES
from .documents import read_document, topics_yaml
from .listings import Listed, as_codebook, tidy
from .sheets import read_sheet, sheet_rows

READ_SUFFIXES = (".yaml", ".yml", *SUFFIXES)
WRITTEN_SUFFIXES = (".xlsx", ".csv", ".tsv", ".yaml", ".yml", ".json")


def _checked(listed: Iterable[Listed], source: object, more: Sequence[str]) -> Topics:
    try:
        return as_codebook([*listed, *(Listed("`topic`", name, {}) for name in more)])
    except (TypeError, ValueError) as error:
        message = str(error)
        raise ValueError(message if str(source) in message else f"{source}: {message}") from None


def topics_of_text(content: str, source: object, more: Sequence[str] = ()) -> Topics:
    """The topics in YAML, JSON or lines of names, and `more` names."""
    return _checked(read_document(tidy(content), source), source, more)


def read_topics(path: Path | None, names: Sequence[str] = ()) -> Topics | None:
    """The topics of a file and some further names, either of which may be missing."""
    if path is None:
        return parse_topics(names) if names else None
    if not path.is_file():
        raise FileNotFoundError(
            f"`topics`: {path} is not a file. A single name goes in `topic`, or in Python in a list."
        )
    if path.suffix.lower() in SUFFIXES and path.suffix.lower() not in (".json", ".txt"):
        return _checked(read_sheet(path), path, names)
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_BYTES:,} bytes for a file of topics.")
    content = "".join(text_lines(path))
    if path.suffix.lower() == ".txt" and "\t" in content.strip().partition("\n")[0].strip():  # a spreadsheet's text
        return _checked(read_sheet(path, "\t"), path, names)
    return topics_of_text(content, path, names)


def as_topics(topics: Any) -> Topics:
    """What the pipeline takes as `topics`, or the path of a file of them."""
    is_file_name = isinstance(topics, str) and topics.lower().endswith(READ_SUFFIXES)
    return parse_topics(read_topics(Path(topics)) if is_file_name or isinstance(topics, os.PathLike) else topics)


def write_topics(
    topics: Topics,
    path: Path,
    source: Path | None = None,
    overwrite: bool = False,
    notes: Mapping[str, str] | None = None,
) -> None:
    """In the format of the suffix. `source` must not be replaced, and `notes` become comments in YAML."""
    check_output(path, source, suffixes=WRITTEN_SUFFIXES, overwrite=overwrite)
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".csv", ".tsv"):
        write_rows(path, *sheet_rows(topics), overwrite=overwrite)
        return
    as_json = json.dumps(plain_topics(topics), ensure_ascii=False, indent=2) + "\n"
    with whole_file(path, overwrite) as scratch:
        scratch.write_text(as_json if suffix == ".json" else topics_yaml(topics, notes), encoding="utf-8")
