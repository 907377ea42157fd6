import datetime
import shutil
import sqlite3
from contextlib import closing

import pandas
import pytest
from datasets import Dataset
from transformers import pipeline

from aspect_sentiment import Analysis, analyse, find_topics
from aspect_sentiment.analysis.contents import stored_contents
from aspect_sentiment.analysis.matching import Added
from aspect_sentiment.store import findings
from support.tiny import SENTENCE, THINGS, opinion_reviews

TEXTS = list(dict.fromkeys(row["text"] for row in opinion_reviews()))
GOOD, BAD, PLAIN = "The pasta was great.", "The staff was awful.", "We came on a Tuesday."
TOPICS = ["pasta", "staff", "service"]


def codes_of(analysis):
    return {(row.review, row.topic, row.label) for row in analysis.codes().itertuples()}


def piped(pipe, texts, topics):
    results = pipe(texts, topics=topics)
    return {
        (number, each["topic"], each["label"]) for number, own in enumerate(results) for each in own if each["topic"]
    }


@pytest.mark.parametrize("kind", [list, iter, pandas.Series, "frame", "dataset", "path", "paths"])
def test_every_source_gives_the_pipelines_codes(topical_pipe, tmp_path, kind):
    texts = [GOOD, BAD, SENTENCE, PLAIN]
    frame = pandas.DataFrame({"Review": texts})
    for name, part in (("all", frame), ("a", frame[:2]), ("b", frame[2:])):
        part.to_csv(tmp_path / f"{name}.csv", index=False)
    named = {"frame": frame, "dataset": Dataset.from_pandas(frame), "path": str(tmp_path / "all.csv")}
    named["paths"] = [tmp_path / "a.csv", tmp_path / "b.csv"]
    analysis = analyse(named[kind] if kind in named else kind(texts), TOPICS, topical_pipe)
    assert analysis.reviews()["text"].tolist() == texts
    assert codes_of(analysis) == piped(topical_pipe, texts, TOPICS) >= {(0, "pasta", "positive")}
    assert analysis.codes()["parent"].tolist() == [None] * len(codes_of(analysis))


def test_each_review_meets_the_encoder_once(topical_pipe, store, encoded, tmp_path):
    analysis = analyse(TEXTS, model=topical_pipe, store=store)
    found = analysis.topics
    analysis.set_topics({"pasta": "what we ate", "staff": ["awful staff"]})
    analysis.report(tmp_path / "report.html")
    assert analysis.add([*TEXTS[5:], GOOD]) == Added(new=1, known=len(TEXTS) - 5)
    assert encoded == [*TEXTS, GOOD]
    assert codes_of(analysis) == piped(topical_pipe, [*TEXTS, GOOD], analysis.topics)
    assert analysis.topics["pasta"] == {"description": "what we ate"}
    assert found.keys() == find_topics(TEXTS, model=topical_pipe).keys()


def test_vectors_of_both_precisions_give_the_codes(topical_pipe, monkeypatch):
    monkeypatch.setattr(findings, "FINE_REVIEWS", 20)
    analysis = analyse(TEXTS, THINGS, topical_pipe)
    expected = piped(topical_pipe, TEXTS, THINGS)
    assert len(codes_of(analysis) ^ expected) <= len(expected) / 100
    found = stored_contents(analysis.database).findings
    vectors = found.vectors(pandas.RangeIndex(1, len(found.review), 3).to_numpy())
    assert (vectors**2).sum(axis=1) == pytest.approx(1, abs=0.02)


def test_a_store_needs_its_model_only_for_new_phrases_and_new_reviews(topical, store, tmp_path):
    model = shutil.copytree(topical, tmp_path / "model")
    with analyse([GOOD, BAD], TOPICS, model, store) as analysis:
        before = codes_of(analysis)
    shutil.rmtree(model)
    analysis = Analysis.open(store)
    analysis.set_topics(["staff"])
    assert codes_of(analysis) == {code for code in before if code[1] == "staff"}
    assert analysis.add([GOOD]) == Added(known=1)
    with pytest.raises(FileNotFoundError, match="not a ready model"):
        analysis.set_topics(["screen"])
    assert list(analysis.topics) == ["staff"]


def test_equal_rows_are_different_reviews(topical_pipe):
    analysis = analyse([GOOD] * 3, TOPICS, topical_pipe)
    assert analysis.add([GOOD] * 2 + [BAD]) == Added(new=1, known=2)
    assert analysis.add([GOOD] * 5) == Added(new=2, known=3)
    assert analysis.reviews()["review"].tolist() == list(range(6))


def test_a_later_export_is_matched_by_name_in_any_format(topical_pipe, tmp_path):
    (tmp_path / "a.csv").write_text(f"text,rating,date,Shop\n{GOOD},5,2024-01-05,Quay\n{GOOD},1,2024-01-05,Hill\n")
    analysis = analyse(tmp_path / "a.csv", TOPICS, topical_pipe)
    days = [datetime.datetime(2024, 1, 5), datetime.datetime(2024, 2, 1)]
    later = {"shop": "Hill", "DATE": days, "Text": [GOOD, BAD], "Rating": [1.0, 5.0], "table": [7, 8]}
    assert analysis.add(pandas.DataFrame(later)) == Added(new=1, known=1)
    reviews = analysis.reviews()
    assert list(reviews) == ["review", "text", "rating", "date", "Shop", "table"]
    assert (reviews["rating"].tolist(), reviews["date"].dt.month.tolist()) == ([5, 1, 5], [1, 1, 2])
    assert reviews["table"].tolist()[1:] == [7, 8]

    renamed = pandas.DataFrame({"words": [BAD, SENTENCE], "mark": [5, 2], "date": days[1], "Shop": "Hill"})
    with pytest.raises(ValueError, match=r"lacks the column 'text'.*`text_column`"):
        analysis.add(renamed)
    with pytest.raises(ValueError, match=r"lacks the column 'rating'.*`rating_column`"):
        analysis.add(renamed, text_column="words")
    assert analysis.add(renamed, text_column="words", rating_column="mark") == Added(new=1, known=1)


def test_ratings_on_another_scale_are_converted_only_when_it_is_named(topical_pipe):
    analysis = analyse([{"text": GOOD, "rating": 5}, {"text": BAD, "rating": 1}], TOPICS, topical_pipe)
    later = [{"text": SENTENCE, "rating": 10}, {"text": PLAIN, "rating": 1}]
    with pytest.raises(ValueError, match="`rating_scale`"):
        analysis.add(later)
    analysis.add(later, rating_scale="1-10")
    assert analysis.reviews()["rating"].tolist() == [5, 1, 5, 1]


def test_a_word_does_not_change_its_step_because_an_export_lacks_another(topical_pipe):
    steps = ["Poor", "Fair", "Good", "Very good", "Excellent"]
    analysis = analyse([{"text": GOOD, "rating": step} for step in steps], TOPICS, topical_pipe)
    later = [{"text": BAD, "rating": step} for step in steps[:4]]
    with pytest.raises(ValueError, match=r"'poor' seems to be 2, and in the earlier exports it was 1.*`rating_scale`"):
        analysis.add(later)
    analysis.add(later, rating_scale=steps)
    assert analysis.reviews()["rating"].tolist() == [1, 2, 3, 4, 5, 1, 2, 3, 4]


def keyed(*rows):
    return [{"id": key, "text": text, "shop": shop} for key, text, shop in rows]


JANUARY = keyed(("a", GOOD, "Quay"), ("b", GOOD, "Quay"), ("c", PLAIN, "Quay"))


@pytest.mark.parametrize("first_key", ["id", None])
def test_with_a_key_an_edited_review_replaces_its_old_self(topical_pipe, encoded, first_key):
    analysis = analyse(JANUARY, TOPICS, topical_pipe, key_column=first_key)
    february = keyed(("a", BAD, "Quay"), ("b", GOOD, "Hill"), ("c", PLAIN, "Quay"), ("d", SENTENCE, "Hill"))
    assert analysis.add(february, key_column="id") == Added(new=1, known=1, changed=2)
    assert encoded[3:] == [BAD, SENTENCE]
    assert analysis.add(JANUARY) == Added(known=3)
    assert analysis.reviews()[["id", "text", "shop"]].to_dict("records") == february
    assert codes_of(analysis) == piped(topical_pipe, [row["text"] for row in february], TOPICS)


def test_a_column_that_came_later_is_filled_in_and_kept_up_to_date(topical_pipe):
    analysis = analyse(JANUARY, TOPICS, topical_pipe, key_column="id")
    assert analysis.add([row | {"state": "open"} for row in JANUARY]) == Added(known=3)
    assert analysis.add([row | {"state": "closed"} for row in JANUARY[:1]]) == Added(changed=1)
    assert analysis.reviews()["state"].tolist() == ["closed", "open", "open"]


@pytest.mark.parametrize("reading", [{}, {"question": "Why?"}, {"text_column": ["text", "more"]}])
@pytest.mark.parametrize("first_key", ["id", None])
def test_taking_back_exports_restores_the_reviews_and_checks_that_they_edited(topical_pipe, store, first_key, reading):
    analysis = analyse(JANUARY, TOPICS, topical_pipe, store, key_column=first_key)
    analysis.teach([{"review": each.review, "topic": "service"} for each in analysis.to_check(3)])

    def state():
        tables = analysis.reviews(), analysis.findings().round(3), analysis.codes()
        return (
            [table.to_json(date_format="iso") for table in tables],
            [analysis.coded(n) for n in range(3)],
            analysis.extent(),
        )

    february = keyed(("a", BAD, "Quay"), ("b", GOOD, "Hill"), ("c", PLAIN, "Quay"), ("d", SENTENCE, "Hill"))
    february = [row | {"more": BAD if row["id"] == "d" else ""} for row in february]
    march = [row | {"text": f"{row['text']} Zebulon."} for row in february]
    states = []
    for rows in (february, march):
        states.append(state())
        analysis.add(rows, key_column="id", **reading)
    assert analysis.coded(0).check is None
    for before in reversed(states):
        analysis.cut_back(before[-1])
        assert state() == before
    assert analysis.add(february, key_column="id").new == 1


def test_an_edited_reviews_old_words_stay_only_for_undoing_and_until_it_is_removed(topical_pipe, store):
    analysis = analyse(keyed(("a", "Zebulon.", "Quay")), TOPICS, topical_pipe, store, key_column="id")
    analysis.add(keyed(("a", "Ysolde.", "Quay")))
    extent = analysis.extent()
    analysis.add(keyed(("a", GOOD, "Quay")))
    assert b"Zebulon" not in store.read_bytes() and b"Ysolde" in store.read_bytes()
    analysis.remove("a")
    analysis.cut_back(extent)
    assert b"Ysolde" not in store.read_bytes() and not len(analysis)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (keyed(("x", GOOD, "Quay"), ("x", BAD, "Quay")), "rows 1 and 2 differ, but both have the key 'x'"),
        (keyed(("x", GOOD, "Quay"), ("", BAD, "Quay")), "row 2: the key 'id' is empty"),
        ([BAD], "lacks the column 'id'"),
    ],
)
def test_keys_that_tell_no_reviews_apart_are_refused(topical_pipe, rows, message):
    analysis = analyse(JANUARY, TOPICS, topical_pipe, key_column="id")
    with pytest.raises(ValueError, match=message):
        analysis.add(rows)
    assert len(analysis) == 3


def test_a_removed_review_leaves_no_trace_and_stays_away(topical_pipe, store):
    secret = keyed(("customer-77", f"{BAD} Signed, Zebulon.", "Wharfside"))
    analysis = analyse(JANUARY + secret, TOPICS, topical_pipe, store, key_column="id")
    with pytest.raises(ValueError, match="No review has the key 'z'"):
        analysis.remove(["a", "z"])
    assert (analysis.remove("customer-77"), analysis.remove("customer-77")) == (1, 0)
    assert not any(words in store.read_bytes() for words in (b"Zebulon", b"Wharfside", b"customer-77"))
    assert analysis.add(secret + keyed(("e", BAD, "Hill"))) == Added(new=1, removed=1)
    assert analysis.reviews()["review"].tolist() == [0, 1, 2, 4]
    assert stored_contents(analysis.database).codes.review.tolist() == [0, 1, 3]


def test_checks_outrank_the_model_and_outlive_topics_and_models(topical, topical_pipe, store, encoded, capsys):
    analysis = analyse([GOOD, BAD], TOPICS, topical_pipe, store)
    with closing(sqlite3.connect(store)) as tool, tool:
        tool.execute("INSERT INTO checks (review, is_random, asked) VALUES (0, 1, '[0, 1, 2]')")
        tool.execute("INSERT INTO check_codes VALUES (0, 2, 'negative')")
    checked = {(0, "service", "negative"), (1, "staff", "negative")}
    assert codes_of(analysis) == checked
    assert stored_contents(analysis.database).findings.review.tolist() == [1]
    analysis.set_topics(["pasta", "staff"])
    assert codes_of(analysis) == {(1, "staff", "negative")}
    analysis.set_topics(["Service", "pasta", "staff"])

    other = pipeline("aspect-sentiment", model=topical)
    next(other.model.encoder.parameters()).data += 1e-4
    analysis = Analysis.open(store, other)
    assert len(analysis.findings()) == 2 and encoded == [GOOD, BAD]
    analysis.add([PLAIN])
    assert "analysed again" in capsys.readouterr().err and encoded == [GOOD, BAD, GOOD, BAD, PLAIN]
    assert codes_of(analysis) == {(0, "Service", "negative"), (1, "staff", "negative")}


def test_a_model_without_topics_lists_aspects(trained_pipe, tmp_path):
    analysis = analyse([SENTENCE], model=trained_pipe)
    assert analysis.topics is None and analysis.codes().empty
    assert list(analysis.findings()) == ["review", "aspect", "start", "end", "label", "score"]
    assert analyse([SENTENCE], model=trained_pipe, aspects="Service").findings()["aspect"].tolist() == ["Service"]
    analysis.report(tmp_path / "report.html")
    with pytest.raises(ValueError, match="no head for topics"):
        analysis.set_topics(TOPICS)


def test_several_answers_are_one_review(topical_pipe):
    rows = [{"pros": GOOD, "cons": BAD}, {"pros": "", "cons": f"\ud83d\x00 {BAD}"}]
    findings = analyse(rows, TOPICS, topical_pipe, text_column=["pros", "cons"]).findings().dropna(subset="aspect")
    said = findings[["review", "column", "aspect"]].to_numpy().tolist()
    assert said[:2] == [[0, "pros", "pasta"], [0, "cons", "staff"]] and [1, "cons", "staff"] in said


def test_a_model_that_judges_whole_texts_gives_the_pipelines_findings(build, tmp_path):
    pipe = pipeline("aspect-sentiment", model=build(tagger=True, opinions=True, topics=True, codes=True))
    analysis, names = analyse(TEXTS[:12], THINGS, pipe), ["aspect", "opinion", "label", "request", "topic"]
    expected = [[each[name] for name in names] for own in pipe(TEXTS[:12], topics=THINGS) for each in own]
    assert analysis.findings()[names].to_numpy().tolist() == expected
    assert codes_of(analysis) >= piped(pipe, TEXTS[:12], THINGS)
    analysis.report(tmp_path / "report.html")


def test_contact_details_stay_in_the_store_and_leave_it_only_if_asked(topical_pipe, tmp_path):
    analysis, page = analyse([f"{BAD} Write to jo@example.com"], TOPICS, topical_pipe), tmp_path / "report.html"
    for keep_contacts in (False, True):
        analysis.report(page, keep_contacts=keep_contacts)
        assert ("jo@example.com" in page.read_text(encoding="utf-8")) == keep_contacts
    assert "staff" in analysis._repr_html_() and "jo@" not in analysis._repr_html_()
    assert "jo@example.com" in analysis.reviews()["text"][0]


def test_what_was_said_of_one_export_holds_for_the_next(topical_pipe):
    said = {"date_format": "%d/%m/%Y", "rating_column": ""}
    analysis = analyse([{"text": GOOD, "date": "01/02/2024", "rating": 5}], TOPICS, topical_pipe, **said)
    analysis.add([{"text": BAD, "date": "02/03/2024", "rating": 1}])
    reviews = analysis.reviews()
    assert reviews["date"].dt.month.tolist() == [2, 3] and reviews["rating"].isna().all()


def test_an_export_that_a_spreadsheet_saved_again_is_known(topical_pipe):
    first = {"id": "007", "text": "It's great pasta.", "date": "2024-01-25", "rating": "5", "seen": "2024-02-01 00:00"}
    again = {"id": 7, "text": "It\u2019s great pasta. ", "date": "25/01/2024", "rating": "5/5", "seen": "2024-02-01"}
    assert analyse([first] * 2, TOPICS, topical_pipe).add([again] * 3) == Added(new=1, known=2)


def test_an_export_that_is_read_in_another_way_changes_its_reviews(topical_pipe, encoded):
    rows = [{"text": GOOD, "date": "01/02/2024"}]
    analysis = analyse(rows, TOPICS, topical_pipe, date_format="%m/%d/%Y")
    assert analysis.add(rows, date_format="%d/%m/%Y") == Added(changed=1)
    assert analysis.reviews()["date"].dt.month.tolist() == [2] and encoded == [GOOD]


def test_a_column_that_makes_known_reviews_look_new_is_named_in_the_report(topical_pipe):
    analysis = analyse([{"text": SENTENCE * 2, "table": 1}], TOPICS, topical_pipe)
    assert analysis.add([{"text": SENTENCE * 2, "table": 2}]) == Added(new=1)
    assert "they differ in 'table'" in stored_contents(analysis.database).warnings[0]
