import json
import re
from pathlib import Path

import pytest

from support.checks import assert_same, write_jsonl
from support.tiny import SENTENCE

MARKUP = "😀 </script><img src=x onerror=\"document.title='ran'\"> Cold <b>soup</b>"


def saved(text, term, label, **columns):
    start = text.index(term)
    return {
        "text": text,
        **columns,
        "predictions": [{"aspect": term, "start": start, "end": start + len(term), "label": label, "score": 0.9}],
    }


def data_of(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', Path(path).read_text(encoding="utf-8"))[1])


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "parquet"])
def test_saved_predictions_give_the_report_of_the_reviews(command, suffix):
    lines = [
        f"- {SENTENCE},a,2024-01-05",
        ",b,",
        "The staff was great.,A,2024-01-09",
        "The staff was great.,b,2024-01-09",
    ]
    Path("a.csv").write_text("\n".join(["text,label,Date", *lines]))
    command("report", "a.csv", "-o", "direct.html")
    command("predict", "-i", "a.csv", "-o", f"saved.{suffix}")
    command("report", "--input", f"saved.{suffix}", "--model", "./not-needed")
    data = data_of("report.html")
    assert_same(data, data_of("direct.html"))
    assert data["reviews"] == 4 and data["trend"]["reviews"] == [0, -1, 4, 4] and "staff" in data["aspects"]
    assert data["breakdowns"] == [{"name": "label", "values": ["a", "b"], "reviews": [0, 1, 0, 1]}]


def test_the_page_ranks_aspects_and_shows_quotes_as_text(command, page):
    rows = [saved(f"Nice Tables, visit {n}", "Tables", "positive", shop="North", date="2024-03-01") for n in range(9)]
    rows += [saved("x " * 400 + "wobbly table", "table", "negative", shop="<i>South", date="2024-03-03")]
    rows += [saved(MARKUP, "<b>soup</b>", "negative", shop="<i>South", date="2024-03-03")] * 2
    command("report", write_jsonl(Path("a.jsonl"), rows), "--title", "<u>May")
    page.goto(Path("report.html").resolve().as_uri())
    assert page.locator("#aspects .name").all_inner_texts() == ["Tables", "<b>soup</b>"]
    assert page.locator("#aspects .bar button").all_inner_texts() == ["90%", "10%", "100%"]
    assert page.locator("#complaints .count").all_inner_texts() == ["2", "1"]
    page.click("#complaints .bar button")
    assert page.locator("#quotes mark").all_inner_texts() == ["<b>soup</b>"] * 2 and MARKUP in page.inner_text(
        "#quotes"
    )
    assert page.locator("#breakdown .name").all_inner_texts() == ["<i>South"]
    assert page.title() == "<u>May" and page.locator("img, b, i, u").count() == 0
    page.click("#aspects .name")
    page.click("#trend .bar:last-child button")
    assert re.match(r"…(x )+wobbly table row 10, negative", page.inner_text("#quotes blockquote"))
    page.click("#breakdown .bar button")
    page.click("#quotes .link")
    assert page.locator("#quotes blockquote").count() == 9
