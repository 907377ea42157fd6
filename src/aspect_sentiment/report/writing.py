"""The ways from a report's contents to a file, a page or a notebook. Each format's library loads only if it is used."""

from collections.abc import Sequence
from pathlib import Path

from ..tables.cells import find_column
from ..tables.destinations import whole_file
from .contents import Contents, ReportOptions
from .figures import Figures
from .material import Material
from .page import render_page, render_summary

REPORT_SUFFIXES = (".html", ".htm", ".xlsx", ".pptx")


def check_options(columns: Sequence[str], options: ReportOptions) -> None:
    """Refuse what can be seen to be wrong before any review is analysed."""
    for name in options.by:
        find_column(columns, name, "by", "the input")
    if len(options.compare) not in (0, 2):
        raise ValueError("`compare` takes two exports or periods: the earlier and the later.")


def figures_of(contents: Contents, options: ReportOptions) -> Figures:
    check_options(list(contents.reviews.columns), options)
    if not contents.reviews.ids:
        raise ValueError("There are no reviews to report on.")
    return Figures(Material(contents, options), options.compare)


def page_html(contents: Contents, options: ReportOptions) -> str:
    """The whole page. Each quote is a `blockquote` whose `data-review` is its review's id."""
    return render_page(figures_of(contents, options))[0]


def summary_html(contents: Contents, options: ReportOptions) -> str:
    """The report's answers and its main topics, for a notebook."""
    return render_summary(figures_of(contents, options)) if contents.reviews.ids else "<p>No reviews yet.</p>"


def write_report(contents: Contents, path: Path, options: ReportOptions, overwrite: bool = False) -> list[str]:
    """Write the report in the format of `path`'s suffix, and return the warnings and notes that the user should see."""
    suffix = path.suffix.lower()
    if suffix not in REPORT_SUFFIXES:
        raise ValueError(f"Cannot write {path}: its name must end in one of {', '.join(REPORT_SUFFIXES)}.")
    figures, notes = figures_of(contents, options), list[str]()
    with whole_file(path, overwrite) as scratch:
        if suffix == ".xlsx":
            from .workbook import write_workbook

            write_workbook(figures, scratch)
        elif suffix == ".pptx":
            from .slides import write_slides

            write_slides(figures, scratch)
        else:
            html, notes = render_page(figures)
            scratch.write_bytes(html.encode())
    return [*figures.material.warnings, *figures.material.notes, *notes]
