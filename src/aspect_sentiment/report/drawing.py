"""Pictures of explanations, after the papers' figures, as HTML with inline SVG."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import accumulate, pairwise
from typing import Any

Result = Mapping[str, Any]
COLOURS = {"positive": "#1f7a70", "neutral": "#6f7785", "negative": "#c8452f"}
OTHER_COLOUR = "#2f66b0"
CONTEXT_CHARACTERS = 200
WHOLE_TEXT = "The whole text"


class Drawing(str):
    """HTML that a notebook displays."""

    def _repr_html_(self) -> str:
        return str(self)


def _colour(label: str) -> str:
    return COLOURS.get(label, OTHER_COLOUR)


def _shade(weight: float, colour: str = OTHER_COLOUR) -> str:
    return f"background:{colour}{round(150 * min(max(weight, 0), 1)):02x}"


def _marked(text: str, marks: Iterable[tuple[int, int, str]], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` with styled spans. Of two that overlap, the first wins."""
    parts = []
    for first, stop, style in sorted(marks, key=lambda mark: mark[0]):
        if first >= start:
            span = f'<span style="padding:1px 3px;border-radius:3px;{style}">{escape(text[first:stop])}</span>'
            parts += [escape(text[start:first]), span]
            start = stop
    parts.append(escape(text[start:end]))
    return f'<p dir="auto" style="margin:4px 0;line-height:1.8;overflow-wrap:anywhere">{"".join(parts)}</p>'


def _marks(result: Result) -> list[tuple[int, int, str]]:
    """The aspect is filled with its label's colour, and the opinion is underlined in it."""
    colour = _colour(result["label"])
    styles = {"": f"background:{colour};color:white", "opinion_": f"border-bottom:3px solid {colour};border-radius:0"}
    spans = ((result.get(f"{prefix}start"), result.get(f"{prefix}end"), style) for prefix, style in styles.items())
    return [(start, end, style) for start, end, style in spans if start is not None and end is not None]


def _weighted(text: str, result: Result, words: Sequence[Result], colour: str) -> str:
    most = max((word["weight"] for word in words), default=0) or 1
    marks = _marks(result)[:1] if result["aspect"] is not None else []
    marks += [(w["start"], w["end"], _shade(w["weight"] / most, colour)) for w in words] + _marks(result)
    start, end = min((mark[0] for mark in marks), default=0), max((mark[1] for mark in marks), default=0)
    return _marked(text, marks, max(start - CONTEXT_CHARACTERS, 0), end + CONTEXT_CHARACTERS)


def _tree(result: Result) -> str:
    """Words in a row, with an arc from each head to its child. Likelier edges are darker."""
    nodes, colour = result["tree"], _colour(result["label"])
    edges = [0, *accumulate(16 + sum(8 if c < "\u2e80" else 15 for c in node["word"]) for node in nodes)]
    centres = [(left + right) / 2 for left, right in pairwise(edges)]
    reach = max((abs(index - node["head"]) for index, node in enumerate(nodes) if node["head"] is not None), default=1)
    base, shapes = 34 + min(14 * reach, 110), []
    for index, (node, x) in enumerate(zip(nodes, centres, strict=True)):
        inside = node["start"] < result["end"] and result["start"] < node["end"]
        style = f"fill:{colour};font-weight:bold" if inside else "fill:currentColor"
        shapes.append(
            f'<text x="{x}" y="{base + 17}" text-anchor="middle" style="{style}">{escape(node["word"])}</text>'
        )
        if node["head"] is None:
            shapes.append(f'<text x="{x}" y="12" text-anchor="middle" font-size="11" fill="{colour}">root</text>')
            path, opacity = f"M{x},16 V{base}", 1.0
        else:
            source = centres[node["head"]] + (4 if node["head"] < index else -4)
            top = base - 14 - (base - 34) * abs(index - node["head"]) / reach * 1.3
            path = f"M{source},{base} C{source},{top:.0f} {x},{top:.0f} {x},{base}"
            opacity = 0.25 + 0.75 * node["weight"]
        shapes.append(f'<path d="{path} m-3,-6 l3,6 l3,-6" fill="none" stroke="{colour}" opacity="{opacity:.2f}"/>')
    svg = f'<svg width="{edges[-1]}" height="{base + 24}" font-size="14" style="max-width:none">{"".join(shapes)}</svg>'
    return f'<div style="overflow-x:auto">{svg}</div>'


def _correlation_map(results: Sequence[Result]) -> str:
    """A table for each window: how much each aspect, in a row, draws on each other."""
    windows: dict[tuple[str, ...], list[Result]] = {}
    for result in sorted(results, key=lambda result: result["start"]):
        windows.setdefault(tuple(other["aspect"] for other in result["correlations"]), []).append(result)
    tables = []
    for names, members in windows.items():
        rows = ["<th></th>" + "".join(f"<th>{escape(name)}</th>" for name in names)]
        for result in members:
            weights = [other["weight"] for other in result["correlations"]]
            cells = "".join(f'<td style="padding:8px;text-align:center;{_shade(w)}">{w:.2f}</td>' for w in weights)
            rows.append(f"<th>{escape(result['aspect'])}</th>{cells}")
        tables.append(f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>")
    return _caption("Aspect correlations") + "".join(tables) if tables else ""


def _caption(text: str) -> str:
    return f'<div style="margin-top:6px;font-size:12px;opacity:.75">{escape(text)}</div>'


def _explanation(text: str, result: Result) -> str:
    verdict = f'<b style="color:{_colour(result["label"])}">{escape(result["label"])}</b> ({result["score"]:.0%})'
    names = [f"<b>{escape(result['aspect'])}</b>"] if result["aspect"] is not None else []
    names += [f"“{escape(result['opinion'])}”"] if result.get("opinion") else []
    facts = [verdict]
    if result.get("request"):
        facts.append("a request")
    if "topic" in result:
        facts.append(escape(result["topic"] or "fits no topic"))
    parts = [f'<div style="margin-top:14px">{", ".join(names) or WHOLE_TEXT}: {" · ".join(facts)}</div>']
    if "evidence" in result:
        parts += [_caption("Evidence"), _weighted(text, result, result["evidence"], _colour(result["label"]))]
    if result.get("tree"):
        parts += [_caption("Aspect-centric tree"), _tree(result)]
    if "attention" in result:
        parts += [_caption("Word attention"), _weighted(text, result, result["attention"], OTHER_COLOUR)]
    for number, step in enumerate(result.get("rounds", ()), 1):
        guide = "" if step["generated"] is None else f", guided by “{step['generated']}”"
        parts.append(_caption(f"Round {number}: {step['label']} ({step['score']:.0%}){guide}"))
    return "".join(parts)


def draw_explanation(text: str, results: Sequence[Result]) -> Drawing:
    """Draw the pipeline's results for `text`. With `explain=True`, that includes evidence, trees and correlations.

    Example:
        >>> draw_explanation(text, pipe(text, explain=True))  # as the last line of a notebook's cell
    """
    mentions = [each for result in results for each in result.get("mentions", [result]) if each["label"] is not None]
    parts = [_marked(text, [mark for mention in mentions for mark in _marks(mention)])]
    parts += [_explanation(text, mention) for mention in mentions]
    parts.append(_correlation_map(list({m["start"]: m for m in mentions if "correlations" in m}.values())))
    parts += [_caption(f"{result['aspect']}: not mentioned") for result in results if result["label"] is None]
    return Drawing(f'<div style="font-family:system-ui,sans-serif">{"".join(parts)}</div>')
