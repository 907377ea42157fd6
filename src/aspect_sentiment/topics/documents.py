"""Codebooks in YAML and JSON, and as lines of names. Nodes keep `no` and `5` as text, and show a name that repeats."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import yaml

from ..processing.topic_requests import Topic, Topics, plain_topics
from ..tables.cells import squashed
from ..tables.yaml_files import compose_yaml
from .listings import Listed, is_number, level_of, role_of
from .outlines import is_outline, read_outline
from .sheets import topics_in_rows

_SHAPE = "map each topic to a list of example phrases, as in `price: [hidden fees, good value]`, or list the names"
_ADVICE = "# Each topic, with what it means. Rename, merge, add or delete as you see fit.\n"
_WRAPPERS = ("topics", "themes", "codes", "categories", "codebook", "codeframe")
_BESIDE_A_WRAPPER = ("name", "title", "version", "description", "date", "author", "project")
_NUMBER_AFTER_A_HASH = re.compile(r"[ \t]+#\d")


def _line(node: yaml.Node) -> str:
    return f"line {node.start_mark.line + 1}"


def _scalar(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise ValueError(f"{_line(node)} holds no plain text. The file must {_SHAPE}.")
    return str(node.value).strip()


def _name(node: yaml.Node) -> str:
    """YAML ends a bare text at ` #`, and joins the lines that are indented below it."""
    name, is_bare, end = _scalar(node), getattr(node, "style", "") is None, node.end_mark
    if is_bare and _NUMBER_AFTER_A_HASH.match(end.buffer or "", end.pointer):
        raise ValueError(f"{_line(node)}: YAML takes all from the # on for a comment. Put the name in quotes.")
    if is_bare and end.line > node.start_mark.line and " - " in name:
        raise ValueError(f"{_line(node)} has a list below it. If it names their parent, end it with a colon.")
    return name


def _plain(node: yaml.Node) -> Any:
    if isinstance(node, yaml.MappingNode):
        return {_scalar(key): _plain(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return list(map(_plain, node.value))
    return None if node.tag.endswith(":null") else _scalar(node)


def _examples(node: yaml.Node) -> list[str]:
    if isinstance(node, yaml.SequenceNode):
        return list(map(_scalar, node.value))
    return [] if node.tag.endswith(":null") else [phrase.strip() for phrase in _scalar(node).split(",")]


def _holds_topics(key: str) -> bool:
    """As `topics`, `sub-themes` and `children` do."""
    return key.lower().endswith(("s", "children")) and level_of(key) is not None


def _is_field(key: str) -> bool:
    return key in Topic._fields or _holds_topics(key) or role_of(key) in ("description", "examples")


def _is_record(node: yaml.Node) -> bool:
    """A topic whose name is under a key, as in `{name: price, definition: ...}`."""
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return any(
        role_of(_scalar(key)) == "name" and not _holds_topics(key.value) and isinstance(value, yaml.ScalarNode)
        for key, value in pairs
    )


def _under(name: str, node: yaml.Node, parent: str | None, description: Any = None) -> Iterator[Listed]:
    if parent is not None:
        raise ValueError(f"{_line(node)}: a codebook has two levels, and what is under {name!r:.60} would be a third.")
    for each in _topics(node, name):
        yield each._replace(fields={**each.fields, "parent_description": description}) if description else each


def _topic(place: str, name: str, node: yaml.Node, parent: str | None) -> Iterator[Listed]:
    """A text or a list under a name holds examples. A mapping holds its fields, or else topics of its own."""
    fields: dict[str, Any] = {"parent": parent}
    if isinstance(node, yaml.SequenceNode) and any(isinstance(each, yaml.MappingNode) for each in node.value):
        yield from _under(name, node, parent)
        return
    if not isinstance(node, yaml.MappingNode):
        yield Listed(place, name, fields | {"examples": _examples(node)})
        return
    pairs = [(_scalar(key), value) for key, value in node.value]
    if pairs and not any(_is_field(key) for key, _ in pairs):
        yield from _under(name, node, parent)
        return
    own_topics = None
    for key, value in pairs:
        if role_of(key) == "examples":
            fields["examples"] = [*fields.get("examples", ()), *_examples(value)]
        elif _holds_topics(key):
            own_topics = own_topics or (value if value.value else None)
        else:
            is_description = key not in Topic._fields and role_of(key) == "description"
            fields["description" if is_description else key] = _plain(value) or None
    if own_topics:
        yield from _under(name, own_topics, parent, fields.get("description"))
    else:
        yield Listed(place, name, fields)


def _records(nodes: list[Any], parent: str | None) -> Iterator[Listed]:
    """They are a table, unless they hold topics of their own."""
    if not any(_holds_topics(_scalar(key)) for node in nodes for key, _ in node.value):
        rows = [(_line(node), _plain(node)) for node in nodes]
        for each in topics_in_rows(list(dict.fromkeys(key for _, row in rows for key in row)), rows):
            yield each._replace(fields={"parent": parent, **each.fields})
        return
    for node in nodes:
        own = [value for key, value in node.value if _holds_topics(key.value) and value.value]
        rest = [(key, value) for key, value in node.value if not _holds_topics(key.value)]
        for each in _records([yaml.MappingNode(node.tag, rest, node.start_mark)], parent):
            yield from _under(each.name, own[0], parent, each.fields.get("description")) if own else [each]


def _topics(node: yaml.Node | None, parent: str | None = None) -> Iterator[Listed]:
    if isinstance(node, yaml.MappingNode):
        numbered = all(
            is_number(_scalar(key)) and isinstance(value, yaml.ScalarNode) and _plain(value)
            for key, value in node.value
        )
        for key, value in node.value:
            if numbered:
                yield Listed(_line(key), _name(value), {"parent": parent})
            else:
                yield from _topic(_line(key), _scalar(key), value, parent)
    elif isinstance(node, yaml.SequenceNode):
        if node.value and all(map(_is_record, node.value)):
            yield from _records(node.value, parent)
            return
        for item in node.value:
            if _is_record(item):
                yield from _records([item], parent)
            elif isinstance(item, yaml.MappingNode):
                yield from _item(item, parent)
            else:
                yield Listed(_line(item), _name(item), {"parent": parent})
    else:
        raise ValueError(f"it must {_SHAPE}.")


def _item(node: yaml.MappingNode, parent: str | None) -> Iterator[Listed]:
    """In a list of names, one with an indented list below it is a parent."""
    for key, value in node.value:
        if parent is None and isinstance(value, yaml.SequenceNode) and not value.flow_style:
            yield from _topics(value, _scalar(key))
        else:
            yield from _topic(_line(key), _scalar(key), value, parent)


def _unwrapped(root: yaml.Node | None) -> yaml.Node | None:
    """What is under a key such as `topics`, which has at most a title, a version or the like beside it."""
    if not isinstance(root, yaml.MappingNode):
        return root
    rest = [
        (key, value)
        for key, value in root.value
        if not (_scalar(key).lower() in _BESIDE_A_WRAPPER and isinstance(value, yaml.ScalarNode))
    ]
    if len(rest) != 1:
        return root
    ((key, value),) = rest
    if squashed(key.value) not in _WRAPPERS or not isinstance(value, yaml.CollectionNode) or not value.value:
        return root
    is_one_topic = isinstance(value, yaml.MappingNode) and _scalar(value.value[0][0]) in Topic._fields
    return root if is_one_topic and "examples" in _plain(value) else _unwrapped(value)


def read_document(content: str, source: object) -> Iterator[Listed]:
    if is_outline(content):
        yield from read_outline(content)
        return
    with suppress(ValueError, RecursionError):  # YAML reads JSON, but not its tabs or its escapes of emoji
        json.loads(content)
        content = re.sub(r"(?:\\u[dD][89a-fA-F]\w\w){2}", lambda pair: json.loads(f'"{pair[0]}"'), content)
        content = content.replace("\t", " ")
    yield from _topics(_unwrapped(compose_yaml(content, source)))


def topics_yaml(topics: Topics, notes: Mapping[str, str] | None = None) -> str:
    """Each topic under its note. One that has only examples takes one line."""
    lines = [_ADVICE] if notes else []
    for name, fields in plain_topics(topics).items():
        is_short = fields.keys() <= {"examples"} and squashed(name) not in _WRAPPERS
        keys = (key for key in ("parent", "parent_description", *Topic._fields) if key in fields or key == "examples")
        ordered: Any = fields.get("examples", []) if is_short else {key: fields.get(key, []) for key in keys}
        lines += [f"\n# {notes[name]}\n"] if notes else []
        lines.append(
            yaml.safe_dump({name: ordered}, allow_unicode=True, default_flow_style=None, width=10_000, sort_keys=False)
        )
    return "".join(lines)
