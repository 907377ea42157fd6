"""The tab that analyses one review."""

import html
import re
from dataclasses import dataclass
from typing import Any

from ..analysis.analyser import Analyser
from ..pipelines.explanations import explain_request
from ..pipelines.result_fields import Result
from ..processing.words import Pair, is_boundary
from ..report.drawing import draw_explanation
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


@dataclass
class TextTab:
    analyser: Analyser

    def _results(self, text: str, typed: str, as_words: bool) -> list[Result]:
        config, names = self.analyser.pipe.model.config, listed(typed)
        if not text.strip():
            raise ValueError("The review is empty. Type or paste one.")
        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"The review is over {MAX_CHARACTERS:,} characters. Use the File tab.")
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
        choices = [(f"{number + 1}. {name}", number) for number, name in enumerate(words)]
        opinions = " The underlined words are the <b>opinion</b>." * self.analyser.pipe.model.config.opinions
        legend = LEGEND.format(opinions=opinions) if judged else "<p>The model found no opinion in this review.</p>"
        menu = gr.Dropdown(choices=choices, value=None, visible=bool(judged))
        doubts = "".join(f'<p role="status">{html.escape(each)}</p>' for each in self.analyser.warnings([text]))
        return doubts + draw_explanation(text, results) + legend, (text, judged), menu, ""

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
        hint = "Separated by commas." + " Optional." * config.tagger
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
