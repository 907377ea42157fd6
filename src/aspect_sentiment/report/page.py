"""The report as HTML: one file that reads without scripts, and that with them can be filtered and searched."""

import base64
import hashlib
import re
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader

from . import listings
from .figures import Figures
from .headlines import coverage, date_range, headlines, how_sure, method, overview
from .page_data import page_data
from .phrasing import counted
from .quoting import page_json

# Each imports only from those before it.
MODULES = (
    *("data", "statistics", "periods", "counts", "differences", "search", "address", "subjects"),
    *("elements", "quotes", "chart", "topics", "rankings", "findings", "trend", "groups", "changes"),
    *("coverage", "page"),
)
NOTEBOOK_TOPICS = 15


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _script() -> str:
    """The modules as one script, since a lone file can import nothing."""
    joined = "\n".join(_asset(f"{name}.js") for name in MODULES)
    return re.sub(r"^import [^;]*;\n|^export ", "", joined, flags=re.MULTILINE)


def _render(template: str, figures: Figures, **values: Any) -> str:
    environment = Environment(loader=PackageLoader(__package__, "assets"), autoescape=True, trim_blocks=True)
    shared = {"material": figures.material, "overview": overview(figures), "headlines": headlines(figures)}
    html = environment.get_template(template).render(**shared, **values, text_format=listings.TEXT)
    return html.encode(errors="backslashreplace").decode()


def render_page(figures: Figures) -> tuple[str, list[str]]:
    """The page, and notes on what it lacks."""
    material, data, script, notes = figures.material, page_data(figures), _script(), []
    if missing := data["held"].count(0):
        held = f"{len(material.ids) - missing:,} of the {counted(len(material.ids), 'row')}"
        notes.append(f"To stay small, the page holds the texts of {held}. Only quotes and search are limited to those.")
    plain = listings.rankings(figures) | {"topics": listings.topics(figures), "changes": listings.changes(figures)}
    plain |= {"trend": listings.shifts(figures), "periods": listings.periods(figures)}
    plain |= {"questions": listings.topics_by_question(figures)}
    if material.categories:
        plain["groups"] = listings.groups(figures, material.categories[0])
    html = _render(
        "report.html",
        figures,
        dates=date_range(figures),
        plain=plain,
        how_sure=how_sure(material),
        accuracy=listings.accuracy(figures, with_intervals=False),
        coverage=coverage(figures),
        notes=[*method(figures), *material.notes, *notes],
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=page_json(data),
    )
    return html, notes


def render_summary(figures: Figures) -> str:
    """A fragment with no script and no styles that reach beyond it."""
    topics = listings.topics(figures)
    if len(topics.rows) > NOTEBOOK_TOPICS:
        topics.note += f" These are the first {NOTEBOOK_TOPICS} of {len(topics.rows)}."
        del topics.rows[NOTEBOOK_TOPICS:]
    return _render("summary.html", figures, topics=topics)
