"""Drawing, checking, teaching and measuring, on a stored analysis."""

import copy
import json

import openpyxl
import pandas
import pytest
from fastapi.testclient import TestClient
from transformers import pipeline

from aspect_sentiment import Analysis, analyse
from aspect_sentiment.analysis.contents import stored_contents
from aspect_sentiment.server.app import build_app
from support.checks import run_python
from support.teaching import TEXTS, TOPICS, TRUTH, codes_of, f1_on, true_codes, true_rows

ALL = range(len(TEXTS))
HALF, REST = ALL[::2], ALL[1::2]


def check_at_random(analysis, count):
    drawn = [each.review for each in analysis.to_check(count)]
    for review in drawn:
        analysis.check(review, TRUTH[TEXTS[review]])
    return drawn


def piped(pipe, topics):
    results = enumerate(pipe(TEXTS, topics=topics))
    return {(number, each["topic"], each["label"]) for number, own in results for each in own if each["topic"]}


@pytest.fixture
def other_pipe(topical_pipe):
    model = copy.deepcopy(topical_pipe.model)
    model.topic_head.bias.data += 0.01
    return pipeline("aspect-sentiment", model=model)


def test_checks_win_and_teach_the_rest(analysis):
    before = f1_on(analysis, REST)
    analysis.teach(true_rows(HALF, by="text"))
    assert codes_of(analysis, HALF) == true_codes(HALF)
    assert f1_on(analysis, REST) > before + 0.05


def test_what_was_taught_travels_as_json_and_only_to_its_model(analysis, topical_pipe, other_pipe):
    analysis.teach(true_rows(HALF))
    topics = json.loads(json.dumps(analysis.topics))
    found = analysis.findings().dropna(subset="topic")
    assert piped(topical_pipe, topics) == set(zip(found.review, found.topic, found.label, strict=True))
    assert piped(topical_pipe, topics) != piped(topical_pipe, TOPICS)
    assert codes_of(analyse(TEXTS, topics, topical_pipe), REST) == codes_of(analysis, REST)
    for use in (lambda: other_pipe("Fine.", topics=topics), lambda: analyse(TEXTS, topics, other_pipe)):
        with pytest.raises(ValueError, match="taught with another model"):
            use()
    topics["pasta"]["taught"]["terms"] = "AAAA"
    with pytest.raises(ValueError, match="'pasta' is damaged"):
        topical_pipe("Fine.", topics=topics)


def test_the_server_takes_taught_topics_and_refuses_another_models(analysis, topical_pipe, other_pipe):
    analysis.teach(true_rows(HALF))
    body = {"inputs": "The screen was great.", "parameters": {"topics": analysis.topics}}
    own, other = (
        TestClient(build_app(pipe, 10**6, 8, 8, hosts=None)).post("/", json=body) for pipe in (topical_pipe, other_pipe)
    )
    assert [result["topic"] for result in own.json()] == ["service"]
    assert other.status_code == 400 and "taught with another model" in other.text


def test_checks_and_lessons_outlive_new_reviews_edits_and_models(analysis, store, topical_pipe, other_pipe):
    analysis.teach(true_rows(HALF))
    taught = codes_of(analysis)
    with Analysis.open(store, topical_pipe) as again:
        again.add([{"id": "new", "text": TEXTS[1]}])
    assert {code[1:] for code in codes_of(analysis, [len(TEXTS)])} == {code[1:] for code in codes_of(analysis, [1])}
    analysis.codebook.rename("pasta", "menu")
    assert codes_of(analysis, ALL) == {(r, topic.replace("pasta", "menu"), label) for r, topic, label in taught}
    analysis.codebook.rename("menu", "pasta")
    analysis.codebook.merge("service", into="staff")
    merged = {(r, topic.replace("service", "staff"), label) for r, topic, label in true_codes(HALF)}
    assert codes_of(analysis, HALF) == merged
    with Analysis.open(store, other_pipe) as again:
        again.teach()
        assert codes_of(again, HALF) == merged
        assert other_pipe("Fine.", topics=again.topics) is not None and again.topics["pasta"]["taught"]


@pytest.mark.parametrize("merges", [[("staff", "crew")], [("staff", "team"), ("team", "crew")]])
def test_checks_win_and_measure_after_a_merge_into_a_newer_topic(analysis, merges):
    book, drawn = analysis.codebook, check_at_random(analysis, 40)
    denied = next(r for r in drawn if any(1 in mark.topics for mark in analysis.coded(r).marks))
    analysis.check(denied, [])
    checked = {(r, topic.replace("staff", "crew"), label) for r, topic, label in codes_of(analysis, drawn)}
    crew = book.extend([into for _, into in merges])[-1]
    state, codes = book.state(), codes_of(analysis)
    for topic, into in merges:
        book.merge(topic, into)
    assert any(crew in mark.topics for mark in analysis.coded(denied).marks)
    assert codes_of(analysis, drawn) == checked and analysis.coded(denied).codes == []
    assert analysis.measure().topics[crew].checked == 40
    book.restore(state)
    assert codes_of(analysis) == codes and analysis.measure().topics[crew].checked == 0


def test_a_correction_after_a_merge_keeps_the_other_codes_and_still_measures(analysis):
    (drawn,) = analysis.to_check()
    analysis.check(drawn.review, [("pasta", "neutral"), ("staff", "neutral")])
    crew = analysis.codebook.add("crew")
    analysis.codebook.merge("staff", "crew")
    analysis.correct(drawn.review, ("pasta", "neutral"), None)
    assert analysis.coded(drawn.review).check.codes == ((1, "neutral"),)
    analysis.correct(drawn.review, ("crew", "neutral"), ("crew", "negative"))
    assert codes_of(analysis, [drawn.review]) == {(drawn.review, "crew", "negative")}
    assert analysis.measure().topics[crew].checked == 1


def test_texts_from_outside_teach_without_being_counted(topical_pipe, other_pipe, tmp_path):
    store, rest = tmp_path / "rest.db", [TEXTS[review] for review in REST]
    analysis = analyse(rest, TOPICS, topical_pipe, store)
    right = {(place, *code) for place, text in enumerate(rest) for code in TRUTH[text]}
    before = len(codes_of(analysis) ^ right)
    analysis.teach(true_rows(HALF, by="text"))
    assert len(analysis) == len(rest) and len(codes_of(analysis) ^ right) < before
    assert len(codes_of(analyse(None, model=other_pipe, store=store)) ^ right) < before


def test_a_topic_that_no_check_has_is_left_as_it_was(analysis):
    before = {code for code in codes_of(analysis, REST) if code[1] == "staff"}
    analysis.teach([row | {"topic": None} if row["topic"] == "staff" else row for row in true_rows(HALF)])
    assert before and before == {code for code in codes_of(analysis, REST) if code[1] == "staff"}


def test_only_random_checks_measure(analysis, capsys):
    analysis.teach(true_rows(HALF))
    overall = analysis.accuracy().iloc[0]
    assert (overall.checked, overall.needed) == (0, 30) and overall.isna()["f1"]
    assert "about 30 more are needed" in capsys.readouterr().err
    (doubtful,) = analysis.to_check(random=False)
    analysis.check(doubtful.review, [])
    check_at_random(analysis, 12)
    assert (analysis.measure().overall.checked, analysis.measure().needed) == (12, 18)


def test_a_check_does_not_measure_what_it_taught(analysis):
    """Codes that follow no rule can be learnt by heart, but not foreseen."""
    drawn = [each.review for each in analysis.to_check(60)]
    analysis.teach([{"review": review, "topic": TOPICS[place % 3]} for place, review in enumerate(drawn)])
    measured = analysis.measure()
    found = analysis.findings().dropna(subset="topic")
    ours = {code for code in zip(found.review, found.topic, strict=True) if code[0] in drawn}
    right = {(review, TOPICS[place % 3]) for place, review in enumerate(drawn)}
    assert measured.overall.checked == 60
    assert measured.overall.f1.value < 2 * len(ours & right) / (len(ours) + len(right)) - 0.05


def test_accuracy_and_shares_are_exact_when_all_is_checked_and_reach_the_report(analysis):
    before = f1_on(analysis, ALL)
    analysis.codebook.move("staff", "people")
    analysis.codebook.move("service", "people")
    check_at_random(analysis, len(TEXTS))
    table = analysis.accuracy().set_index("topic")
    assert table.f1["all topics"] == pytest.approx(before)
    people = [{label for topic, label in codes if topic != "pasta"} for codes in TRUTH.values()]
    assert table.share["people"] == table.share_high["people"] == pytest.approx(sum(map(bool, people)) / len(TEXTS))
    assert table.complaint_share["people"] == pytest.approx(sum("negative" in own for own in people) / len(TEXTS))
    with analysis.database.reading():
        contents = stored_contents(analysis.database)
    assert contents.measured.f1.value == pytest.approx(before)
    assert {topic.name: topic.measured.share.value for topic in contents.codebook} == table.share[1:].to_dict()


def test_a_new_export_is_named_and_drawn_from_first(analysis, store, topical_pipe):
    check_at_random(analysis, 35)
    assert not analysis.measure(shares=True).notes
    with Analysis.open(store, topical_pipe) as again:
        again.add([{"id": f"new{number}", "text": text} for number, text in enumerate(TEXTS)])
    assert "None of the 35" in analysis.measure(shares=True).notes[0]
    assert all(each.review >= len(TEXTS) for each in analysis.to_check(15))


def test_one_check_is_saved_corrected_and_taken_back(analysis):
    (first,) = analysis.to_check()
    assert analysis.to_check() == [first] != analysis.to_check(skip=[first.review])
    before = codes_of(analysis)
    assert analysis.check(first.review, [("staff", "neutral")]) is None
    assert codes_of(analysis, [first.review]) == {(first.review, "staff", "neutral")}
    assert analysis.to_check()[0].review != first.review and analysis.measure().unlearnt == 1
    previous = analysis.correct(first.review, ("staff", "neutral"), ("pasta", None))
    assert codes_of(analysis, [first.review]) == {(first.review, "pasta", label) for label in labels_of(first)}
    analysis.restore_check(first.review, json.loads(json.dumps(previous)))
    assert analysis.coded(first.review).check == previous and previous.is_random
    analysis.restore_check(first.review, None)
    assert codes_of(analysis) == before and analysis.to_check() == [first]
    analysis.correct(first.review, None, ("staff", "neutral"))
    assert analysis.measure().overall.checked == 0 and analysis.measure().checks == 1


def labels_of(coded, topic=0):
    """A mention takes the labels of the findings that have its topic."""
    return {mark.label for mark in coded.marks if topic in mark.topics} or {None}


@pytest.mark.parametrize(
    ("review", "codes", "message"),
    [
        (10**6, [], "no review 1000000"),
        (0, [("parking", None)], "no topic 'parking'"),
        (0, [("staff", "x")], "no label"),
    ],
)
def test_a_bad_check_is_named(analysis, review, codes, message):
    with pytest.raises(ValueError, match=message):
        analysis.check(review, codes)


def test_the_workbook_goes_round_and_only_marked_rows_count(command, store, analysis):
    command("sample", store, "--size", 50)
    with pytest.raises(SystemExit, match="No row has yes under 'checked'"):
        command("teach", store, "check.xlsx")
    book = openpyxl.load_workbook("check.xlsx")
    sheet, marked = book["Check"], []
    assert len(sheet.data_validations.dataValidation) >= 9
    for review, _, checked, *cells, drawn in list(sheet.iter_rows(min_row=2))[:48]:
        shown = {(review.value, a.value, b.value) for a, b in zip(cells[::2], cells[1::2], strict=True) if a.value}
        assert shown == codes_of(analysis, [review.value])
        words = [word for code in TRUTH[TEXTS[review.value]] for word in code]
        for place, cell in enumerate(cells):
            cell.value = words[place] if place < len(words) else None
        checked.value = "Yes"
        marked.append((review.value, drawn.value))
    book.save("check.xlsx")
    with pytest.raises(SystemExit, match=r"check\.xlsx"):
        command("sample", store)
    command("teach", store, "check.xlsx")
    assert "no yes under 'checked': 2." in command.said
    assert codes_of(analysis, dict(marked)) == true_codes(dict(marked))
    overall = json.loads(command("accuracy", store, "--json"))[0]
    assert overall["checked"] == sum(drawn == "at random" for _, drawn in marked) >= 28


def test_a_sample_says_nothing_of_a_topic_that_came_after_it(analysis, store, topical_pipe):
    sample = analysis.sample(len(TEXTS))
    with Analysis.open(store, topical_pipe) as again:
        again.codebook.add("battery life")
    analysis.teach(sample.assign(checked=True))
    assert any(topic == "battery life" for _, topic, _ in codes_of(analysis))


def test_checks_outlive_a_new_question_but_not_new_words(analysis, store, topical_pipe):
    drawn = check_at_random(analysis, 10)
    analysis.learn()
    rows = [{"id": f"r{number}", "text": text} for number, text in enumerate(TEXTS)]
    rows[drawn[0]]["text"] = "The staff left."
    with Analysis.open(store, topical_pipe) as again:
        assert again.add(rows, question="What could we improve?").changed == len(TEXTS)
    assert analysis.coded(drawn[0]).check is None and analysis.measure().overall.checked == 9
    assert codes_of(analysis, drawn[1:]) == true_codes(drawn[1:])
    assert analysis.coded(drawn[1]).texts[0].question == "What could we improve?"
    analysis.learn()
    assert analysis.measure().overall.checked == 9 and analysis.codebook.entries()[0].reviews


def test_checks_do_not_say_no_to_a_topic_that_was_away(analysis):
    before = {code for code in codes_of(analysis) if code[1] == "pasta"}
    analysis.codebook.delete("pasta")
    analysis.teach([{"review": review, "topic": "staff"} for review in ALL])
    analysis.codebook.delete("staff")
    analysis.codebook.extend(["pasta", "staff"])
    assert before and before <= codes_of(analysis)
    assert {review for review, topic, _ in codes_of(analysis) if topic == "staff"} == set(ALL)


@pytest.mark.parametrize("by", ["check", "teach", "sample"])
def test_a_topic_that_returns_has_its_old_checks_and_none_from_its_absence(analysis, by):
    early = check_at_random(analysis, 20)
    with_pasta = {code for code in codes_of(analysis, early) if code[1] == "pasta"}
    state = analysis.codebook.state()
    analysis.codebook.delete("pasta")
    late = [each.review for each in analysis.to_check(20)]
    if by == "check":
        for review in early + late:
            analysis.check(review, [])
    elif by == "teach":
        analysis.teach([{"review": review, "topic": None} for review in early + late])
    sample = analysis.sample(20, random=20) if by == "sample" else None
    analysis.codebook.restore(state)
    if sample is not None:
        analysis.teach(sample.assign(checked=True))
    assert with_pasta and with_pasta == {code for code in codes_of(analysis, early) if code[1] == "pasta"}
    ours = {review for review in late if any(0 in mark.topics for mark in analysis.coded(review).marks)}
    assert ours and ours == {review for review, topic, _ in codes_of(analysis, late) if topic == "pasta"}
    assert [measured.checked for measured in analysis.measure().topics.values()] == [20, 40, 40]


def test_a_check_of_a_merged_topic_does_not_say_no_to_its_part(analysis):
    state = analysis.codebook.state()
    analysis.codebook.merge("staff", "service")
    check_at_random(analysis, 10)
    analysis.codebook.restore(state)
    assert [measured.checked for measured in analysis.measure().topics.values()] == [10, 0, 10]


def test_a_coding_finds_its_review_through_the_escapes_of_html(topical_pipe):
    analysis = analyse(["Pasta &amp; wine."], TOPICS, topical_pipe)
    analysis.teach([{"text": "Pasta &amp; wine.", "topic": "staff"}])
    assert analysis.measure().checks == 1


def test_a_csv_sample_goes_round_with_cells_that_begin_like_formulas(topical_pipe, tmp_path):
    path = tmp_path / "check.csv"
    analysis = analyse([f"- {text}" for text in TEXTS[:8]], TOPICS, topical_pipe)
    for topic in TOPICS:
        analysis.codebook.rename(topic, f"+{topic}")
    before = codes_of(analysis)
    analysis.write_sample(path)
    pandas.read_csv(path).assign(checked="yes").to_csv(path, index=False)
    analysis.teach(path)
    assert analysis.measure().checks == 8 and before and codes_of(analysis) == before


def test_a_topic_that_a_coding_has_no_column_for_is_named_and_keeps_its_checks(analysis, capsys):
    analysis.check(0, [("staff", "neutral"), ("service", "neutral")])
    analysis.teach([{"text": text, "pasta": "x", "service": ""} for text in TEXTS[:2]])
    assert "no column for 'staff'" in capsys.readouterr().err
    assert analysis.coded(0).check[:2] == (((0, None), (1, "neutral")), (0, 1, 2))
    assert analysis.coded(1).check.asked == (0, 2)


def test_a_removed_review_does_not_come_back_with_its_coding(analysis):
    analysis.remove("r0")
    analysis.teach([{"id": f"r{review}", "text": TEXTS[review], "topic": "staff"} for review in (0, 1)])
    assert not analysis.database.value("SELECT count(*) FROM outside_texts")
    with pytest.raises(ValueError, match=r"row 1: .* no such review as 2"):
        analysis.teach([{"review": 2, "text": "Of another analysis.", "topic": "staff"}])


def test_the_commands_need_no_model(store, tmp_path):
    script = """
import csv, sys, aspect_sentiment_launcher
def run(*arguments):
    sys.argv[1:] = arguments
    try:
        aspect_sentiment_launcher.main()
    except SystemExit as stop:
        assert not stop.code, stop.code
store, sheet = sys.argv[1:]
run("sample", store, "--output", sheet, "--size", "60")
rows = list(csv.reader(open(sheet, encoding="utf-8-sig", newline="")))
csv.writer(open(sheet, "w", buffering=1)).writerows([rows[0], *([*row[:2], "x", *row[3:]] for row in rows[1:])])
run("teach", store, sheet)
assert not {"torch", "transformers", "pandas"} & set(sys.modules)
"""
    assert "By 36 checks of random reviews" in run_python("-c", script, store, tmp_path / "check.csv")
