"""The workbook and the slides. `test_page.py` holds their figures to the page's."""

import io
import shutil
import subprocess
from dataclasses import replace
from datetime import date, datetime

import openpyxl
import pytest
from pptx import Presentation

from aspect_sentiment.report.contents import ReportOptions, Topic
from aspect_sentiment.report.writing import write_report
from aspect_sentiment.reviews.options import ReadingOptions
from aspect_sentiment.reviews.table import read_reviews
from support.reports import Said, contents_of, has, row

FORMULA = '=HYPERLINK("http://a.example")'


def written(contents, path, **options):
    write_report(contents, path, ReportOptions(**options))
    return openpyxl.load_workbook(path) if path.suffix == ".xlsx" else Presentation(path)


def records(sheet):
    head, *rows = sheet.values
    return [dict(zip(head, cells, strict=True)) for cells in rows]


def charts(slides):
    return [shape.chart for slide in slides.slides for shape in slide.shapes if shape.has_chart]


def test_the_sheet_of_reviews_adds_up_to_the_other_sheets(year, visits, tmp_path):
    book = written(year, tmp_path / "a.xlsx")
    reviews = records(book["Reviews"])
    assert [own["waiting: complaints"] for own in reviews] == [has(own, "waiting") for own in visits]
    assert (reviews[0]["Date"], reviews[0]["rating"]) == (datetime(2025, 1, 1), visits[0]["rating"])
    for cells in records(book["Topics by group"]) + records(book["Topics by period"]):
        column, value = (cells["Column"], cells["Group"]) if "Column" in cells else ("Period", cells["Period"])
        part = [own[f"{cells['Topic']}: praise"] for own in reviews if str(own[column]) == value]
        assert (cells["Reviews"], cells["Praise"]) == (len(part), sum(part))
        assert cells["Praise %"] == pytest.approx(sum(part) / len(part))
    assert {cells["Checked"] for cells in records(book["How sure we are"])} == {"not checked"}


def test_the_sheet_of_reviews_reads_as_a_table_with_its_blanks_in_place(tmp_path):
    rows = [row("", date=None), row(" Tea & <b>\r\n_x0041_", Said("Tea", None, ("drinks",)), date=date(2025, 1, 2))]
    sheet = written(contents_of(rows), tmp_path / "a.xlsx")["Reviews"]
    assert sheet.auto_filter.ref == openpyxl.load_workbook(tmp_path / "a.xlsx", True)["Reviews"].calculate_dimension()
    read = [
        (r.texts[0].text, r.date, r.cells["drinks"])
        for r in read_reviews(tmp_path / "a.xlsx", ReadingOptions(sheet="Reviews"))
    ]
    assert read == [("", None, None), (rows[1]["text"], date(2025, 1, 2), 1)]


def test_text_stays_text(tmp_path):
    texts = [FORMULA, "007", "<r><t>a</t></r>", "\x07 half \ud83d", "😀" * 20_000, "http://a.example"]
    said = Said(None, None, (FORMULA, "Row"))
    rows = [row(text, said, date=date(1850, 1, 1), **{"=1+1": FORMULA}) for text in texts]
    book = written(contents_of(rows), tmp_path / "a.xlsx", title=FORMULA, by=["=1+1"])
    reviews = records(book["Reviews"])
    assert [own["text"].strip() for own in reviews[:3]] == texts[:3] and reviews[0]["Date"] == "1850-01-01"
    assert (
        reviews[4]["text"].endswith("😀…") and 14_000 < len(reviews[4]["text"]) < 16_384 and reviews[0]["Row (2)"] == 1
    )
    slides = written(contents_of(rows), tmp_path / "a.pptx", title="\x07<b>")
    inner = [openpyxl.load_workbook(io.BytesIO(c.part.chart_workbook.xlsx_part.blob)) for c in charts(slides)]
    cells = [cell for each in (book, *inner) for sheet in each for own in sheet.rows for cell in own]
    assert inner and not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


def test_each_slide_states_a_finding_and_its_charts_are_native(year, tmp_path):
    slides = written(year, tmp_path / "a.pptx")
    titles = [slide.shapes.title.text for slide in slides.slides]
    assert 9 <= len(titles) <= 13 and len(charts(slides)) >= 8
    assert titles[1] == "In short: fix waiting first" and "not checked" in titles[-1]
    assert any(title.startswith("Most requests are about menu") for title in titles)
    assert any("“broken till” (price) went from none" in title for title in titles)


@pytest.mark.parametrize("suffix", [".html", ".xlsx", ".pptx"])
@pytest.mark.parametrize("text", ["", "We came on a Tuesday"])
@pytest.mark.parametrize("codebook", [[], [Topic("price")]])
def test_a_report_on_nothing_says_so(tmp_path, suffix, text, codebook):
    path = tmp_path / f"a{suffix}"
    write_report(contents_of([row(text, date=None, rating=None, shop=None)], codebook), path, ReportOptions())
    if suffix == ".html":
        shown = path.read_text(encoding="utf-8")
    elif suffix == ".xlsx":
        shown = str(list(openpyxl.load_workbook(path)["Summary"].values))
    else:
        shown = " ".join(shape.text for shape in Presentation(path).slides[1].shapes)
    assert "No complaint names a topic." in shown


def test_someone_elses_file_and_an_unknown_format_are_refused(year, tmp_path):
    (tmp_path / "a.xlsx").write_text("mine")
    with pytest.raises(FileExistsError):
        write_report(year, tmp_path / "a.xlsx", ReportOptions())
    assert (tmp_path / "a.xlsx").read_text() == "mine"
    with pytest.raises(ValueError, match=r"\.pptx"):
        write_report(year, tmp_path / "a.pdf", ReportOptions())


@pytest.mark.skipif(not (shutil.which("soffice") and shutil.which("pdftotext")), reason="needs LibreOffice and Poppler")
def test_long_names_and_forty_topics_stay_on_their_slides(visits, tmp_path):
    from lxml import html

    contents = contents_of(
        [own | {"said": [*own["said"], Said(None, None, (f"t{n % 35}",))]} for n, own in enumerate(visits)]
    )
    codebook = [Topic(f"{topic.name} " + "With A Very Long Name " * 9) for topic in contents.codebook]
    slides = written(replace(contents, codebook=codebook), tmp_path / "a.pptx", title="A long title " * 30)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "pdf", "a.pptx"], cwd=tmp_path, check=True)
    pages = html.fromstring(subprocess.check_output(["pdftotext", "-bbox", "a.pdf", "-"], cwd=tmp_path)).xpath("//page")
    assert len(codebook) == 40
    for slide, page in zip(slides.slides, pages, strict=True):
        boxes = [(s.left.pt, s.top.pt, s.left.pt + s.width.pt, s.top.pt + s.height.pt) for s in slide.shapes]
        for word in page:
            left, top, right, bottom = (float(word.get(key)) for key in ("xmin", "ymin", "xmax", "ymax"))
            assert any(a <= left and b <= top and right <= c and bottom <= d for a, b, c, d in boxes), word.text
