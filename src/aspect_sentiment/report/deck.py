"""Laying out slides: a title, native charts, tables and text. Whatever is too long for its box is cut to fit."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_MARK
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Inches, Pt

from .phrasing import clipped, width_of

INK, FAINT, LINE, PANEL, WHITE = "1D2430", "59626F", "DDE1E7", "EEF1F5", "FFFFFF"
TITLE_SLIDE, TITLE_ONLY = 0, 5  # layouts of the default template
LETTER_WIDTH = 0.52  # of the font's size, with room for what wrapping wastes
LINE_HEIGHT = 1.2
PARAGRAPH_GAP = 0.6
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class Box(NamedTuple):
    """In inches."""

    left: float
    top: float
    width: float
    height: float

    @property
    def lengths(self) -> list[Any]:
        return [Inches(length) for length in self]

    def letters(self, size: float) -> int:
        """How many fit on a line."""
        return int((self.width - 0.2) * 72 / (size * LETTER_WIDTH))


SLIDE = Box(0, 0, 13.333, 7.5)
TITLE, FOOT = Box(0.6, 0.35, 12.1, 1.1), Box(0.6, 6.8, 12.1, 0.55)
BODY, LEFT, RIGHT = Box(0.6, 1.55, 12.1, 5.15), Box(0.6, 1.55, 6.7, 5.15), Box(7.6, 1.55, 5.1, 5.15)


class Paragraph(NamedTuple):
    """`lead` is bold, and `aside` is a small, faint line below."""

    text: str
    lead: str = ""
    aside: str = ""


def _plain(text: str, width: int) -> str:
    return clipped(_NOT_IN_XML.sub(" ", text), width)


def _label(text: str, width: int) -> str:
    """A chart keeps its labels in a workbook, where python-pptx would write some as formulas or links."""
    text = _plain(text, width)
    return f"\u200b{text}" if re.match(r"=|\{=|<r>|\w+:(?! )", text) else text


def _add_run(paragraph: Any, text: str, size: float, colour: str = INK, bold: bool = False) -> None:
    run = paragraph.add_run()
    run.text, run.font.size, run.font.bold, run.font.color.rgb = text, Pt(size), bold, RGBColor.from_string(colour)


def _height(paragraphs: Sequence[Paragraph], box: Box, size: float) -> float:
    lines = sum(width_of(f"{each.lead} {each.text}") // box.letters(size) + 1 + bool(each.aside) for each in paragraphs)
    return (lines * LINE_HEIGHT + (len(paragraphs) - 1) * PARAGRAPH_GAP) * size / 72 + 0.1


def _fill(shape: Any, box: Box, paragraphs: Sequence[Paragraph], sizes: Sequence[int], colour: str = INK) -> None:
    """In the largest of `sizes` that fits. In the smallest, the longest paragraphs are cut."""
    shape.left, shape.top, shape.width, shape.height = box.lengths
    size = next((size for size in sizes if _height(paragraphs, box, size) <= box.height), sizes[-1])
    for width in range(2000, 0, -10):
        fitted = [each._replace(text=_plain(each.text, width)) for each in paragraphs]
        if _height(fitted, box, size) <= box.height:
            break
    frame = shape.text_frame
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    for index, each in enumerate(fitted):
        paragraph = frame.add_paragraph() if index else frame.paragraphs[0]
        paragraph.alignment, paragraph.space_before = PP_ALIGN.LEFT, Pt(size * PARAGRAPH_GAP if index else 0)
        if each.lead:
            _add_run(paragraph, f"{_plain(each.lead, 60)} ", size, colour, bold=True)
        _add_run(paragraph, each.text, size, colour, bold=shape.is_placeholder and colour == INK)
        if each.aside:
            paragraph.add_line_break()
            _add_run(paragraph, _plain(each.aside, 60), size * 0.75, FAINT)


class Slide:
    def __init__(self, shapes: Any) -> None:
        self.shapes = shapes

    def text(self, box: Box, paragraphs: Sequence[Paragraph], sizes: Sequence[int], colour: str = INK) -> None:
        if paragraphs:
            _fill(self.shapes.add_textbox(*box.lengths), box, paragraphs, sizes, colour)

    def _chart(
        self, kind: Any, box: Box, labels: Sequence[str], series: Mapping[str, Sequence[float]], form: str
    ) -> Any:
        data = CategoryChartData(number_format=form)
        data.categories = [_label(label, 76 if box.width > LEFT.width else 50) for label in labels]
        for name, values in series.items():
            data.add_series(_label(name, 50), values)
        chart = self.shapes.add_chart(kind, *box.lengths, data).chart
        chart.font.size, chart.font.color.rgb = Pt(13), RGBColor.from_string(INK)
        chart.has_title, chart.has_legend = False, len(series) > 1
        if chart.has_legend:
            chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
        chart.category_axis.major_tick_mark = XL_TICK_MARK.NONE
        chart.category_axis.format.line.color.rgb = RGBColor.from_string(LINE)
        chart.value_axis.minimum_scale = 0
        return chart

    def bars(
        self, box: Box, labels: Sequence[str], series: Mapping[str, Sequence[float]], colours: Sequence[str], form: str
    ) -> None:
        box = box._replace(height=min(box.height, 0.9 + 0.6 * len(labels) * len(series)))
        chart = self._chart(XL_CHART_TYPE.BAR_CLUSTERED, box, labels, series, form)
        chart.category_axis.reverse_order = True
        chart.value_axis.visible, chart.value_axis.has_major_gridlines = False, False
        chart.plots[0].gap_width, chart.plots[0].vary_by_categories = 45, False
        for each, colour in zip(chart.series, colours, strict=False):
            each.format.fill.solid()
            each.format.fill.fore_color.rgb = RGBColor.from_string(colour)
            shown = each.data_labels
            shown.show_value, shown.number_format, shown.position = True, form, XL_LABEL_POSITION.OUTSIDE_END
            shown.font.size = Pt(12 if len(labels) * len(series) <= 20 else 10)

    def lines(
        self, box: Box, labels: Sequence[str], series: Mapping[str, Sequence[float]], colours: Sequence[str]
    ) -> None:
        chart = self._chart(XL_CHART_TYPE.LINE_MARKERS, box, labels, series, "0%")
        chart.has_legend = True
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
        chart.value_axis.format.line.fill.background()
        chart.value_axis.tick_labels.number_format = "0%"
        chart.value_axis.major_gridlines.format.line.color.rgb = RGBColor.from_string(LINE)
        for each, colour in zip(chart.series, map(RGBColor.from_string, colours), strict=False):
            each.smooth, each.format.line.color.rgb, each.format.line.width = False, colour, Pt(2.25)
            each.marker.style, each.marker.size, each.marker.format.line.color.rgb = XL_MARKER_STYLE.CIRCLE, 6, colour
            each.marker.format.fill.solid()
            each.marker.format.fill.fore_color.rgb = colour

    def table(self, box: Box, rows: Sequence[Sequence[str]], widths: Sequence[float], size: int = 13) -> None:
        """The first row is the head. `widths` are parts of the box's, and a cell takes one line."""
        box = box._replace(height=min(box.height, 0.42 * len(rows)))
        table = self.shapes.add_table(len(rows), len(widths), *box.lengths).table
        for column, part in enumerate(widths):
            own = box._replace(width=box.width * part / sum(widths))
            table.columns[column].width = Inches(own.width)
            for index, row in enumerate(rows):
                cell = table.cell(index, column)
                cell.vertical_anchor = MSO_ANCHOR.MIDDLE
                cell.fill.solid()
                cell.fill.fore_color.rgb = RGBColor.from_string(WHITE if index % 2 else PANEL)
                _add_run(
                    cell.text_frame.paragraphs[0], _plain(row[column], own.letters(size)) or " ", size, bold=not index
                )


class Deck:
    def __init__(self, title: str, lines: Sequence[str]) -> None:
        self.presentation = Presentation()
        self.presentation.slide_width, self.presentation.slide_height = SLIDE.lengths[2:]
        properties = self.presentation.core_properties
        properties.title, properties.last_modified_by, properties.comments = _plain(title, 200), "", ""
        self._widen_template()
        slide = self.presentation.slides.add_slide(self.presentation.slide_layouts[TITLE_SLIDE])
        _fill(slide.shapes.title, Box(0.9, 1.7, 11.5, 1.9), [Paragraph(title)], (44, 36, 28))
        _fill(slide.placeholders[1], Box(0.9, 3.7, 11.5, 3), list(map(Paragraph, lines)), (20, 16, 12), FAINT)

    def _widen_template(self) -> None:
        """It is 4:3, and slides that the reader adds should be as wide as ours."""
        for layout in (*self.presentation.slide_layouts, self.presentation.slide_master):
            for shape in layout.placeholders:
                left, top, width, height = shape.left, shape.top, shape.width, shape.height
                shape.left, shape.top, shape.width, shape.height = left * 4 // 3, top, width * 4 // 3, height

    def add(self, title: str, foot: str = "") -> Slide:
        shapes = self.presentation.slides.add_slide(self.presentation.slide_layouts[TITLE_ONLY]).shapes
        _fill(shapes.title, TITLE, [Paragraph(title)], (28, 24))
        slide = Slide(shapes)
        slide.text(FOOT, [Paragraph(foot)] if foot else [], (12, 11), FAINT)
        return slide

    def save(self, path: Path) -> None:
        self.presentation.save(str(path))
