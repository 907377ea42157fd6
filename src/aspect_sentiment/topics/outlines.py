"""Codebooks with one name on each line, where an indented name is under the one above."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .listings import Listed, level_of

_BULLET = re.compile(r"(?:[-*•\u2013◦]|(?P<number>\d+(?:\.\d+)+\.?|\d+[.)]|[a-z][.)]))\s+")
_COMMENT = re.compile(r"(?:^|\s)#(?!\d).*")  # "Room #2" has none
_KEY = re.compile(r":(?:\s|$)")


class _Line(NamedTuple):
    number: int
    depth: tuple[int, bool]  # its indent, and whether it is numbered like 2.1
    name: str
    has_bullet: bool


def _lines(content: str) -> Iterator[_Line]:
    for number, line in enumerate(content.splitlines(), 1):
        text = "" if line.rstrip() in ("---", "...") else line.strip()
        bullet = _BULLET.match(text)
        name = text[bullet.end() :] if bullet else text
        if name := " ".join((name if name[:1] in "\"'" else _COMMENT.sub("", name)).split()):
            indent = len(line.expandtabs()) - len(line.expandtabs().lstrip())
            is_second = bool(bullet and "." in (bullet["number"] or "").rstrip("."))
            yield _Line(number, (indent, is_second), name, bool(bullet))


def is_outline(content: str) -> bool:
    """Whether it has names, and none of the keys, brackets or quotes of YAML."""
    names = [line.name for line in _lines(content)]
    return bool(names) and not any(_KEY.search(name) or name.startswith((*"[{\"'&|>!%", "---")) for name in names)


def read_outline(content: str) -> Iterator[Listed]:
    """Where only some lines have bullets or numbers, the others are their parents."""
    lines = list(_lines(content))
    if len(lines) > 1 and not lines[0].has_bullet and _is_heading(lines[0].name):
        del lines[0]
    is_bulleted_below = not lines[0].has_bullet
    depths = [(*line.depth, is_bulleted_below and line.has_bullet) for line in lines]
    parent, top, second = "", min(depths), None
    for index, (line, depth) in enumerate(zip(lines, depths, strict=True)):
        if depth == top:
            parent, second = line.name, None
            if depths[index + 1 : index + 2] in ([], [top]):
                yield Listed(f"line {line.number}", line.name, {})
            continue
        second = second or depth
        if depth > second:
            raise ValueError(f"line {line.number}: a codebook has two levels, and {line.name!r:.60} is on a third.")
        yield Listed(f"line {line.number}", line.name, {"parent": parent or None})


def _is_heading(name: str) -> bool:
    return level_of(name) is not None and name.lower().removesuffix("s") in ("topic", "code", "theme", "category")
