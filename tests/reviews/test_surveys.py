import io
import json

import pandas
import pytest
from datasets import Dataset

from aspect_sentiment.reviews.sources import split_sources

LIKE, DISLIKE, IMPROVE = "What did you like?", "What did you dislike?", "What could we improve?"
IDS = "StartDate,ResponseId,Q1,Q2,Q3"
QUESTIONS = f"Start Date,Response ID,How likely are you to recommend us?,{LIKE},{IMPROVE}"
NOTES = ",".join(
    f'"{{""ImportId"":""{name}""}}"' for name in ("startDate", "_recordId", "QID1", "QID2_TEXT", "QID3_TEXT")
)
ANSWERS = "2024-03-01 10:00:00,R_1a,9,The view,Parking / 2024-03-02 11:00:00,R_2b,3,,Shorter queues"
SPANNING = (
    f"Respondent ID,End Date,How satisfied are you?,What did you use?,,,{IMPROVE},Which rooms?,, / "
    ",,Response,Pool,Gym,Room service,Open-Ended Response,Single,Double,Suite / "
    "101,03/14/2024 10:00:00 AM,Very satisfied,Pool,,Room service,Parking,Single,, / "
    "102,03/15/2024 11:00:00 AM,Dissatisfied,,Gym,,Shorter queues,,Double,Suite"
)


def answers(table):
    return [[(text.question, text.text) for text in review.texts if text.text] for review in table]


@pytest.mark.parametrize("header", [[IDS, QUESTIONS], [IDS, QUESTIONS, NOTES], ["My survey", IDS, QUESTIONS, NOTES]])
@pytest.mark.parametrize("named", [None, ["Q2", "q3"], [LIKE, "what could we improve"]])
def test_a_header_with_ids_over_questions(read, header, named):
    table = read(" / ".join([*header, ANSWERS]), text_column=named, key_column="Response ID")
    assert answers(table) == [[(LIKE, "The view"), (IMPROVE, "Parking")], [(IMPROVE, "Shorter queues")]]
    assert [(each.key, each.rating, each.date.day) for each in table] == [("R_1a", 9, 1), ("R_2b", 3, 2)]
    assert table.text_columns == ["Q2", "Q3"] and table.reading.rating_scale.is_nps
    assert "header's second" in table.reading.lines()[1]


def test_a_header_with_choices_under_a_question(read):
    table = read(SPANNING)
    assert answers(table) == [[(IMPROVE, "Parking")], [(IMPROVE, "Shorter queues")]]
    assert [(review.rating, review.date.day) for review in table] == [(5, 14), (2, 15)]
    assert table.columns[3:5] == ["What did you use? - Pool", "What did you use? - Gym"]
    assert table.columns[-1] == "Which rooms? - Suite"


@pytest.mark.parametrize("content", [f"{IDS} / {QUESTIONS} / {NOTES} / {ANSWERS}", SPANNING])
def test_joined_exports_and_data_frames_have_those_headers_too(read, content):
    expected = answers(read(content))
    assert answers(read(f"{content} / {content}")) == 2 * expected
    assert answers(read(pandas.read_csv(io.StringIO(content.replace(" / ", "\n"))))) == expected


@pytest.mark.parametrize(
    "content",
    [
        "text / Why so slow? / Fine",
        "id,text,rating / a1,Why so slow?,n/a / a2,Fine,4",
        "Q1,Q2 / The soup was cold,The staff were kind / The bread was stale,It was all fine",
        "name,text / ,What a view! / Bo,Fine",
    ],
)
def test_a_first_answer_is_no_second_header(read, content):
    assert len(read(content)) == 2


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("pros,cons / The location,The breakfast", [(LIKE, "The location"), (DISLIKE, "The breakfast")]),
        ("Pros,Cons,Comments / Pay,Hours,Fine job", [(LIKE, "Pay"), (DISLIKE, "Hours"), (None, "Fine job")]),
        ("Negative_Review,Positive_Review / Noise,Beds", [(DISLIKE, "Noise"), (LIKE, "Beds")]),
        ("title,body / Battery dies fast,", [(None, "Battery dies fast")]),
        ("summary,reviewText / Too loud,It hums", [(None, "Too loud"), (None, "It hums")]),
        ("Feedback,What went wrong? / Negative,The soup was cold", [("What went wrong?", "The soup was cold")]),
        ("Feedback,Details / Negative,The soup was cold", [(None, "The soup was cold")]),
        ("what_went_wrong,n / Parking,1", [("what went wrong", "Parking")]),
        ("id,Review Content / 1,Cold", [(None, "Cold")]),
        ("id,Comments: / 1,Cold", [(None, "Cold")]),
        ("Comments (optional),id / Cold,1", [(None, "Cold")]),
        ("content,replyContent / Cold,We are sorry to hear that", [(None, "Cold")]),
        ("review,Hotel comment / Cold,Thank you for your honest feedback", [(None, "Cold")]),
        (
            "review,Food comment / Cold,Thank you for the lovely cake",
            [(None, "Cold"), (None, "Thank you for the lovely cake")],
        ),
        ("issue,Shop reply / The soup was cold,Do come back to us soon", [(None, "The soup was cold")]),
        ("NPS,Reason for your score / 3,Price", [(None, "Price")]),
        ("id,Comments for the manager / 1,Cold", [(None, "Cold")]),
        ("title,review_title,review / Perfect Blue,Too long,Dull", [(None, "Too long"), (None, "Dull")]),
        ("product_title,review / A kettle of steel,Cold", [(None, "Cold")]),
        ("What is your name?,Which shop?,Any comments? / Ann de Wit,Old Quay,Cold", [("Any comments?", "Cold")]),
        ("text,field / The breakfast,cons", [(DISLIKE, "The breakfast")]),
        ("NPS,Reason / 3,Price", [(None, "Price")]),
        ("id,response / 1,Too slow", [(None, "Too slow")]),
        ("Best thing,Worst thing / The view,The bar", [(LIKE, "The view"), (DISLIKE, "The bar")]),
        ("What should we start doing?,n / Training,1", [("What should we start doing?", "Training")]),
        ("¿Qué podemos mejorar?,Nota / El precio,4", [("¿Qué podemos mejorar?", "El precio")]),
        ("text,notes / Great,Checked by the team lead", [(None, "Great")]),
        ("Kunde,Meinung / Anna Maria Weiss,Die Suppe war kalt", [(None, "Die Suppe war kalt")]),
        ("编号,内容 / 1,汤是冷的而且很咸", [(None, "汤是冷的而且很咸")]),
        (f"id,question,answer / 1,{IMPROVE},The lifts are slow", [(IMPROVE, "The lifts are slow")]),
        (f"id,question,answer / 1,{IMPROVE},Parking", [(IMPROVE, "Parking")]),
    ],
)
def test_texts_are_found_by_name_and_by_content(read, content, expected):
    assert answers(read(content)) == [expected]


def test_choices_and_a_product_s_title_are_no_texts(read):
    reasons = ["It was close to my home", "A friend told me of it"]
    rows = [
        {
            "title": "Steel kettle",
            "How did you hear of us?": reasons[n % 2],
            "Reason": "Price",
            "review": f"Lid {n} broke",
        }
        for n in range(12)
    ]
    assert read(rows).text_columns == ["review"]
    assert read("review,remarks / Cold,checked / Late,checked").text_columns == ["review"]


def test_texts_that_are_not_taken_are_named(read):
    table = read("review,reply / The soup was cold,We are sorry to hear that")
    assert table.reading.lines()[1] == "Left out: the texts in 'reply' (see `text_column`)."
    with pytest.raises(ValueError, match=r"several columns.*\('a', 'b'\).*`text_column`"):
        read("a,b / The soup was cold,The bread was stale")


def test_the_user_s_questions_win(read):
    content = "pros,cons / Pay,Hours"
    assert answers(read(content, question="Why?")) == [[("Why?", "Pay"), ("Why?", "Hours")]]
    assert answers(read(content, question={"Cons": IMPROVE})) == [[(LIKE, "Pay"), (IMPROVE, "Hours")]]
    assert answers(read(content, question="")) == [[(None, "Pay"), (None, "Hours")]]


ROWS = [{"text": "Good soup", "stars": 5}, {"text": "Bad bread", "stars": 1}]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        {"reviews": ROWS},
        {"message": "ok", "links": [{"next": "p2"}], "data": {"items": ROWS}},
        {"text": ["Good soup", "Bad bread"], "stars": [5, 1]},
        [{"product": "Soup", "rating": 4.3, "reviews": ROWS[:1]}, {"product": "Bread", "reviews": ROWS[1:]}],
        [{"review": {"body": row["text"], "rating": {"value": row["stars"]}}, "user": {"id": 1}} for row in ROWS],
        {"feed": {"entry": [{"content": {"label": r["text"]}, "rating": {"label": r["stars"]}} for r in ROWS]}},
    ],
)
def test_json_as_services_wrap_it(read, document, indent):
    table = read(json.dumps(document, indent=indent), "a.json")
    assert [(review.texts[0].text, review.rating) for review in table] == [("Good soup", 5), ("Bad bread", 1)]
    assert all(review.cells[table.text_columns[0]] == review.texts[0].text for review in table)


def test_an_object_with_a_text_of_its_own_is_a_review(read):
    assert list(read(json.dumps({"text": "Cold", "comments": ROWS}), "a.jsonl").texts()) == ["Cold"]
    with pytest.raises(ValueError, match=r"several lists.*'ios', 'android'"):
        read(json.dumps({"ios": ROWS, "android": ROWS}), "a.json")


def test_every_kind_of_source_gives_the_same_reviews(read, save):
    rows = [*ROWS, {"text": None, "stars": None}]
    for source in (rows, pandas.DataFrame(rows), Dataset.from_list(rows).with_format("numpy")):
        assert [(each.texts[0].text, each.rating) for each in read(source)] == [
            ("Good soup", 5),
            ("Bad bread", 1),
            ("", None),
        ]
    paths = [str(save(name, "text / Tea")) for name in ("a.csv", "b.csv")]
    assert split_sources(paths) == paths
    assert split_sources(iter(["I cannot open my.csv", "5"])) == [["I cannot open my.csv", "5"]]


@pytest.mark.parametrize(("words", "expected"), [("Good Times in", ["review"]), ("Good times in", ["title", "review"])])
def test_the_titles_of_things_are_nobody_s_opinion(read, words, expected):
    table = read([{"title": f"{words} {place}", "review": f"Too long, said {place}"} for place in "ABCDEFGH"])
    assert table.text_columns == expected and ("'title'" in str(table.reading.left_out)) == (len(expected) == 1)
