"""What changes around a review from one export to the next, and what a report is told of its columns."""

import pytest

from aspect_sentiment import analyse
from aspect_sentiment.analysis.contents import stored_contents
from aspect_sentiment.analysis.matching import Added
from aspect_sentiment.report.contents import ReportOptions
from aspect_sentiment.report.writing import figures_of

GOOD, TOPICS = "The pasta was great.", ["pasta", "staff"]
LONG = [f"{GOOD * 4} Visit {number}." for number in range(5)]


def numbered(texts, first=1):
    return [{"#": number, "text": text} for number, text in enumerate(texts, first)]


def test_a_running_number_that_moved_tells_no_reviews_apart(topical_pipe):
    analysis = analyse(numbered([*LONG[:4], GOOD]), TOPICS, topical_pipe)
    assert analysis.add(numbered([*LONG[1:4], GOOD, LONG[4]])) == Added(new=1, known=4)
    assert analysis.add(numbered([GOOD])) == Added(new=1)
    assert analysis.add(numbered(LONG, first=20)) == Added(new=5)


@pytest.mark.parametrize("column", ["thumbsUpCount", "Helpful votes", "repliedAt", "Company response"])
def test_votes_and_replies_tell_no_reviews_apart(topical_pipe, column):
    analysis = analyse([{"text": GOOD, column: None}], TOPICS, topical_pipe)
    assert analysis.add([{"text": GOOD, column: "2"}]) == Added(known=1)


def test_a_review_whose_other_cells_changed_keeps_its_export_and_its_columns(topical_pipe, tmp_path):
    (tmp_path / "a.csv").write_text(f"id,text,votes,shop\n7,{GOOD},0,Quay\n")
    (tmp_path / "b.csv").write_text(f"id,text,votes\n8,{GOOD},0\n7,{GOOD},3\n")
    analysis = analyse(tmp_path / "a.csv", TOPICS, topical_pipe, key_column="id")
    assert analysis.add(tmp_path / "b.csv") == Added(new=1, changed=1)
    reviews = stored_contents(analysis.database).reviews
    assert (reviews.exports, reviews.rows) == (["a.csv", "b.csv"], [2, 2])
    assert reviews.columns == {"votes": ["3", "0"], "shop": ["Quay", None]}


def test_the_dates_are_groups_only_if_asked_for_and_a_turned_scale_says_so(topical_pipe):
    rows = [{"text": GOOD, "month": month, "grade": 1} for month in ("2024-01", "2024-02") for _ in range(5)]
    contents = stored_contents(analyse(rows, TOPICS, topical_pipe, rating_column="grade", rating_scale="5-1").database)
    assert figures_of(contents, ReportOptions()).material.categories == []
    assert figures_of(contents, ReportOptions(by=["month"])).material.categories[0].values == ["2024-01", "2024-02"]
    assert (contents.reviews.ratings.name, contents.reviews.ratings.values[0]) == ("grade (turned round)", 5)
