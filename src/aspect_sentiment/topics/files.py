"""The YAML file of topics, which `aspect-sentiment topics` writes and the user edits."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from ..processing.topic_requests import Topics, parse_topics
from ..tables.reading import SUFFIXES
from ..tables.text_files import text_lines
from ..tables.yaml_files import MAX_BYTES, compose_yaml

_SHAPE = "map each topic to a list of example phrases, as in `price: [hidden fees, good value]`, or list the names"


def _scalar(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise ValueError(f"line {node.start_mark.line + 1} holds no plain text. The file must {_SHAPE}.")
    return str(node.value).strip()


def _examples(node: yaml.Node) -> list[str]:
    if isinstance(node, yaml.SequenceNode):
        return list(map(_scalar, node.value))
    return [] if node.tag.endswith(":null") else [phrase.strip() for phrase in _scalar(node).split(",")]


def _entries(root: yaml.Node | None) -> list[tuple[str, list[str]]]:
    """Each name with its examples. Reading the nodes keeps `no` and `5` as text, and shows a name that repeats."""
    if isinstance(root, yaml.MappingNode):
        return [(_scalar(name), _examples(phrases)) for name, phrases in root.value]
    if isinstance(root, yaml.SequenceNode):
        return [(_scalar(name), []) for name in root.value]
    raise ValueError(f"it must {_SHAPE}.")


def topics_of_yaml(content: str, source: object, more: Sequence[str] = ()) -> Topics:
    """Check the topics of a file's `content`, and `more` names."""
    root = compose_yaml(content, source)
    try:
        entries = _entries(root) + [(name, []) for name in more]
        parse_topics([name for name, _ in entries])
        return parse_topics(dict(entries))
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def read_topics(path: Path | None, names: Sequence[str] = ()) -> Topics | None:
    """The topics of a file and some further names, either of which may be missing."""
    if path is None:
        return parse_topics(names) if names else None
    if not path.is_file():
        raise FileNotFoundError(
            f"`topics`: {path} is not a file. A single name goes in `topic`, or in Python in a list."
        )
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_BYTES:,} bytes for a file of topics.")
    return topics_of_yaml("".join(text_lines(path)), path, names)


def as_topics(topics: Any) -> Topics:
    """What the pipeline takes as `topics`, or the path of a file of them."""
    is_file_name = isinstance(topics, str) and topics.lower().endswith((".yaml", ".yml", *SUFFIXES))
    return parse_topics(read_topics(Path(topics)) if is_file_name or isinstance(topics, os.PathLike) else topics)


def topics_yaml(topics: Mapping[str, Sequence[str]], notes: Mapping[str, str] | None = None) -> str:
    """A line for each topic, under its note."""
    lines = []
    for name, phrases in topics.items():
        lines += [f"\n# {notes[name]}\n"] if notes else []
        lines.append(yaml.safe_dump({name: list(phrases)}, allow_unicode=True, default_flow_style=None, width=10_000))
    return "".join(lines)
