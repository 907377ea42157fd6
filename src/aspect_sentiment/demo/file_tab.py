"""The tab that takes a file of reviews to a report."""

import html
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..analysis.facets import NO_COLUMN, rating_column
from ..analysis.layout import Prediction, saved_columns
from ..analysis.predicting import Analyser
from ..analysis.reporting import ReportOptions, analyse_for_report, asking_most
from ..analysis.reviews import Reviews, column_names
from ..analysis.topic_files import topics_of_yaml
from ..analysis.topic_finding import propose_topics, sample_texts
from ..report.page import write_report
from ..tables.dates import date_column
from ..tables.reading import SUFFIXES, TEXT_NAMES, matching_columns, sheet_names
from ..tables.writing import XLSX_CELL_CHARACTERS, write_rows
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

    def reviews(self) -> Reviews:
        if self.upload is None:
            raise ValueError("Upload a file first.")
        reviews = Reviews.from_file(Path(self.upload), self.texts, self.encoding, sheet=self.sheet or None)
        if next(reviews.rows(), None) is None:
            raise ValueError(f"{self.upload} has a header but no reviews.")
        return reviews


def _problem(error: Exception, upload: str | None) -> str:
    return problem(str(error).replace(upload, Path(upload).name) if upload else error)


def _columns(upload: str | None, sheet: str | None, encoding: str) -> tuple[Any, ...]:
    """A message, and the menus of columns with our guesses."""
    columns, message = [], ""
    try:
        columns = column_names(Path(upload), encoding, sheet=sheet or None) if upload else []
    except (OSError, ValueError) as error:
        message = _problem(error, upload)
    texts = matching_columns(columns, ["text"]) or matching_columns(columns, TEXT_NAMES)
    optional = [("None", NO_COLUMN), *((column, column) for column in columns)]
    guesses = (
        gr.Dropdown(choices=optional, value=guess(columns) or NO_COLUMN) for guess in (date_column, rating_column)
    )
    return message, gr.Dropdown(choices=columns, value=texts[:1]), *guesses


def _opened(upload: str | None) -> tuple[Any, ...]:
    """The menus of a new file, which starts on the first sheet that has texts."""
    sheets, chosen = [], None
    with suppress(OSError, ValueError):  # reading its columns says what is wrong
        sheets = sheet_names(Path(upload)) if upload else []
    for sheet in reversed(sheets):
        with suppress(ValueError):
            has_texts = matching_columns(column_names(Path(str(upload)), sheet=sheet), TEXT_NAMES)
            chosen = sheet if has_texts else chosen
    chosen = chosen or next(iter(sheets), None)
    menus = (
        gr.Dropdown(choices=sheets, value=chosen, visible=len(sheets) > 1),
        gr.Dropdown(value="utf-8", visible=not sheets),
    )
    return *menus, gr.Group(visible=upload is not None), *_columns(upload, chosen, "utf-8")


class FileTab:
    def __init__(self, analyser: Analyser) -> None:
        self.analyser, self.scratch = analyser, tempfile.TemporaryDirectory()
        self.has_topics = analyser.pipe.model.config.topics and analyser.pipe.model.config.tagger

    def _asking(self, reviews: Reviews, typed: str) -> Analyser:
        if saved_columns(reviews):
            return self.analyser
        if not self.has_topics:
            return asking_most(self.analyser.asking(aspects=listed(typed) or None), ())
        # Plain names are welcome too, with commas or a line for each.
        topics = topics_of_yaml(typed, "Topics") if ":" in typed else listed(typed)
        return asking_most(self.analyser.asking(topics=topics or None), reviews.all_texts())

    def propose(self, progress: Any, choices: Choices) -> tuple[str, Any]:
        try:
            texts, done = sample_texts(choices.reviews().all_texts()), []

            def advance(count: int) -> None:
                done.append(count)
                progress(sum(done) / len(texts), "Finding topics")

            return "", propose_topics(self.analyser.pipe.model, texts, advance).as_yaml()
        except (OSError, ValueError) as error:
            return _problem(error, choices.upload), gr.skip()

    def _write(self, progress: Any, choices: Choices) -> list[Path]:
        """The report, and the results unless the upload is results already."""
        reviews, results = choices.reviews(), []
        progress(0, "Reading the file")

        def track(found: Iterable[list[Prediction]], total: int) -> Iterator[list[Prediction]]:
            for predictions in found:
                results.append(predictions)
                if len(results) % 50 == 0:
                    progress(len(results) / total, "Analysing")
                yield predictions

        analyser, stem = self._asking(reviews, choices.topics), Path(str(choices.upload)).stem
        options = ReportOptions((), choices.date, choices.date_format or None, choices.rating)
        page = Path(tempfile.mkdtemp(dir=self.scratch.name), f"{stem}-report.html")
        write_report(stem, analyse_for_report(reviews, analyser, options, track), page)
        if not results:
            return [page]
        survey = reviews.survey()
        table = page.with_name(f"{stem}-results.{'xlsx' if survey.longest[0] <= XLSX_CELL_CHARACTERS else 'csv'}")
        write_rows(table, *analyser.flatten(reviews, survey, zip(reviews.rows(), results, strict=True)))
        return [page, table]

    def analyse(self, progress: Any, choices: Choices) -> tuple[str, Any, str]:
        try:
            files = self._write(progress, choices)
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
        downloads = gr.File(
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
