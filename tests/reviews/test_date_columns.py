from datetime import date

import pytest

DAY = "2024-03-05"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"Company Reply Date (UTC)": DAY, "Review Created (UTC)": DAY}, "Review Created (UTC)"),
        ({"Hire Date": DAY, "Survey Date": DAY}, "Survey Date"),
        ({"reviewCreatedVersion": "4.13.10", "at": DAY, "repliedAt": DAY}, "at"),
        ({"reviewTime": "03 5, 2024", "unixReviewTime": 1709600000}, "unixReviewTime"),
        ({"Start time": DAY, "Completion time": DAY}, "Completion time"),
        ({"StartDate": DAY, "EndDate": DAY, "RecordedDate": DAY}, "RecordedDate"),
        ({"tweet_id": 1709600000, "tweet_created": DAY}, "tweet_created"),
        ({"Visit date": DAY, "Date": DAY}, "Date"),
        ({"Time": "10:30", "reviewDate": DAY}, "reviewDate"),
        ({"Resolved date": DAY, "Date received": DAY}, "Date received"),
        ({"Release date": DAY, "Written": DAY}, "Written"),
        ({"Date": "03/15/2024 - 10:15"}, "Date"),
        ({"Month": "March 2024"}, "Month"),
        ({"Päivä": DAY}, "Päivä"),
        ({"candidate": "Ann", "created_by": "Bo", "date of birth": DAY, "wait_time": 12}, None),
        ({"Date": "01/02/2024", "Visit date": DAY}, None),
    ],
)
def test_the_date_of_the_review_is_taken(read, cells, expected):
    assert read([{"text": "Soup"} | cells]).reading.date_column == expected


@pytest.mark.parametrize("odd", ["1900-01-01", "9999-12-31", "1970-01-01", "0001-01-01", "2004-03-01", "0000-00-00"])
def test_a_placeholder_is_no_date(read, odd):
    days = [date(2024, 1 + number % 7, 9) for number in range(21)]
    table = read([{"text": "Soup", "date": str(day)} for day in [odd, *days]])
    assert [review.date for review in table] == [None, *days]
    assert table.reading.left_out == [f"the date in 1 of the rows, such as {odd!r}"]


def test_unclear_dates_are_a_note_or_if_asked_for_an_error(read):
    content = "text,date / Soup,01/02/2024"
    assert "two ways" in read(content).reading.lines()[1]
    with pytest.raises(ValueError, match="two ways"):
        read(content, date_column="date")
    assert [review.date for review in read(content, date_format="%d/%m/%Y")] == [date(2024, 2, 1)]
    assert not read(content, date_column="").reading.notes
