"""The report in a browser, against figures that are counted here."""

import re
from pathlib import Path

import numpy
import pytest
from scipy.stats import hypergeom

from aspect_sentiment.analysis import quoting
from support.checks import write_jsonl
from support.tiny import SENTENCE

MARKUP = "😀 </script><img src=x onerror=\"document.title='ran'\"> Cold <b>soup</b>"


@pytest.fixture
def show(command, page):
    def show(source, *flags):
        command("report", source if isinstance(source, str) else write_jsonl(Path("a.jsonl"), source), *flags)
        page.goto(Path("report.html").resolve().as_uri())
        return page

    return show


def saved(text, term, label="negative", **columns):
    found = [{"aspect": term, "start": text.index(term), "end": text.index(term) + len(term)}] if term else []
    return {"text": text, **columns, "predictions": [each | {"label": label, "score": 0.9} for each in found]}


def complains(row, topic):
    return any(each["topic"] == topic for each in row["predictions"])


def shares(page):
    """Each topic's complaints, as its tooltip gives them."""
    script = "rows => rows.map(row => [row.querySelector('.name').textContent, row.querySelector('.bad').title])"
    return dict(page.eval_on_selector_all(".topic", script))


def expected_shares(rows):
    counts = {topic: sum(complains(row, topic) for row in rows) for topic in ("waiting", "price", "noise", "rare")}
    return {topic: f"{count} of {len(rows)} reviews" for topic, count in counts.items() if count}


def test_shares_are_of_reviews_and_filters_apply_to_the_whole_page(show, reviews):
    page, east = show(reviews), [row for row in reviews if row["shop"] == "East"]
    assert shares(page) == expected_shares(reviews)
    page.select_option("#value", label="East")
    assert shares(page) == expected_shares(east)
    page.locator("#trend .target").last.click()
    late = [row for row in east if row["date"] >= page.input_value("#from")]
    assert shares(page) == expected_shares(late) and 0 < len(late) < len(east) / 3
    assert f"average rating {numpy.mean([row['rating'] for row in late]):.1f}" in page.inner_text("#summary")
    assert f"{len(late)} rows" in page.inner_text("#coverage h2")
    page.reload()
    assert shares(page) == expected_shares(late)
    page.go_back()
    page.wait_for_function("document.getElementById('from').value === ''")
    assert shares(page) == expected_shares(east)


def test_costs_are_a_regression_with_robust_intervals_and_need_enough_reviews(show, reviews):
    topics = ("waiting", "price", "noise", "rare")
    features = numpy.array([[1, *(complains(row, topic) for topic in topics)] for row in reviews], dtype=float)
    ratings, bread = numpy.array([row["rating"] for row in reviews]), numpy.linalg.inv(features.T @ features)
    effects = numpy.linalg.lstsq(features, ratings)[0]
    scaled = features * (ratings - features @ effects)[:, None]
    margins = 1.96 * numpy.sqrt(numpy.diag(bread @ scaled.T @ scaled @ bread) * 600 / 595)
    page = show(reviews)
    rows = [row.split() for row in page.locator("#costs tr").all_inner_texts()[1:]]
    for row, rank in zip(rows, (1, 2), strict=False):
        cost, margin, gain = -effects[rank], margins[rank], -effects[rank] * features[:, rank].mean()
        assert (
            " ".join(row)
            == f"{rank}. {topics[rank - 1]} {cost:.1f} ({cost - margin:.1f} to {cost + margin:.1f}) {gain:.2f}"
        )
    assert len(rows) == 3 and (rows[2][0], rows[2][-3:]) == ("noise", ["no", "clear", "cost"])
    page.fill("#to", "2025-01-20")
    assert "Too few reviews to rank on" in page.inner_text("#costs")


def test_only_differences_beyond_chance_are_pointed_out(show, reviews):
    page = show(reviews, "--by", "shop")
    (change,), (contrast,) = (page.locator(f"#{name} li").all_inner_texts() for name in ("trend", "groups"))
    before, after = ([complains(r, "waiting") for r in reviews if (r["date"] >= "2025-07") == late] for late in (0, 1))
    assert change == f"waiting: rose from {numpy.mean(before):.0%} to {numpy.mean(after):.0%} since 2025-07"
    assert contrast.startswith("East, noise: ") and "allowing for 12 comparisons" in page.inner_text("#groups")
    assert page.evaluate("fisher(9, 20, 30, 200)") == pytest.approx(2 * hypergeom.sf(8, 200, 30, 20))
    assert page.evaluate("fisher(1, 50, 30, 200)") == pytest.approx(2 * hypergeom.cdf(1, 200, 30, 50))
    page.click("button.topic:has-text('waiting')")
    page.select_option("#unit", "quarter")
    own = [complains(row, "waiting") for row in reviews if row["date"] < "2025-04"]
    assert page.locator("#trend title").first.text_content().startswith(f"2025 Q1: {sum(own)} of {len(own)} reviews")


def test_the_keyboard_reaches_reasons_and_quotes(show, reviews):
    page = show(reviews)
    for _ in range(15):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.className") == "topic":
            break
    for key in ("Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    reason, topic = page.evaluate("document.activeElement.textContent"), page.inner_text("[aria-expanded=true] .name")
    assert page.inner_text("#quotes-title") == f"In their words: {reason}"
    assert page.locator(".panel tr").nth(1).inner_text().split()[-1] == str(sum(complains(r, topic) for r in reviews))
    assert " ".join(page.locator("blockquote").first.locator("mark").all_inner_texts()[:2]) == reason


def test_a_phone_shows_quotes_after_a_tap_and_print_keeps_the_bars(show, reviews):
    page = show(reviews)
    page.set_viewport_size({"width": 360, "height": 640})
    page.locator("button.topic").nth(2).click()
    assert 0 < page.locator("blockquote").first.bounding_box()["y"] < 600
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    page.emulate_media(media="print")
    bar = page.locator(".topic rect").first  # a shape, as a printer drops backgrounds
    assert bar.bounding_box()["width"] > 20 and bar.evaluate("bar => getComputedStyle(bar).fill") == "rgb(191, 63, 41)"


def test_a_quote_gives_the_row_of_the_spreadsheet_and_the_page_says_what_it_covers(show):
    lines = ["Export of May", "", "id,text,date,shop", f'1,"{SENTENCE}\nBye",2024-05-01,A', "", "2,,2024-05-02,A"]
    lines += [
        "3,The staff was awful.,2024-05-03,B",
        "4,We came on a Tuesday.,n/a,B",
        "5,we came on a tuesday.,2024-05-04,B",
    ]
    Path("a.csv").write_text("\n".join(lines))
    Path("groups.yaml").write_text("people: [staff]\npets: [dog]")
    page = show("a.csv", "--groups", "groups.yaml")
    page.click("button.topic:has-text('people')")
    assert page.inner_text("blockquote small") == "Row 7 · 2024-05-03 · B"
    assert [line.split(",")[0] for line in page.locator("#coverage li").all_inner_texts()] == [
        "2 reviews gave no result.",
        "1 review had no text",
        "1 review repeated an earlier text",
        "1 review had no usable date.",
    ]
    page.click("#read-undated")
    assert page.inner_text("#coverage blockquote p") == "We came on a Tuesday."
    assert "No aspect belongs to this group: pets." in page.inner_text("#coverage")


def test_text_stays_text_and_long_quotes_open(show):
    rows = [saved(MARKUP, "<b>soup</b>", **{"<u>": "<i>South"})] * 2 + [saved("Ok", None, **{"<u>": "x"})]
    rows += [saved("x " * 400 + "طاولة مكسورة", "طاولة"), saved("See http://a.example/menu", "menu")]
    page = show(rows, "--title", "<u>May")
    assert list(shares(page)) == ["<b>soup</b>", "طاولة"]
    page.click("button.topic")
    assert page.locator("mark").all_inner_texts() == ["<b>soup</b>"] * 2 and MARKUP in page.inner_text(".quotes")
    assert page.title() == "<u>May" and page.locator("img, i, u, mark b").count() == 0
    page.locator("button.topic").last.click()
    assert len(page.inner_text("blockquote p[dir=auto]")) < 200
    page.get_by_role("button", name="Read all").click()
    assert page.inner_text("blockquote p") == rows[3]["text"]


@pytest.mark.parametrize(("query", "count"), [("seats", 2), ("cancel", 1), ("BATTERY", 1), ("eat", 0), ("(", 0)])
def test_search_reads_the_texts(show, query, count):
    page = show([saved("Hard seat", "seat"), saved("Seats were cancelled", None), saved("No batteries", None)])
    page.fill("#search", query)
    page.wait_for_selector("#found h2")
    assert page.locator("#found blockquote").count() == count


def test_many_groups_work_and_ratings_are_in_order(show, reviews):
    page = show([row | {"shop": f"Shop {number % 100}"} for number, row in enumerate(reviews)])
    assert page.locator("#value option").count() == 101
    page.select_option("#column", label="rating")
    assert page.locator("#groups td:first-child").all_inner_texts() == ["1", "2", "3", "4", "5"]


def test_a_page_that_holds_only_some_texts_counts_all_and_quotes_each_topic(show, reviews, monkeypatch):
    monkeypatch.setattr(quoting, "PAGE_BYTES", 0)
    monkeypatch.setattr(quoting, "LEAST_TEXT_BYTES", 5000)
    page = show(reviews)
    assert shares(page) == expected_shares(reviews)
    assert int(re.search(r"texts of (\d+) of the 600 rows", page.inner_text("#coverage"))[1]) < 100
    page.click("button.topic:has-text('rare')")
    assert page.locator("blockquote").count() > 0
