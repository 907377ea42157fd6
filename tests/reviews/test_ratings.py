import pytest

from aspect_sentiment.reviews.records import RatingScale

FIVE, NPS = RatingScale(1, 5), RatingScale(0, 10, is_nps=True)
TURNED = RatingScale(1, 5, is_turned=True)


@pytest.fixture
def rate(read):
    def rate(cells, name="rating", **options):
        table = read([{"text": "Soup", name: cell} for cell in cells], **options)
        return [review.rating for review in table], table.reading.rating_scale

    return rate


@pytest.mark.parametrize(
    ("cells", "expected", "scale"),
    [
        ([4, "4,5", " 3/5", "2 stars", "5.0 out of 5 stars", "1 - Poor"], [4, 4.5, 3, 2, 5, 1], FIVE),
        (["★★★½", "★★☆☆☆", "⭐️⭐️", "Rated 4 out of 5", "3½"], [3.5, 2, 2, 4, 3.5], FIVE),
        (["5. Very good", "Very dissatisfied (1)", "n/a", None, "2024-05-01"], [5, 1, None, None, None], FIVE),
        ([1, 5, 99, -1, "6 - Not applicable", "Don't know (8)", 0], [1, 5, None, None, None, None, None], FIVE),
        ([1, 2, 3, 4, 5] * 4 + [9, 55], [1, 2, 3, 4, 5] * 4 + [None, None], FIVE),
        ([1, 2, 3, 4, 5] * 10 + [7], [1, 2, 3, 4, 5] * 10 + [None], FIVE),
        (["1 - Poor", "5 - Excellent", "6 - Did not visit", "8 - Haven't tried"], [1, 5, None, None], FIVE),
        (["1 - Did not like it", "3 - Fair", "5 - Excellent"], [1, 3, 5], FIVE),
        (["10-Extremely likely", 7, "0-Not at all likely", 99], [10, 7, 0, None], RatingScale(0, 10)),
        ([2, 4, 9], [2, 4, 9], RatingScale(1, 10)),
        ([35, 99, 80, 5], [35, 99, 80, 5], RatingScale(0, 100)),
        ([-2, -1, 0, 1, 2], [-2, -1, 0, 1, 2], RatingScale(-2, 2)),
        (["4/5", "8/10", "80%"], [4, 4, 4], FIVE),
        ([4, 5, "60%"], [4, 5, 3], FIVE),
        ([3, "8/10"], [3, 8], RatingScale(1, 10)),
        (["1 - Excellent", 2, "5 - Poor"], [5, 4, 1], TURNED),
        (["1 - Best", "5 - Very unhappy"], [5, 1], TURNED),
        (["Strongly agree (1)", "Disagree (4)"], [5, 2], TURNED),
        (["Very satisfied", "neither satisfied nor dissatisfied", "Somewhat dissatisfied"], [5, 3, 2], FIVE),
        (["Poor", "Fair", "Good", "Very good", "Excellent"], [1, 2, 3, 4, 5], FIVE),
        (["Very poor", "Poor", "Good", "Very good"], [1, 2, 4, 5], FIVE),
        (["Not at all helpful", "Slightly helpful", "Very helpful", "Extremely helpful"], [1, 2, 4, 5], FIVE),
        (["Agree", "Somewhat agree", "Strongly disagree"], [6, 5, 1], RatingScale(1, 7)),
        (["FIVE", "TWO"], [5, 2], FIVE),
        (["Poor", 2, 3, 4, "Excellent"], [1, 2, 3, 4, 5], FIVE),
    ],
)
def test_ratings_as_people_write_them(rate, cells, expected, scale):
    assert rate(cells) == (expected, scale)


@pytest.mark.parametrize(
    ("name", "cells", "expected", "scale"),
    [
        ("NPS", [0, 4], [0, 4], NPS),
        ("NPS", [9, 4, 99], [9, 4, None], NPS),
        ("How likely are you to recommend us?", [9, 3], [9, 3], NPS),
        ("How likely are you to recommend us?", [5, 3], [5, 3], FIVE),
        ("Score", [9, 3], [9, 3], RatingScale(1, 10)),
        ("overall", [5.0, 3.0], [5, 3], FIVE),
        ("starRating", [5, 3], [5, 3], FIVE),
        ("Rating (1-5)", [5, 6], [5, None], FIVE),
        ("Rating out of 10", [5, 3], [5, 3], RatingScale(0, 10)),
        ("Rating (1 = best, 5 = worst)", [1, 4], [5, 2], TURNED),
        ("score", [0.91, 0.42], [None, None], None),
        ("score", [1, 0, 312, 14, 2], [None] * 5, None),
        ("rating_count", [5, 3], [None, None], None),
    ],
)
def test_what_the_name_says(rate, name, cells, expected, scale):
    assert rate(cells, name) == (expected, scale)


@pytest.mark.parametrize(
    ("given", "cells", "expected", "scale"),
    [
        ("Meh, So-so, Super", ["super", "meh", "N/A"], [3, 1, None], RatingScale(1, 3)),
        (["😞", "😐", "😀"], ["😀", "😐"], [3, 2], RatingScale(1, 3)),
        ("5-1", [1, 4], [5, 2], TURNED),
        ("0-5", [0, 4], [0, 4], RatingScale(0, 5)),
        ("nps", [0, 4], [0, 4], NPS),
    ],
)
def test_the_user_s_scale(rate, given, cells, expected, scale):
    assert rate(cells, rating_scale=given) == (expected, scale)


def test_unknown_words_are_a_note_or_if_asked_for_an_error(read):
    content = "text,Stars / Soup,Meh / Tea,Super"
    assert "'Meh'" in read(content).reading.notes[0] and read(content).reading.rating_column is None
    with pytest.raises(ValueError, match=r"holds no ratings.*`rating_scale`"):
        read(content, rating_column="stars")
    with pytest.raises(ValueError, match="`rating_scale` runs from worst to best"):
        read(content, rating_scale="five")
    assert "in 1 of the rows, such as '99'" in read("text,rating / Soup,4 / Tea,99").reading.left_out[0]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("rating,review_rating,text / 4.3,5,Soup / 3.9,1,Tea", "review_rating"),
        ("rating,user_rating,text / 4,5,Soup / 3,1,Tea", "user_rating"),
        ("stars,guest_score,text / 4,9,Soup / 3,2,Tea", "guest_score"),
        ("rating,stars,text / 4,5,Soup / 4,1,Tea", "stars"),
        ("rating,score,text / 4.3,5,Soup / 3.9,1,Tea", "score"),
        ("rating,text / 4.3,Soup / 4.3,Tea", None),
        ("food_rating,overall_rating,text / 4,5,Soup / 3,1,Tea", "overall_rating"),
        ("food_rating,staff_rating,text / 4,5,Soup / 3,1,Tea", None),
    ],
)
def test_the_writer_s_own_rating_is_taken(read, content, expected):
    assert read(content).reading.rating_column == expected


@pytest.mark.parametrize("own", ["guest_score", "reviewer_score", "score", "rating", "satisfaction"])
def test_a_rating_that_is_the_same_in_all_rows_of_a_venue_is_the_venues(read, own):
    rows = [
        {"Hotel name": "AB"[n % 2], "stars": 3 + n % 2, own: [9.2, 7.5, 4][n % 3], "text": "Tea"} for n in range(12)
    ]
    assert read(rows).reading.rating_column == own


def test_a_file_that_is_sorted_by_its_rating_keeps_it(read, monkeypatch):
    monkeypatch.setattr("aspect_sentiment.reviews.table.ROWS_FOR_RATINGS", 20)
    rows = [
        {"product": "AB"[n % 2], "rating": 5 - n // 20, "value_rating": 1 + n % 5, "text": "Tea"} for n in range(60)
    ]
    assert read(rows).reading.rating_column == "rating"


def test_a_rating_inside_an_object_or_in_words_is_only_a_rating(read):
    reading = read([{"text": "Soup", "im:rating": {"label": f"{n} out of 5 stars"}} for n in (2, 5)]).reading
    assert (reading.rating_column, reading.left_out) == ("im:rating.label", [])


def test_a_scale_that_runs_against_the_texts_is_turned(read):
    def rows(good, bad):
        praise = [{"text": "Great soup", "rating": rating} for rating in good * 5]
        return praise + [{"text": "Rude staff", "rating": rating} for rating in bad * 5]

    table = read(rows([1, 2], [4, 5]))
    assert table.reading.rating_scale == TURNED and next(iter(table)).rating == 5
    assert read(rows([1, 2], [4, 5]), rating_scale="1-5").reading.rating_scale == FIVE
    assert read(rows([4, 5], [1, 2])).reading.rating_scale == read(rows([1, 5], [2, 5])).reading.rating_scale == FIVE
