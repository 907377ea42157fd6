import re
import runpy
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect
from transformers import pipeline

from aspect_sentiment import draw_explanation
from aspect_sentiment.demo import interface
from aspect_sentiment.demo.interface import build_demo, launch_settings
from aspect_sentiment.demo.text_tab import spellings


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
    _, url, shared = demo.launch(**launch_settings(), prevent_thread_lock=True, quiet=True)
    assert shared is None and not demo.analytics_enabled
    yield url
    demo.close()


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option).click()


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


def answer(page, topics):
    page.get_by_role("textbox", name="Topics").fill(topics)
    page.get_by_role("button", name="Analyse", exact=True).click()
    return page.locator("#drawing")


def contrast(*colours):
    def luminance(colour):
        channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def test_the_answer_says_what_is_not_there_and_the_browser_keeps_no_text(url, page):
    page.goto(url)
    expect(answer(page, "pasta; service; screen")).to_contain_text("Not mentioned: screen.")
    page.get_by_label("Look only for these very words").check()
    expect(answer(page, "parking")).to_contain_text("The review has none of these words")
    expect(page.locator("#drawing")).not_to_contain_text("no opinion")
    assert "pasta" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    hint = page.get_by_text("Separated by commas").evaluate("hint => getComputedStyle(hint).color")
    assert contrast(hint, "rgb(255, 255, 255)") >= 4.5


def test_a_verdict_on_the_whole_text_is_drawn_with_its_request_and_its_lack_of_a_topic():
    result = {"aspect": None, "start": None, "end": None, "opinion": None, "label": "negative", "score": 0.9}
    drawing = draw_explanation("Add dark mode", [result | {"request": True, "topic": None, "evidence": []}])
    assert "The whole text: negative (90%) · a request · fits no topic" in re.sub("<.*?>", "", drawing)


def test_the_demo_takes_no_file_and_no_foreign_host(url):
    assert httpx.get(url, headers={"Host": "rebound.example"}).status_code == 403
    assert httpx.post(f"{url}gradio_api/upload", files={"files": ("a.csv", b"text")}).status_code == 413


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
