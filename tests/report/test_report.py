import json
import re
from pathlib import Path

import pytest
import torch

from aspect_sentiment.analysis.facets import FacetOptions, read_facets
from aspect_sentiment.analysis.reasons import Wording, name_reasons, wording_of
from support.checks import assert_same, write_jsonl
from support.tiny import SENTENCE, THINGS, opinion_reviews


def data_of(path="report.html"):
    return json.loads(re.search(r'id="data">(.*?)</script>', Path(path).read_text(encoding="utf-8"))[1])


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "parquet"])
@pytest.mark.parametrize("with_topics", [False, True])
def test_saved_predictions_give_the_report_of_the_reviews(command, topical, suffix, with_topics):
    lines = [f"- {SENTENCE},a,2024-01-05", ",b,", *["Slow. The pasta was great.,A,2024-01-09"] * 2]
    Path("a.csv").write_text("\n".join(["text,label,Date", *lines]))
    flags = ["--topic", "pasta", "--topic", "service", "--model", topical] if with_topics else []
    command("report", "a.csv", "-o", "direct.html", *flags)
    command("predict", "-i", "a.csv", "-o", f"saved.{suffix}", *flags)
    command("report", "--input", f"saved.{suffix}", "--model", topical if with_topics else "./not-needed")
    data, direct = data_of(), data_of("direct.html")
    for key in ("texts", "states", "days", "columns", "mentions", "topics", "reasons"):
        assert_same(data[key], direct[key])
    assert data["days"] == [19727, None, 19731, 19731] and "pasta" in data["topics"]
    assert [(column["values"], column["reviews"]) for column in data["columns"]] == [(["a", "b"], [0, 1, 0, 0])]


def test_topics_are_found_unless_aspects_are_asked_for_or_the_texts_are_few(command, topical):
    source = write_jsonl(Path("a.jsonl"), [{"text": row["text"]} for row in opinion_reviews()])
    command("report", source, "--model", topical)
    assert data_of()["heading"] == "Topics" and len(set(data_of()["topics"]) & set(THINGS)) >= 3
    command("report", source, "--model", topical, "--aspect", "pasta")
    assert (data_of()["heading"], data_of()["topics"][1:]) == ("Aspects", ["pasta"])
    command("report", write_jsonl(Path("b.jsonl"), [{"text": "Slow. The pasta was great."}]), "--model", topical)
    assert [data_of()["topics"][mention[1]] for mention in data_of()["mentions"]] == ["Names no aspect", "pasta"]


def test_two_text_columns_are_one_review(command):
    Path("a.csv").write_text("pros,cons\nThe pasta was great.,The staff was awful.\n")
    command("report", "a.csv", "--text-column", "pros", "--text-column", "cons")
    (text,) = data_of()["texts"]
    assert [text[mention[5] : mention[6]] for mention in data_of()["mentions"]] == ["pasta", "staff"]


def test_ratings_as_people_write_them():
    cells = [4, "4,5", " 3/5", "2 stars", "5.0 out of 5 stars", "★★★☆☆", "1 - Poor", "n/a", None, "2024-05-01"]
    assert read_facets({"Stars": cells}, FacetOptions(), "a")["ratings"] == [4, 4.5, 3, 2, 5, 3, 1, None, None, None]
    assert "no ranking" in read_facets({"Stars": ["good"]}, FacetOptions(), "a")["notes"][0]
    with pytest.raises(ValueError, match="holds no ratings"):
        read_facets({"mark": ["good"]}, FacetOptions(rating_column="mark"), "a")


def test_the_placeholder_date_of_exports_is_no_date():
    cells = ["1970-01-01", "1970-01-02", "2026-01-01"]
    assert read_facets({"date": cells}, FacetOptions(), "a")["days"] == [None, 1, 20454]


def test_similar_opinions_are_one_reason_within_a_heading():
    axes = dict(zip(("no room", "tight", "hard"), torch.eye(3), strict=True))
    axes["cramped"] = 0.9 * axes["no room"] + 0.43 * axes["tight"]
    said = [
        ("a", 0, "no room"),
        ("a", 1, "no room"),
        ("a", 2, "cramped"),
        ("a", 3, "hard"),
        ("a", 3, "hard"),
        ("b", 4, "cramped"),
    ]
    wordings = [Wording(heading, review, key, key) for heading, review, key in said]
    assert name_reasons(wordings, lambda keys: torch.stack([axes[k] for k in keys])) == ["no room"] * 3 + [None] * 3
    assert name_reasons(wordings, None) == ["no room"] * 2 + [None] * 4
    assert wording_of("The Seats were hard", [(15, 19), (4, 9)]) == "seats were hard"
    assert wording_of("Seats, as my wife says too, hard", [(0, 5), (28, 32)]) == "seats … hard"
