import re
import runpy
from pathlib import Path

import pytest
from openpyxl import Workbook
from playwright.sync_api import expect
from transformers import pipeline

from aspect_sentiment import draw_explanation
from aspect_sentiment.demo import interface
from aspect_sentiment.demo.interface import build_demo
from aspect_sentiment.demo.text_tab import spellings
from support.tiny import opinion_reviews


@pytest.mark.parametrize(("architecture", "shown"), [("aclt", "<svg"), ("rilgnet", "Aspect correlations")])
def test_drawings_escape_the_text(build, architecture, shown):
    text = "<script>Great</script> <b>tea, slow <b>tea"
    results = pipeline("aspect-sentiment", model=build(architecture))(text, ["<b>tea", "<i>"], explain=True)
    drawing = draw_explanation(text, results)._repr_html_()
    assert shown in drawing and "&lt;b&gt;tea" in drawing
    assert not any(markup in drawing for markup in ("<script", "<b>tea", "<i>"))


@pytest.fixture(scope="module")
def url(topical):
    demo = build_demo(topical)
    _, url, shared = demo.launch(server_name="127.0.0.1", prevent_thread_lock=True, quiet=True)
    assert shared is None and not demo.analytics_enabled
    yield url
    demo.close()


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option).click()


def upload(page, path):
    page.set_input_files("input[type=file]", path)
    page.wait_for_selector(f"a[download='{path.name}']")


def test_typed_names_are_topics_and_evidence_comes_on_request(url, page):
    page.goto(url)
    page.get_by_role("textbox", name="Topics").fill("service, pasta")
    page.get_by_role("button", name="Analyse", exact=True).click()
    expect(page.locator("#drawing")).to_contain_text(re.compile(r"service, “slow”: negative \(\d+%\) · service"))
    expect(page.locator("#drawing svg")).to_have_count(0)
    choose(page, "Why?", "2. service, slow")
    expect(page.locator("#explanation svg")).to_have_count(1)
    page.get_by_label("Review", exact=True).fill(" ")
    page.get_by_role("button", name="Analyse", exact=True).click()
    expect(page.locator("#drawing")).to_contain_text("The review is empty")
    expect(page.locator("#explanation svg")).to_have_count(0)


def test_a_windows_file_to_a_report_whose_results_can_be_uploaded(url, page, tmp_path):
    lines = ["id;Avis écrit;Stars", *(f"{n};{row['text']};3" for n, row in enumerate(opinion_reviews()))]
    (tmp_path / "mine.csv").write_text("\r\n".join(lines), encoding="cp1252")
    page.goto(url)
    page.get_by_role("tab", name="File").click()
    upload(page, tmp_path / "mine.csv")
    expect(page.locator("#message")).to_contain_text("“Encoding”")
    choose(page, "Encoding", "Windows or Excel, Western")
    expect(page.get_by_label("Rating column")).to_have_value("Stars")
    choose(page, "Text column", "Avis écrit")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Propose topics").click()
    expect(page.locator("#topics textarea")).to_have_value(re.compile(r"of \d+ reviews"), timeout=60_000)
    page.locator("#topics textarea").fill("pasta: [great pasta]\nservice:")
    page.get_by_role("button", name="Make the report").click()
    report = page.frame_locator("#report iframe")
    expect(report.locator("#summary")).to_contain_text(f"{len(lines) - 1} reviews", timeout=60_000)
    report.locator("button.topic:has-text('service')").first.click()
    expect(report.locator("blockquote").first).to_contain_text("Row ")
    with page.expect_download() as download:
        page.click("#downloads a[download='mine-results.xlsx']")
    download.value.save_as(tmp_path / "again.xlsx")

    page.get_by_label("Clear").first.click()
    expect(page.locator("#report iframe")).to_have_count(0)
    upload(page, tmp_path / "again.xlsx")
    expect(page.get_by_label("Rating column")).to_have_value("Stars")
    choose(page, "Text column", "Avis écrit")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Make the report").click()
    expect(report.locator("#summary")).to_contain_text(f"{len(lines) - 1} reviews", timeout=60_000)


def test_a_workbook_opens_on_its_sheet_of_reviews_and_an_empty_one_says_so(url, page, tmp_path):
    book = Workbook()
    book.active.append(["Notes"])
    book.create_sheet("May").append(["id", "Review"])
    book.save(tmp_path / "two.xlsx")
    page.goto(url)
    page.get_by_role("tab", name="File").click()
    upload(page, tmp_path / "two.xlsx")
    expect(page.get_by_label("Sheet")).to_have_value("May")
    page.get_by_role("button", name="Make the report").click()
    expect(page.locator("#message [role=alert]")).to_have_text("two.xlsx has a header but no reviews.")
    expect(page.locator("#message [role=alert]")).to_be_in_viewport()


def test_plain_words_are_found_as_the_text_spells_them():
    text = "The seats were dirty and the showers were broken. The Wi-Fi was slow."
    found = [spellings(text, term) for term in ("seat", "showers", "wifi", "eat")]
    assert found == [["seats"], ["showers"], ["wi-fi"], ["eat"]]


def test_a_space_folder_holds_all_that_it_needs(command, monkeypatch):
    command("demo", "--space", "space")
    assert "sdk: gradio" in Path("space/README.md").read_text()
    assert "transformers" in Path("space/requirements.txt").read_text()
    assert Path("space/aspect_sentiment/report/assets/page.js").is_file()
    launched = []
    monkeypatch.setattr(interface, "run_demo", lambda model, **_: launched.append(build_demo(model)))
    runpy.run_path("space/app.py", run_name="__main__")
    assert launched[0].title == "aspect-sentiment"
    with pytest.raises(SystemExit, match="not empty"):
        command("demo", "--space", "space")
