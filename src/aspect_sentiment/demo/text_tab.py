"""The form that analyses one review."""

import html
import re
from dataclasses import dataclass
from typing import Any

from ..analysis.analyser import Analyser
from ..pipelines.explanations import explain_request
from ..pipelines.result_fields import Result
from ..processing.words import Pair, is_boundary
from ..report.drawing import WHOLE_TEXT, draw_explanation
from .widgets import ON_THE_MODEL, gr, listed, problem

EXAMPLE = "The pasta was great but the service was slow."
MAX_CHARACTERS = 20_000
LEGEND = (
    "<p><small>A filled word is an <b>aspect</b>, the thing that is judged.{opinions} Green is praise, red a complaint "
    "and grey neutral. The percentage is how sure the model is of that verdict, and not how strong it is.</small></p>"
)


def spellings(text: str, term: str) -> list[str]:
    """How `text` writes `term`: in the plural, or with other hyphens and spaces. If it does not, the term itself."""
    letters = re.sub(r"[-\s]|(?<=[^s]{3})s$", "", term, flags=re.IGNORECASE)
    matches = re.finditer(r"[-\s]?".join(map(re.escape, letters)) + "(?:e?s)?", text, re.IGNORECASE)
    found = (match[0].lower() for match in matches if match[0] and all(is_boundary(text, at) for at in match.span()))
    return list(dict.fromkeys(found)) or [term]


def _pair(result: Result) -> Pair:
    aspect, opinion = ((result.get(f"{prefix}start"), result.get(f"{prefix}end")) for prefix in ("", "opinion_"))
    return tuple(None if span[0] is None else span for span in (aspect, opinion))  # type: ignore[return-value]


def _remarks(results: list[Result], names: list[str], as_words: bool) -> list[str]:
    """What the drawing leaves unsaid. Words that the review lacks are in the drawing."""
    judged = [result for result in results if result["label"]]
    if as_words and names:
        return [] if judged else ["The review has none of these words, and no others were looked at."]
    remarks = [] if judged else ["The model found no opinion in this review."]
    found = {result.get("topic") for result in judged}
    if absent := [name for name in names if name not in found]:
        remarks.append(f"Not mentioned: {', '.join(absent)}.")
    return remarks


@dataclass
class TextTab:
    analyser: Analyser

    def _results(self, text: str, typed: str, as_words: bool) -> list[Result]:
        config, names = self.analyser.pipe.model.config, listed(typed)
        if not text.strip():
            raise ValueError("The review is empty. Type or paste one.")
        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"The review is over {MAX_CHARACTERS:,} characters. Try a part of it.")
        if not names and not config.tagger:
            raise ValueError("This model cannot find aspects by itself. Name them above.")
        asked: dict[str, Any] = {"topics": names or None}
        if as_words:
            asked = {"aspects": [spelling for name in names for spelling in spellings(text, name)] or None}
        results = next(self.analyser.asking(opinions=config.opinions, **asked)([text]))
        return [mention for result in results for mention in result.get("mentions", [result])]

    def analyse(self, text: str, typed: str, as_words: bool) -> tuple[Any, ...]:
        try:
            results = self._results(text, typed, as_words)
        except ValueError as error:
            return problem(error), None, gr.Dropdown(visible=False), ""
        judged = [result for result in results if result["label"]]
        words = [", ".join(filter(None, (result["aspect"], result.get("opinion")))) for result in judged]
        choices = [(f"{number + 1}. {name or WHOLE_TEXT}", number) for number, name in enumerate(words)]
        opinions = " The underlined words are the <b>opinion</b>." if self.analyser.config.opinions else ""
        legend = LEGEND.format(opinions=opinions) if judged else ""
        menu = gr.Dropdown(choices=choices, value=None, visible=bool(judged))
        remarks = [*_remarks(results, listed(typed), as_words), *self.analyser.warnings([text])]
        said = "".join(f'<p role="status" style="margin-top:14px">{html.escape(each)}</p>' for each in remarks)
        return draw_explanation(text, results) + said + legend, (text, judged), menu, ""

    def explain(self, analysed: tuple[str, list[Result]] | None, number: int | None) -> str:
        if analysed is None or number is None:
            return ""
        text, results = analysed
        pair, others = _pair(results[number]), [aspect for aspect, _ in map(_pair, results) if aspect]
        explanation = explain_request(self.analyser.pipe.model, text, [pair], beside=others)[pair]
        return str(draw_explanation(text, [results[number] | explanation]))

    def build(self) -> None:
        config = self.analyser.pipe.model.config
        has_topics = config.topics and config.tagger
        text = gr.Textbox(EXAMPLE, label="Review", lines=2)
        hint = "Separated by commas or semicolons." + (" Optional." if config.tagger else "")
        names = gr.Textbox(
            "" if config.tagger else "pasta, service", label="Topics" if has_topics else "Aspects", info=hint
        )
        as_words = gr.Checkbox(not has_topics, label="Look only for these very words", visible=has_topics)
        button = gr.Button("Analyse", variant="primary")
        drawing, analysed = gr.HTML(elem_id="drawing"), gr.State()
        menu = gr.Dropdown(label="Why?", info="The evidence for one result.", visible=False, interactive=True)
        explanation = gr.HTML(elem_id="explanation")
        inputs, outputs = [text, names, as_words], [drawing, analysed, menu, explanation]
        gr.on([button.click, names.submit], self.analyse, inputs, outputs, **ON_THE_MODEL)
        menu.input(self.explain, [analysed, menu], explanation, **ON_THE_MODEL)
