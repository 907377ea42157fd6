"""The report in a browser, against counts that are made here and against the figures that Python computes."""

import re
from datetime import date

import numpy as np
import openpyxl
import pytest
from pptx import Presentation
from scipy.stats import binomtest

from aspect_sentiment.report import quoting
from aspect_sentiment.report.contents import Estimate, Measurement, ReportOptions, Topic
from aspect_sentiment.report.headlines import coverage, movement, overview
from aspect_sentiment.report.writing import figures_of, write_report
from support.reports import CODEBOOK, FIRST_ID, Said, contents_of, has, row

MARKUP = "😀 </script><img src=x onerror=\"document.title='ran'\"> Cold <b>soup</b>"
NAMES = [topic.name for topic in CODEBOOK]


@pytest.fixture
def show(page, tmp_path):
    def show(contents, address="", **options):
        write_report(contents, tmp_path / "report.html", ReportOptions(**options))
        page.goto("about:blank")
        page.goto(f"{(tmp_path / 'report.html').as_uri()}#{address}")
        return page

    return show


def shares(page, tone="bad"):
    """Each topic's count, as its tooltip gives it."""
    script = f"rows => rows.map(row => [row.querySelector('.name').textContent, row.querySelector('.{tone}').title])"
    return dict(page.eval_on_selector_all(".topic", script))


def expected_shares(rows, kind="negative"):
    return {name: f"{sum(has(own, name, kind) for own in rows)} of {len(rows)} reviews" for name in NAMES}


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def shown_groups(page):
    return texts(page, "#groups td:first-child:visible")


def test_the_page_the_workbook_and_the_slides_give_the_same_figures(show, year, visits, tmp_path):
    page = show(year)
    for suffix in ("xlsx", "pptx"):
        write_report(year, tmp_path / f"a.{suffix}", ReportOptions())
    book, slides = openpyxl.load_workbook(tmp_path / "a.xlsx"), Presentation(tmp_path / "a.pptx").slides
    head, *rows = book["Topics"].values
    topics, costs = (next(s.chart.plots[0] for s in slides[at].shapes if s.has_chart) for at in (2, 3))
    for tone, kind, name in (("bad", "negative", "Complaints"), ("good", "positive", "Praise")):
        in_book = {cells[0]: f"{cells[head.index(name)]} of 720 reviews" for cells in rows}
        assert shares(page, tone) == in_book == expected_shares(visits, kind)
        values = next(series.values for series in topics.series if series.name == name)
        assert [f"{round(720 * value)} of 720 reviews" for value in values] == [in_book[c] for c in topics.categories]
    summary = {cells[0]: cells[1:] for cells in reversed(list(book["Summary"].values))}
    lost = [summary[name][4] for name in costs.categories]
    assert costs.series[0].values == pytest.approx(lost) and texts(page, "#fix .meter") == [f"{x:.2f}" for x in lost]
    for lead, text in zip(texts(page, "#answers dt"), texts(page, "#answers dd"), strict=True):
        assert text == f"{summary[lead][0]} See why" and summary[lead][0] in slides[1].shapes[1].text
    assert page.inner_text("#summary") == summary["2025-01-01 to 2025-12-31"][0]


@pytest.mark.parametrize("shop", [None, "East"])
def test_the_script_finds_what_python_finds(show, year, visits, shop):
    rows = [own for own in visits if shop in (None, own["shop"])]
    made = figures_of(contents_of(rows, CODEBOOK), ReportOptions(compare=["2025-Q1", "2025-Q4"]))
    sides = "earlier=2025-01-01..2025-03-31&later=2025-10-01..2025-12-31&by=rating"
    page = show(year, f"{sides}&in.shop={shop}" if shop else sides)
    by_rating = made.contrasts(made.material.categories[-1])
    for section, found, is_shift in (("trend", made.shifts, True), ("changes", made.changes, False)):
        expected = [movement(made.material, each, is_shift=is_shift).lower() for each in found.found]
        shown = [text.lower().removeprefix("new: ") for text in texts(page, f"#{section} li")]
        assert expected and sorted(shown) == sorted(expected)
    for section, found in (("trend", made.shifts), ("changes", made.changes), ("groups", by_rating)):
        assert f"allowing for {found.comparisons} comparisons" in page.inner_text(f"#{section}")
    assert len(texts(page, "#groups li")) == len(by_rating.found) > 0
    assert [tip.split(":")[0] for tip in texts(page, "#trend title")] == made.by_period.names
    assert page.inner_text("#summary") == overview(made) and texts(page, "#coverage li") == coverage(made)
    assert page.evaluate("wilson(9, 20)") == pytest.approx(binomtest(9, 20).proportion_ci(method="wilson"), abs=1e-4)


def test_filters_apply_to_the_whole_page_and_the_address_outlives_a_rebuild(show, year, visits):
    page, east = show(year), [own for own in visits if own["shop"] == "East"]
    page.select_option("#value", "East")
    assert shares(page) == expected_shares(east) and page.is_hidden("#answers")
    page.locator("#trend .target").last.click()
    late = [own for own in east if str(own["date"]) >= page.input_value("#from")]
    assert shares(page) == expected_shares(late) and 0 < len(late) < len(east) / 3
    page.go_back()
    page.wait_for_function("document.getElementById('from').value === ''")
    page.click(".topic:has-text('price')")
    page.click(".panel button:has-text('steep bill')")
    address = page.url.split("#")[1]
    later = east[:30] + [own for own in visits if own["shop"] != "East"]
    page = show(contents_of(later, [Topic(name) for name in reversed(NAMES)]), address)
    assert page.inner_text("#summary").startswith("30 reviews") and "East" in page.inner_text("#chips")
    assert page.inner_text("#quotes-title") == "In their words: steep bill"
    assert "no shop “East”" in show(contents_of(later[30:], CODEBOOK), address).inner_text("#trouble")


def test_a_date_typed_key_by_key_is_one_step_back(show, year):
    page = show(year)
    steps = page.evaluate("history.length")
    for typed, value in (("07012025", "2025-07-01"), ("11152025", "2025-11-15")):
        page.focus("#search")
        page.focus("#from")
        page.keyboard.type(typed)
        assert page.input_value("#from") == value and page.url.endswith(f"#from={value}")
    assert page.evaluate("history.length") == steps + 2
    page.focus("#to")
    page.keyboard.type("01012025")
    assert "first date is after the last" in page.inner_text("#trouble")
    assert "has a date" not in page.inner_text("#trend")


def test_a_chosen_group_is_compared_with_the_rest(show, year):
    page = show(year)
    differences = [text for text in texts(page, "#groups li") if text.startswith("East")]
    page.click("#groups td button:has-text('East')")
    assert texts(page, "#groups li") == differences and "noise" in differences[0]
    assert texts(page, "#groups td:first-child") == ["East", "The rest"]


def test_an_open_topic_is_all_that_its_trend_speaks_of_in_any_unit(show, year):
    page = show(year)
    assert page.is_hidden(".topic:has-text('waiting')")
    page.click(".topic:has-text('visit')")
    page.click(".topic:has-text('waiting')")
    (rise,) = texts(page, "#trend li")
    assert rise.startswith("Complaints about waiting rose from") and page.locator("#trend .shift").count() == 2
    page.select_option("#unit", "year")
    assert texts(page, "#trend li") == [rise]
    page.click(".topic:has-text('staff')")
    assert texts(page, "#trend h2") == ["Praise for staff over time"] and not texts(page, "#trend li")


def test_each_answer_leads_to_its_evidence_and_each_quote_to_its_review(show, year, visits):
    page = show(year)
    page.click("#answers dd:has-text('request') a")
    assert page.inner_text("[aria-pressed=true]").startswith("Requests") and "menu" in page.inner_text("#asks")
    for quote in page.locator("blockquote").all():
        review = int(quote.get_attribute("data-review")) - FIRST_ID
        assert quote.locator("p").inner_text() == visits[review]["text"] and f"Row {review + 2}" in quote.inner_text()
    for key in ("Tab", "Tab", "Tab", "Enter"):  # from the topic, past its two kinds
        page.keyboard.press(key)
    assert page.inner_text("#quotes-title") == "In their words: please add soup"


def test_groups_sort_by_any_column_and_print_whole(show, visits):
    rows = [own | {"shop": f"Shop {number % 30:02}"} for number, own in enumerate(visits)]
    page = show(contents_of(rows, CODEBOOK))
    assert len(shown_groups(page)) == 10
    praise = {f"Shop {n:02}": np.mean([has(own, "staff", "positive") for own in rows[n::30]]) for n in range(30)}
    page.click("#groups th button:has-text('Praise')")
    assert [praise[name] for name in shown_groups(page)] == sorted(praise.values(), reverse=True)[:10]
    page.click("#groups th button:has-text('Praise')")
    assert praise[shown_groups(page)[0]] == min(praise.values())
    page.emulate_media(media="print")
    assert len(shown_groups(page)) == 30 and page.is_visible(".topic:has-text('waiting')")
    page.emulate_media(media="screen")
    page.click("#all-groups")
    assert len(shown_groups(page)) == 30
    page.set_viewport_size({"width": 360, "height": 640})
    page.click(".topic:has-text('price')")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_without_scripts_the_answers_and_main_tables_are_there(browser, year, visits, tmp_path):
    write_report(year, tmp_path / "a.html", ReportOptions())
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((tmp_path / "a.html").as_uri())
        assert "Waiting." in page.inner_text("#answers") and "broken till" in page.inner_text("#changes")
        assert str(sum(has(own, "noise") for own in visits)) in page.inner_text("#topics tr:has-text('noise')")
        assert all(len(text) > 40 for text in page.locator("section:visible").all_inner_texts())
        assert page.locator("section:visible table").count() >= 7 and page.is_hidden("#filters")


SEARCHED = [
    *("A tray", "Two TRAYS", "We travel", "A stray cat", "So busy", "In business", "Exit row", "exit-rows"),
    *("A row by the exit", "Leg room", "Leg rooms", "Legroom", "They cancelled", "No batteries", "A car", "So caring"),
    *("The news", "Sore feet", "Café (cold)", "座位很小", "It isn\u2019t"),
]  # fmt: skip
FOUND = {
    "tray": ["A tray", "Two TRAYS"],
    "trays": ["A tray", "Two TRAYS"],
    "busy": ["So busy"],
    "exit row": ["Exit row", "exit-rows"],
    '"leg room"': ["Leg room"],
    "canceling": ["They cancelled"],
    "battery": ["No batteries"],
    "car": ["A car"],
    "care": ["So caring"],
    "new": [],
    "foot": ["Sore feet"],
    "caf": [],
    "(cold)": ["Café (cold)"],
    "座位": ["座位很小"],
    "isn't": ["It isn\u2019t"],
}


def test_search_finds_whole_words_with_their_inflections_and_phrases(show):
    page = show(contents_of([row(text) for text in SEARCHED]))
    page.type("#search", "tray")
    page.wait_for_selector("#found h2:has-text('2 reviews')")
    for query, expected in FOUND.items():
        page.evaluate("q => go({ q })", query)
        assert texts(page, "#found blockquote p") == expected, query


def test_a_search_gets_the_figures_of_a_topic(show, year):
    page, figures = show(year, "topic=noise&kind=complaints"), []
    for changes in ({}, {"topic": None, "q": "music"}):
        page.evaluate("changes => go(changes)", changes)
        meters = page.eval_on_selector_all("#groups .meter.bad", "meters => meters.map(meter => meter.title)")
        figures.append((texts(page, ".panel .chip"), texts(page, "#trend title"), meters))
    assert figures[0] == figures[1] and "East: Complaints about “music”" in page.inner_text("#groups")


def test_a_survey_splits_by_question_and_shows_its_nps_and_accuracy(show):
    pro, con = (
        Said("bed", "Soft", ("room",), "positive", question="pros"),
        Said("bed", "Hard", ("room",), question="cons"),
    )
    rows = [{"pros": "Soft bed", "cons": "", "rating": 10, "said": [pro]}] * 6
    rows += [{"pros": "😀", "cons": "Hard bed", "rating": 6, "said": [con]}] * 2
    measured = Measurement(80, f1=Estimate(0.7, 0.6, 0.8), complaint_share=Estimate(0.3, 0.25, 0.35))
    page = show(contents_of(rows, [Topic("room", measured=measured), Topic("spa")], ("pros", "cons"), (0, 10)))
    assert "NPS +50 (75% promoters, 25% detractors)" in page.inner_text("#summary")
    assert "not checked" in page.inner_text("#accuracy tr:has-text('spa')")
    page.click("#questions button:has-text('cons')")
    assert (shares(page)["room"], shares(page, "good")["room"]) == ("2 of 2 reviews", "0 of 2 reviews")
    page.click(".topic:has-text('room')")
    assert texts(page, "mark")[:2] == ["Hard", "bed"] and "30% (25% to 35%) complain" in page.inner_text(".panel")


def test_text_stays_text_and_long_quotes_open(show):
    rows = [row(MARKUP, Said("<b>soup</b>", None), date=None, **{"<u>": name}) for name in ["<i>South", "x"] * 5]
    rows += [row("x " * 400 + "طاولة مكسورة", Said("طاولة", None), date=date(2025, 1, 1))]
    page = show(contents_of(rows), title="<u>May")
    page.click("button.topic")
    assert texts(page, "mark") == ["<b>soup</b>"] * 5 and MARKUP in page.inner_text(".quotes")
    assert page.title() == "<u>May" and page.locator("img, i, u, mark b").count() == 0
    page.locator("button.topic").last.click()
    assert len(page.inner_text("blockquote p")) < 200
    page.get_by_role("button", name="Read all").click()
    assert page.inner_text("blockquote p") == rows[-1]["text"]
    page.click("#read-undated")
    assert page.inner_text("#coverage blockquote p") == MARKUP


def test_a_page_that_holds_only_some_texts_counts_all_and_quotes_each_reason(show, year, visits, monkeypatch):
    monkeypatch.setattr(quoting, "PAGE_BYTES", 0)
    monkeypatch.setattr(quoting, "LEAST_TEXT_BYTES", 8000)
    page = show(year, "topic=price&reason=broken+till")
    held = int(re.search(r"texts of (\d+) of the 720 rows", page.inner_text("#notes"))[1])
    assert shares(page) == expected_shares(visits) and held < 150 and page.locator("blockquote").count() >= 3
    page.evaluate("go({ q: 'visit' })")
    assert page.inner_text("#found h2") == f"{held} reviews with “visit”" and "100%" in page.inner_text("#found-shares")
