import json
import sqlite3
from contextlib import closing

import pandas
import pytest

from aspect_sentiment import Analysis, analyse, result_schema
from aspect_sentiment.analysis.analyser import Analyser
from aspect_sentiment.analysis.contents import stored_contents
from aspect_sentiment.analysis.saved_contents import saved_contents
from aspect_sentiment.reviews.options import ReadingOptions
from aspect_sentiment.store.codebook import topic_ids
from support.tiny import opinion_reviews

BOTH = "Slow. The staff was awful."
TEXTS = [BOTH, "We came on a Tuesday.", *dict.fromkeys(row["text"] for row in opinion_reviews())]
TOPICS = {"pasta": "what we ate", "staff": {"parent": "People"}, "service": {"parent": "people"}}


@pytest.fixture
def analysis(topical_pipe, store):
    with analyse(TEXTS, TOPICS, topical_pipe, store) as made:
        yield made


def reviews_of(analysis, *topics):
    codes = analysis.codes()
    return set(codes[codes.topic.isin(topics)].review)


def outline(analysis):
    return [entry.name if entry.parent is None else f"- {entry.name}" for entry in analysis.codebook.entries(0)]


def assert_the_pipeline_agrees(analysis, pipe):
    results = pipe(TEXTS, topics=json.loads(json.dumps(analysis.topics)))
    piped = {(n, r["topic"], r.get("parent"), r["label"]) for n, own in enumerate(results) for r in own if r["topic"]}
    assert set(analysis.codes().itertuples(index=False, name=None)) == piped


def check(store, review, *topics):
    with closing(sqlite3.connect(store)) as tool, tool:
        asked = "SELECT ?, 1, json_group_array(id) FROM topics"
        tool.execute(f"INSERT INTO checks (review, is_random, asked) {asked}", [review])
        for name in topics:
            tool.execute(
                "INSERT INTO check_codes (review, topic, label) SELECT ?, id, 'negative' FROM topics WHERE name = ?",
                [review, name],
            )


def test_a_parent_counts_a_review_once(analysis, topical_pipe):
    pasta, people, staff, service = analysis.codebook.entries()
    assert (people.name, people.is_parent, staff.parent) == ("People", True, people.id)
    assert people.reviews == len(reviews_of(analysis, "staff", "service")) < staff.reviews + service.reviews
    assert pasta.labels["positive"] == len(analysis.codes().query("topic == 'pasta' and label == 'positive'")) > 0
    assert all("pasta" in quote.text[quote.start : quote.end] for quote in pasta.quotes) and pasta.quotes
    assert analysis.codebook.unfitted().reviews == len(TEXTS) - analysis.codes().review.nunique() > 0
    assert analysis.findings().query("review == 0").parent.tolist() == ["People", "People"]
    assert [topic.parent for topic in stored_contents(analysis.database).codebook] == [None, None, 1, 1]
    assert_the_pipeline_agrees(analysis, topical_pipe)


def test_results_have_a_parent_only_with_two_levels(command, topical, topical_pipe, analysis, tmp_path):
    assert "parent" not in topical_pipe(BOTH, topics=["staff"])[0]
    fields = result_schema(topical_pipe, topics=TOPICS).field("results").type.value_type
    assert [field.name for field in fields] == list(topical_pipe(BOTH, topics=TOPICS)[0])
    source, codebook, saved = (tmp_path / name for name in ("in.csv", "codebook.xlsx", "out.csv"))
    pandas.DataFrame({"text": [BOTH]}).to_csv(source, index=False)
    analysis.codebook.export(codebook)
    command("predict", "-i", source, "--topics", codebook, "-o", saved, "--model", topical)
    read = saved_contents(saved, ReadingOptions(), Analyser(topical_pipe)).codebook
    assert [(topic.name, topic.parent) for topic in read] == [("service", 2), ("staff", 2), ("People", None)]


def test_renaming_moving_and_merging_move_no_review_and_need_no_model(analysis, topical_pipe, store, monkeypatch):
    staff, both = reviews_of(analysis, "staff"), reviews_of(analysis, "staff", "pasta")
    monkeypatch.setattr(Analyser, "pipe", None)
    with Analysis.open(store) as other:
        other.codebook.rename("staff", "Front of house")
        other.codebook.move("Front of house", "pasta")
        assert outline(analysis) == ["pasta", "- pasta", "- Front of house", "People", "- service"]
        assert reviews_of(analysis, "Front of house") == staff
        other.codebook.merge(["Front of house"], "pasta", name="Dinner")
    assert reviews_of(analysis, "Dinner") == both
    assert analysis.codebook.entries(0)[1].reviews == len(both)
    assert_the_pipeline_agrees(analysis, topical_pipe)
    with analysis.database.reading():
        ids = topic_ids(analysis.database)
    assert ids["staff"] == ids["front of house"] == ids["pasta / dinner"] != ids["service"]


def test_checks_follow_a_merge_and_come_apart_again(analysis, store):
    check(store, 1, "staff")
    check(store, 0)
    before = analysis.codebook.state()
    analysis.codebook.merge("staff", "pasta")
    assert reviews_of(analysis, "pasta") & {0, 1} == {1}
    assert analysis.codebook.entries(0)[0].reviews == len(reviews_of(analysis, "pasta"))
    check(store, 2, "service")
    analysis.codebook.restore(before)
    assert analysis.codes().query("review < 3")[["review", "topic"]].values.tolist() == [[1, "staff"], [2, "service"]]


EDITS = {
    "add": (lambda book: book.add("screen", "a display", parent="Kit"), "pasta|People|- staff|- service|Kit|- screen"),
    "extend": (lambda book: book.extend({"screen": {"parent": "people"}}), "pasta|People|- staff|- service|- screen"),
    "describe": (lambda book: book.describe("staff", examples=["screen"]), "pasta|People|- staff|- service"),
    "order": (lambda book: book.move("service", "People", before="staff"), "pasta|People|- service|- staff"),
    "split": (lambda book: book.split("pasta", ["screen", "wine"]), "pasta|- screen|- wine|People|- staff|- service"),
    "split off": (lambda book: book.split("staff", ["wine", "staff"]), "pasta|People|- wine|- staff|- service"),
    "merge a parent": (lambda book: book.merge("People", "pasta"), "pasta"),
    "delete": (lambda book: book.delete("staff"), "pasta|People|- service"),
    "delete a parent": (lambda book: book.delete("People"), "pasta|staff|service"),
    "replace": (lambda book: book.replace({"wine": None, "Staff": None}), "wine|Staff"),
}


@pytest.mark.parametrize(("edit", "expected"), EDITS.values(), ids=EDITS)
def test_each_edit_is_undone_and_redone_exactly(analysis, topical_pipe, edit, expected):
    book = analysis.codebook
    before, entries, codes = json.loads(json.dumps(book.state())), book.entries(), analysis.codes()
    edit(book)
    after, edited = book.state(), book.entries()
    assert outline(analysis) == expected.split("|") and after != before
    assert_the_pipeline_agrees(analysis, topical_pipe)
    book.restore(before)
    assert (book.state(), book.entries()) == (before, entries) and analysis.codes().equals(codes)
    book.restore(after)
    assert (book.state(), book.entries()) == (after, edited)


def test_a_codebook_can_be_emptied(analysis):
    before = analysis.codebook.state()
    analysis.codebook.restore([])
    assert analysis.topics is None and analysis.codes().empty and analysis.codebook.unfitted().reviews == len(TEXTS)
    analysis.codebook.restore(before)
    assert 0 in reviews_of(analysis, "staff")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda book: book.add("Staff", parent="New"), "a topic called 'staff' already"),
        (lambda book: book.rename("pasta", " "), "needs a name"),
        (lambda book: book.delete("wine"), "no topic 'wine'"),
        (lambda book: book.move("People", "pasta"), "two levels"),
        (lambda book: book.merge("staff", "pasta", name="service"), "'service' already"),
        (lambda book: book.split("pasta", ["wine"]), "at least two"),
        (lambda book: book.extend([f"topic {number}" for number in range(198)]), "limit of 200"),
    ],
)
def test_a_refused_edit_changes_nothing(analysis, edit, message):
    before = analysis.codebook.state()
    with pytest.raises(ValueError, match=message):
        edit(analysis.codebook)
    assert analysis.codebook.state() == before


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "tsv", "yaml", "json"])
def test_an_export_is_the_same_codebook_here_and_elsewhere(analysis, topical_pipe, tmp_path, suffix):
    book, path = analysis.codebook, tmp_path / f"codebook.{suffix}"
    book.add("=wine, 5 🍷", examples=["red, dry", "a; b"])
    book.add("no", examples=["cold, hard"])
    book.rename("staff", "Crew")
    book.merge("Crew", "service")
    book.rename("pasta", "Food")
    book.describe("People", "who served us")
    before = book.state()
    book.export(path)
    elsewhere = analyse([BOTH], path, topical_pipe)
    assert elsewhere.topics == analysis.topics
    assert [entry.description for entry in elsewhere.codebook.entries(0) if entry.is_parent] == ["who served us"]
    analysis.set_topics(path)
    assert book.state() == before


def test_a_split_is_proposed_from_what_is_said_of_the_topic(analysis):
    book = analysis.codebook
    book.merge("staff", "pasta", name="dinner")
    before, proposal = book.state(), book.propose_split("dinner")
    assert {"pasta", "staff"} <= proposal.topics.keys() and book.state() == before
    book.split("dinner", proposal.topics)
    assert 0 in reviews_of(analysis, "staff") and outline(analysis)[0] == "dinner"
