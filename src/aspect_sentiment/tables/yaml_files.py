"""Reading users' YAML. An alias costs a few bytes and repeats any amount, so what aliases add is limited."""

from typing import Any

import yaml

MAX_BYTES = 1_000_000
MAX_REPEATED = 100_000  # characters that aliases add, where each value counts as at least one


def _repeated(root: yaml.Node) -> int:
    """How much aliases add, counted no further than the limit. So one that holds itself ends too."""
    seen, pending, repeated = set(), [root], 0
    while pending and repeated <= MAX_REPEATED:
        node = pending.pop()
        if id(node) in seen:
            repeated += max(len(node.value), 1)
        seen.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
        elif isinstance(node, yaml.MappingNode):
            pending += [part for pair in node.value for part in pair]
    return repeated


def _invalid(name: object, error: Exception) -> ValueError:
    cause = "it is nested too deeply" if isinstance(error, RecursionError) else " ".join(str(error).split())
    return ValueError(f"{name} is not valid YAML: {cause}")


def compose_yaml(content: bytes | str, name: object) -> yaml.Node | None:
    """The nodes of a document, which keep their lines and every value as text. `None` if it is empty."""
    if len(content) > MAX_BYTES:
        raise ValueError(f"{name} is over the limit of {MAX_BYTES:,} bytes for a YAML file.")
    try:
        root: yaml.Node | None = yaml.compose(content, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise _invalid(name, error) from None
    if root is not None and _repeated(root) > MAX_REPEATED:
        raise ValueError(f"The aliases (*name) of {name} repeat more than the limit of {MAX_REPEATED:,} characters.")
    return root


def load_yaml(content: bytes | str, name: object, loader: Any = yaml.SafeLoader) -> Any:
    """The value of a document. With `yaml.BaseLoader`, every scalar stays a string."""
    root = compose_yaml(content, name)
    try:
        return None if root is None else loader("").construct_document(root)
    except (yaml.YAMLError, RecursionError) as error:
        raise _invalid(name, error) from None
