"""The tab that takes a file of reviews to a report."""

import html
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..analysis.analyser import Analyser
from ..analysis.analysis import analyse
from ..analysis.frames import result_columns, stored_results
from ..analysis.layout import flat_rows
from ..analysis.listener import Advance, Listener
from ..analysis.proposing import topics_in_texts
from ..analysis.saved_contents import holds_predictions, saved_contents
from ..report.contents import ReportOptions
from ..report.writing import write_report
from ..reviews.options import NO_COLUMN, ReadingOptions
from ..reviews.table import ReviewTable, preview, read_reviews
from ..tables.cells import matching_columns
from ..tables.reading import SUFFIXES, TEXT_NAMES, sheet_names
from ..tables.settings import worded
from ..tables.writing import write_rows
from ..topics.files import topics_of_text
from .widgets import ON_THE_MODEL, gr, listed, problem

ENCODINGS = [
    ("UTF-8", "utf-8"), ("Windows or Excel, Western", "cp1252"), ("Windows, Central European", "cp1250"),
    ("Windows, Cyrillic", "cp1251"), ("UTF-16", "utf-16"), ("Japanese", "cp932"), ("Chinese", "gb18030"),
]  # fmt: skip
DATE_FORMATS = [("Automatic", ""), *((form, form) for form in ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y"))]
_FRAME = '<iframe title="Report" sandbox="allow-scripts" style="width:100%;height:85vh;border:0" srcdoc="{}"></iframe>'


class Choices(NamedTuple):
    """What the tab's inputs hold."""

    upload: str | None
    sheet: str | None
    encoding: str
    texts: list[str]
    date: str
    date_format: str
    rating: str
    topics: str

    @property
    def path(self) -> Path:
        if self.upload is None:
            raise ValueError("Upload a file first.")
        return Path(self.upload)

    @property
    def reading(self) -> ReadingOptions:
        return ReadingOptions(
            text_column=self.texts or None,
            rating_column=self.rating,
            date_column=self.date,
            date_format=self.date_format or None,
            encoding=self.encoding,
            sheet=self.sheet or None,
        )

    def table(self) -> ReviewTable:
        table = read_reviews(self.path, self.reading)
        if not len(table):
            raise ValueError(f"{self.upload} has a header but no reviews.")
        return table


class _PageListener(Listener):
    """Shows progress in the page. Warnings are in the report, and nothing about an upload goes to the log."""

    def __init__(self, show: Any) -> None:
        self.show, self.done = show, 0

    def say(self, message: str) -> None:
        pass

    @contextmanager
    def progress(self, task: str, total: int) -> Iterator[Advance]:
        def advance(steps: int) -> None:
            self.done += steps
            self.show(self.done / total, task)

        self.done = 0
        yield advance


def _problem(error: Exception, upload: str | None) -> str:
    return problem(worded(str(error).replace(upload, Path(upload).name) if upload else str(error)))


def _columns(upload: str | None, sheet: str | None, encoding: str) -> tuple[Any, ...]:
    """A message, and the menus of columns with our guesses."""
    columns, texts, date, rating, message = list[str](), list[str](), None, None, ""
    options = ReadingOptions(encoding=encoding, sheet=sheet or None)
    try:
        columns = preview(upload, options)[0] if upload else []
    except (OSError, ValueError) as error:
        message = _problem(error, upload)
    # If no column is known to hold the texts, the user will choose one, and any that does serves for the other guesses.
    for column in [None, *columns] if columns else []:
        with suppress(OSError, ValueError):
            reading = read_reviews(upload, replace(options, text_column=column)).reading
            texts, date, rating = [] if column else list(reading.questions), reading.date_column, reading.rating_column
            break
    optional = [("None", NO_COLUMN), *((column, column) for column in columns)]
    guesses = (gr.Dropdown(choices=optional, value=guess or NO_COLUMN) for guess in (date, rating))
    return message, gr.Dropdown(choices=columns, value=texts), *guesses


def _opened(upload: str | None) -> tuple[Any, ...]:
    """The menus of a new file, which starts on the first sheet that has texts."""
    sheets, chosen = [], None
    with suppress(OSError, ValueError):  # reading its columns says what is wrong
        sheets = sheet_names(Path(upload)) if upload else []
    for sheet in reversed(sheets):
        with suppress(ValueError):
            has_texts = matching_columns(preview(upload, ReadingOptions(sheet=sheet))[0], TEXT_NAMES)
            chosen = sheet if has_texts else chosen
    chosen = chosen or next(iter(sheets), None)
    menus = (
        gr.Dropdown(choices=sheets, value=chosen, visible=len(sheets) > 1),
        gr.Dropdown(value="utf-8", visible=not sheets),
    )
    return *menus, gr.Group(visible=upload is not None), *_columns(upload, chosen, "utf-8")


class FileTab:
    def __init__(self, analyser: Analyser) -> None:
        self.analyser = analyser
        self.has_topics = analyser.pipe.model.config.topics and analyser.pipe.model.config.tagger

    def propose(self, progress: Any, choices: Choices) -> tuple[str, Any]:
        try:
            texts = (text for review in choices.table() for text in review.texts)
            return "", topics_in_texts(texts, self.analyser, _PageListener(progress)).as_yaml()
        except (OSError, ValueError) as error:
            return _problem(error, choices.upload), gr.skip()

    def _asked(self, typed: str) -> dict[str, Any]:
        if not self.has_topics:
            return {"aspects": listed(typed)}
        # Plain names are welcome too, with commas or a line for each.
        return {"topics": topics_of_text(typed, "Topics") if ":" in typed else listed(typed) or None}

    def _write(self, progress: Any, choices: Choices, folder: str) -> list[Path]:
        """The report, and the results unless the upload is results already."""
        progress(0, "Reading the file")
        path, table = choices.path, choices.table()
        page = Path(folder, f"{path.stem}-report.html")
        if holds_predictions(path, choices.reading):
            write_report(saved_contents(path, choices.reading, self.analyser), page, ReportOptions(path.stem))
            return [page]
        settings = self._asked(choices.topics) | vars(choices.reading)
        with analyse(path, model=self.analyser.pipe, listener=_PageListener(progress), **settings) as analysis:
            analysis.report(page, title=path.stem)
            results = [own for _, own in stored_results(analysis.database)]
            fields = result_columns(analysis.database)
        sheet = page.with_name(f"{path.stem}-results.xlsx")
        try:
            table.check_fits_xlsx()
        except ValueError:
            sheet = sheet.with_suffix(".csv")
        write_rows(sheet, *flat_rows(table.types, zip(table, results, strict=True), fields))
        return [page, sheet]

    def analyse(self, progress: Any, choices: Choices) -> tuple[str, Any, str]:
        try:
            with tempfile.TemporaryDirectory() as folder:  # the one copy that stays is Gradio's, which it deletes
                written = self._write(progress, choices, folder)
                files = [Path(self.downloads.move_resource_to_block_cache(path)) for path in written]
        except (OSError, ValueError) as error:
            return _problem(error, choices.upload), gr.File(None, visible=False), ""
        page = _FRAME.format(html.escape(files[0].read_text(encoding="utf-8")))
        return "", gr.File(list(map(str, files)), visible=True), page

    def build(self) -> None:
        upload = gr.File(
            label="Reviews", file_types=sorted({"." + end.rpartition(".")[2] for end in SUFFIXES}), height=110
        )
        menu = partial(gr.Dropdown, interactive=True)
        with gr.Group(visible=False) as settings:
            with gr.Row():
                sheet, encoding = menu(label="Sheet", visible=False), menu(ENCODINGS, value="utf-8", label="Encoding")
                texts, rating = menu(label="Text column", multiselect=True), menu(label="Rating column")
                date = menu(label="Date column")
                date_format = menu(DATE_FORMATS, value="", label="Date format", allow_custom_value=True)
            hint = (
                "Your own names, or ours to edit. If it is empty, they are found." if self.has_topics else "Optional."
            )
            topics = gr.Textbox(
                label="Topics" if self.has_topics else "Aspects", info=hint, max_lines=12, elem_id="topics"
            )
        message = gr.HTML(elem_id="message")
        with gr.Row():
            propose, analyse = (
                gr.Button("Propose topics", visible=self.has_topics),
                gr.Button("Make the report", variant="primary"),
            )
        self.downloads = downloads = gr.File(
            label="Downloads", file_count="multiple", interactive=False, visible=False, elem_id="downloads"
        )
        report = gr.HTML(elem_id="report", min_height=80)

        def handler(method: Any) -> Any:
            def handle(progress: Any = gr.Progress(), *values: Any) -> Any:  # noqa: B008  Gradio looks for this default
                return method(progress, Choices(*values))

            return handle

        inputs, columns = (
            [upload, sheet, encoding, texts, date, date_format, rating, topics],
            [message, texts, date, rating],
        )
        upload.change(_opened, upload, [sheet, encoding, settings, *columns])
        upload.change(lambda: ("", gr.File(None, visible=False), ""), None, [topics, downloads, report])
        gr.on([sheet.input, encoding.input], _columns, [upload, sheet, encoding], columns)
        propose.click(handler(self.propose), inputs, [message, topics], show_progress_on=topics, **ON_THE_MODEL)
        analyse.click(
            handler(self.analyse), inputs, [message, downloads, report], show_progress_on=report, **ON_THE_MODEL
        )
