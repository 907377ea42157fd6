"""The HTML report: one file, whose script draws the figures that it holds."""

import base64
import hashlib
import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment

from ..tables.writing import whole_file


def write_report(title: str, figures: dict[str, Any], output: Path) -> None:
    assets = files("aspect_sentiment.report") / "assets"
    page, style, script = ((assets / f"report.{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    payload = json.dumps(figures, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    template = Environment(autoescape=True).from_string(page)
    html = template.render(title=title, style=style, script=script, script_hash=digest, data=payload)
    with whole_file(output) as scratch:
        scratch.write_bytes(html.encode(errors="backslashreplace"))
