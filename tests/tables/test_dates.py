from datetime import date, datetime

import pytest

from aspect_sentiment.tables.dates import date_column, parse_dates


@pytest.mark.parametrize(
    ("values", "form", "expected"),
    [
        (["01/02/2024 9:30 PM", "13/02/2024"], None, ["2024-02-01", "2024-02-13"]),
        (["01/02/2024"], "%m/%d/%Y", ["2024-01-02"]),
        (["202511", 202512, 202601.0], None, ["2025-11-01", "2025-12-01", "2026-01-01"]),
        (["20251102"], None, ["2025-11-02"]),
        (["26-01-15"], "%y-%m-%d", ["2026-01-15"]),
        (["1/31/24", "2/1/24"], None, ["2024-01-31", "2024-02-01"]),
        (["22-02-2015 18.15", "03-02-2015 9.05"], None, ["2015-02-22", "2015-02-03"]),
        ([45293, "45294,75", 45295.5], None, ["2024-01-02", "2024-01-03", "2024-01-04"]),
        ([1704153600, "1704240000000"], None, ["2024-01-02", "2024-01-03"]),
        (["2024-02-01T10:00:00Z", "n/a", datetime(2024, 3, 1, 9), ""], None, ["2024-02-01", None, "2024-03-01", None]),
        (["n/a", "01/02/2024"], "%d/%m/%Y", [None, "2024-02-01"]),
    ],
)
def test_dates_that_have_one_meaning(values, form, expected):
    assert parse_dates(values, "d", form) == {
        value: date.fromisoformat(day) for value, day in zip(values, expected, strict=True) if day
    }


@pytest.mark.parametrize(
    ("values", "form", "message"),
    [
        (["01/02/2024", "n/a"], None, "two ways.*--date-format"),
        (["26-01-15"], None, "two ways.*'%d-%m-%y' or '%y-%m-%d'"),
        (["13/02/2024", "02/13/2024", "14/02/2024"], None, "'02/13/2024' is not a date like the others"),
        (["13/02/2024", "01/02/2024"], "%m/%d/%Y", "'13/02/2024' is not a date like the others"),
        (["2024-02-01", "soon", "later"], None, "'soon' is not a date, nor are most others"),
        (["251101"], None, "is not a date"),
        ([1, 2, 3], None, "is not a date"),
    ],
)
def test_dates_are_not_guessed(values, form, message):
    with pytest.raises(ValueError, match=message):
        parse_dates(values, "d", form)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (["tweet_id", "tweet_created"], "tweet_created"),
        (["Visit date", "Date"], "Date"),
        (["Time", "reviewDate"], "reviewDate"),
        (["Month"], "Month"),
        (["candidate", "created_by", "date of birth", "wait_time"], None),
    ],
)
def test_the_column_that_is_named_like_a_date(columns, expected):
    assert date_column(columns) == expected
