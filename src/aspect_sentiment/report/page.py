"""The HTML report: one file, whose script draws the figures that it holds."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment

from ..tables.destinations import whole_file
from .quoting import page_json

ASSETS = ("report.html", "report.css", "statistics.js", "figures.js", "elements.js", "sections.js", "page.js")


def write_report(title: str, figures: dict[str, Any], output: Path, overwrite: bool = False) -> None:
    assets = files("aspect_sentiment.report") / "assets"
    page, style, *scripts = ((assets / name).read_text(encoding="utf-8") for name in ASSETS)
    script = "\n".join(scripts)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    payload = page_json(figures)
    template = Environment(autoescape=True).from_string(page)
    shown = {"title": title, "warnings": figures["warnings"]}
    html = template.render(**shown, style=style, script=script, script_hash=digest, data=payload)
    with whole_file(output, overwrite) as scratch:
        scratch.write_bytes(html.encode(errors="backslashreplace"))
