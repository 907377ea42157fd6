"""The Gradio demo."""

import html
import tempfile
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from ..analysis.figures import ReportOptions, report_figures
from ..analysis.layout import read_saved
from ..analysis.predicting import Analyser, predict_to_file
from ..analysis.reviews import Reviews
from ..report.drawing import draw_explanation
from ..report.page import write_report

try:
    import gradio as gr
except ImportError as error:
    raise ImportError(
        "The demo needs the `demo` extra. In a clone of aspect-sentiment, run: pip install '.[demo]'"
    ) from error

EXAMPLE = "The pasta was great but the service was slow."
MAX_EXPLAINED_CHARACTERS = 2000
PREVIEWED_REVIEWS = 10
FILE_TYPES = [".csv", ".tsv", ".xlsx", ".jsonl", ".parquet", ".txt"]


def _problem(error: Exception) -> str:
    return f'<p role="alert" style="color:#c8452f">{html.escape(str(error))}</p>'


def build_demo(model: str, device: str | None = None) -> Any:
    """The app, not yet launched. It sends no telemetry."""
    analyser = Analyser(model, device=device)
    finds_aspects = analyser.pipe.model.config.tagger
    scratch = tempfile.TemporaryDirectory()  # lives as long as the handlers below

    def asking_for(terms: str, **arguments: Any) -> Analyser:
        aspects = [term.strip() for term in terms.split(",") if term.strip()]
        if not aspects and not finds_aspects:
            raise ValueError("This model cannot find aspects by itself. Name them under Aspects.")
        asking = replace(analyser, arguments={"aspects": aspects or None, **arguments})
        asking.pipe = analyser.pipe
        return asking

    def analyse_text(text: str, terms: str) -> str:
        try:
            results = next(asking_for(terms, explain=len(text) <= MAX_EXPLAINED_CHARACTERS)([text]))
        except ValueError as error:
            return _problem(error)
        return str(draw_explanation(text, results)) + ("" if results else "<p>No aspect was found.</p>")

    def analyse_file(upload: str | None, column: str, terms: str) -> tuple[str, list[str] | None]:
        try:
            if upload is None:
                raise ValueError("Upload a file first.")
            reviews = Reviews.from_file(Path(upload), column.strip() or None)
            folder = Path(tempfile.mkdtemp(dir=scratch.name))
            table, page = folder / "results.csv", folder / "report.html"
            predict_to_file(reviews, asking_for(terms), table)
            saved = Reviews.from_file(table, reviews.text_column)
            write_report(Path(upload).stem, report_figures(saved, analyser, ReportOptions()), page)
            first = islice(read_saved(saved), PREVIEWED_REVIEWS)
            preview = "<hr>".join(draw_explanation(saved.text(row), found) for row, found in first)
            return preview, [str(table), str(page)]
        except (OSError, ValueError) as error:
            message = str(error).replace(str(upload), Path(upload or "").name).replace("--text-column", "Text column")
            return _problem(ValueError(message)), None

    with gr.Blocks(title="aspect-sentiment", analytics_enabled=False, delete_cache=(3600, 86400)) as demo:
        gr.Markdown("# aspect-sentiment\nWhat does a review say about each thing that it mentions, and why?")
        hint = "Separated by commas." + " Leave it empty, and the model finds them." * finds_aspects
        terms = gr.Textbox("" if finds_aspects else "pasta, service", label="Aspects", info=hint)
        with gr.Tab("Text"):
            text = gr.Textbox(
                EXAMPLE, label="Review", lines=2, info=f"Explained up to {MAX_EXPLAINED_CHARACTERS:,} characters."
            )
            button = gr.Button("Analyse", variant="primary")
            drawing = gr.HTML(elem_id="drawing")
            button.click(analyse_text, [text, terms], drawing, concurrency_id="model")
        with gr.Tab("File"):
            upload = gr.File(label="Reviews", file_types=FILE_TYPES, height=130)
            column = gr.Textbox(label="Text column", info="Needed only if it is not named like 'text' or 'review'.")
            button = gr.Button("Analyse file", variant="primary")
            downloads = gr.File(
                label="Results and report", file_count="multiple", interactive=False, elem_id="downloads"
            )
            preview = gr.HTML(elem_id="preview")
            button.click(analyse_file, [upload, column, terms], [preview, downloads], concurrency_id="model")
    return demo
