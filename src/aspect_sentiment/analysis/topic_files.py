"""The YAML file of topics, which `aspect-sentiment topics` writes and the user edits."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from ..processing.topic_requests import Topics, parse_topics
from ..tables.text_files import text_lines

MAX_BYTES = 1_000_000
_SHAPE = "map each topic to a list of example phrases, as in `price: [hidden fees, good value]`, or list the names"


def _entries(content: str) -> list[tuple[str, list[str]]]:
    """Each name with its examples. Reading the nodes keeps `no` and `5` as text, and shows a name that repeats."""

    def scalar(node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode):
            raise ValueError(f"line {node.start_mark.line + 1} holds no plain text. The file must {_SHAPE}.")
        return str(node.value).strip()

    def examples(node: yaml.Node) -> list[str]:
        if isinstance(node, yaml.SequenceNode):
            return list(map(scalar, node.value))
        return [] if node.tag.endswith(":null") else [phrase.strip() for phrase in scalar(node).split(",")]

    root = yaml.compose(content, yaml.SafeLoader)
    if isinstance(root, yaml.MappingNode):
        return [(scalar(name), examples(phrases)) for name, phrases in root.value]
    if isinstance(root, yaml.SequenceNode):
        return [(scalar(name), []) for name in root.value]
    raise ValueError(f"it must {_SHAPE}.")


def topics_of_yaml(content: str, source: object, more: Sequence[str] = ()) -> Topics:
    """Check the topics of a file's `content`, and `more` names."""
    try:
        entries = _entries(content) + [(name, []) for name in more]
        parse_topics([name for name, _ in entries])
        return parse_topics(dict(entries))
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"{source} is not valid YAML: {' '.join(str(error).split())}") from None
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def read_topics(path: Path | None, names: Sequence[str] = ()) -> Topics | None:
    """The topics of `--topics` and `--topic` together."""
    if path is None:
        return parse_topics(names) if names else None
    if not path.is_file():
        raise FileNotFoundError(f"--topics takes a file, and {path} is not one. Give a single name as --topic.")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_BYTES:,} bytes for a file of topics.")
    return topics_of_yaml("".join(text_lines(path)), path, names)


def topics_yaml(topics: Mapping[str, Sequence[str]], notes: Mapping[str, str] | None = None) -> str:
    """A line for each topic, under its note."""
    lines = []
    for name, phrases in topics.items():
        lines += [f"\n# {notes[name]}\n"] if notes else []
        lines.append(yaml.safe_dump({name: list(phrases)}, allow_unicode=True, default_flow_style=None, width=10_000))
    return "".join(lines)
