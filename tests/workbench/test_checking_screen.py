"""Checking reviews, correcting quotes and reading the results, in the browser."""

import re

from openpyxl import load_workbook
from playwright.sync_api import expect
from pptx import Presentation

from aspect_sentiment import analyse
from support.workbench import VISITS, downloaded, press, said, undo


def on_screen(page):
    expect(page.locator(".editor")).to_be_focused()
    return int(page.locator(".editor").get_attribute("aria-label").split()[-1])


def moves_on(page, key):
    """Returns the review that was on the screen."""
    review = on_screen(page)
    page.keyboard.press(key)
    expect(page.locator(".editor")).not_to_have_attribute("aria-label", f"Review {review}")
    return review


def codes_of(bench, review):
    return {(topic, label) for number, topic, label in bench.codes() if number == review}


def keys(page, *pressed):
    for key in pressed:
        page.keyboard.press(key)


def recode(page, letters, label_key):
    """With no pause between the keys, as someone types who does this all day."""
    keys(page, "0", "a", *letters, "Enter", label_key)


def test_checking_by_keyboard_with_undo_and_a_restart(bench, page):
    bench.open(page, "check")
    first = on_screen(page)
    ours = codes_of(bench, first)
    expect(page.locator(".codes li")).to_have_count(len(ours))
    recode(page, "scr", "p")
    keys(page, "a", *"sta", "Enter", "n", str(len(ours) + 1), "t", *"ser", "Enter")
    keys(page, "a", "Escape", "a", *"pas", "Enter", "x", "x", "x")
    moves_on(page, "Enter")
    assert codes_of(bench, first) == {("service", "positive"), ("staff", "negative")}
    expect(page.locator("#accuracy")).to_contain_text("1 review checked, 1 of them drawn at random")

    page.get_by_role("heading", name="Measured accuracy").click()
    skipped, accepted = moves_on(page, "s"), moves_on(page, "Enter")
    assert moves_on(page, "z") != accepted == on_screen(page)
    bench.restart()
    bench.open(page, "check")
    assert on_screen(page) == skipped
    undo(page, f"Checked review {first}")
    expect(page.locator(".editor")).to_have_attribute("aria-label", f"Review {first}")
    assert codes_of(bench, first) == ours
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0


def test_the_accuracy_appears_with_enough_random_checks(bench, page):
    with bench.analysis() as analysis:
        while analysis.measure().needed > 1:
            (coded,) = analysis.to_check()
            analysis.check(coded.review, coded.codes)
    bench.open(page, "check")
    expect(page.locator("#accuracy")).to_contain_text("1 more random check")
    page.get_by_label("Which reviews").select_option("doubtful")
    moves_on(page, "Enter")
    expect(page.locator("#accuracy")).to_contain_text("1 more random check")
    page.get_by_label("Which reviews").select_option("random")
    for _ in range(3):
        moves_on(page, "Enter")
    expect(page.locator("#accuracy dl")).to_contain_text(re.compile(r"F1.*\d+% \d+ to \d+%"))
    page.get_by_role("button", name="Learn from").click()
    expect(page.get_by_role("button", name="Learn from")).to_have_count(0)


def test_a_check_from_a_second_tab_is_shown_and_not_overwritten(bench, page):
    other = page.context.browser.new_page()
    for tab in (page, other):
        bench.open(tab, "check")
    assert on_screen(page) == on_screen(other)
    recode(other, "scr", "n")
    review = moves_on(other, "Enter")
    other.close()
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("another tab")
    expect(page.locator(".codes li")).to_have_attribute("aria-label", "screen: negative")
    assert codes_of(bench, review) == {("screen", "negative")}


def test_words_are_marked_as_text_on_a_dark_phone_and_a_double_tap_accepts_one(bench, page, topical):
    texts = [f"😀😀 <img src=x{number}> The pasta was great." for number in range(3)]
    analyse(texts, ["pasta"], topical, bench.folder / "odd.db").close()
    page.set_viewport_size({"width": 360, "height": 640})
    page.emulate_media(color_scheme="dark")
    bench.open(page, "check", "odd.db")
    expect(page.locator(".text")).to_contain_text("😀😀 <img src=x")
    assert {"pasta", "great"} & set(page.locator(".text mark").all_inner_texts())
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")
    page.get_by_role("button", name="Accept").dblclick(delay=150)
    said(page, "Checked review")
    expect(page.locator("#accuracy")).to_contain_text("1 review checked")
    with bench.analysis("odd.db") as analysis:
        assert analysis.measure().checks == 1


def correct(page, bench, quote):
    review = int(quote.get_attribute("data-review"))
    quote.get_by_role("button", name="Correct").click()
    assert on_screen(page) == review
    recode(page, "scr", "u")
    page.keyboard.press("Enter")
    said(page, f"Checked review {review}")
    assert codes_of(bench, review) == {("screen", "neutral")}
    return review


def test_a_quote_of_the_codebook_is_corrected_where_it_stands(bench, page):
    before = bench.codes()
    bench.open(page, "codebook")
    review = correct(page, bench, page.locator("#topic blockquote").first)
    expect(page.locator(f"#topic blockquote[data-review='{review}']")).to_have_count(0)
    undo(page, "Checked")
    assert bench.codes() == before


def test_the_results_are_the_report_with_corrections_and_downloads(bench, page, tmp_path):
    bench.open(page, "codebook")
    page.get_by_role("link", name="Read them all").click()
    report = page.frame_locator("iframe")
    expect(report.locator("#summary")).to_contain_text(f"{VISITS} reviews")
    expect(report.locator("blockquote").first).to_be_in_viewport()
    review = correct(page, bench, report.locator("blockquote").first)
    expect(report.get_by_role("button", name="Corrected")).to_be_focused()
    press(page, "Update the figures")
    expect(report.get_by_role("button", name="Corrected")).to_have_count(0)
    expect(report.locator("blockquote").first).not_to_have_attribute("data-review", str(review))
    expect(page.get_by_role("button", name="Update the figures")).to_have_count(0)

    report.get_by_label("Search the reviews").fill("awful")
    page.wait_for_url(re.compile("awful"))
    page.reload()
    expect(report.get_by_label("Search the reviews")).to_have_value("awful")

    assert f"{VISITS} reviews" in downloaded(page, "Page", tmp_path / "visits.html").read_text(encoding="utf-8")
    assert len(load_workbook(downloaded(page, "Workbook", tmp_path / "visits.xlsx")).sheetnames) > 2
    assert len(Presentation(downloaded(page, "Slides", tmp_path / "visits.pptx")).slides) > 2
