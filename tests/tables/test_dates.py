from collections import Counter
from datetime import date, datetime

import pytest

from aspect_sentiment.tables.dates import parse_dates, without_time


def dates_of(values, form):
    cells = [without_time(value, form) for value in values]
    dates = parse_dates(Counter(cells), "d", form)
    return [dates.get(cell) for cell in cells]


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
        (["6 Sept 2024", "Jan. 5, 2024", "3. Mai 2024"], None, ["2024-09-06", "2024-01-05", "2024-05-03"]),
        (["Apr 5, 2024", "June 7th, 2024 at 9:30 PM"], None, ["2024-04-05", "2024-06-07"]),
        (["Apr 5, 2024", "June 7, 2024"], "%b %d, %Y", ["2024-04-05", "2024-06-07"]),
        (
            ["1er août 2024", "mar., 5 de diciembre de 2023", "März 2024"],
            None,
            ["2024-08-01", "2023-12-05", "2024-03-01"],
        ),
        (["Tue Feb 24 11:35:52 +0000 2015", "05-Jan-24"], None, ["2015-02-24", "2024-01-05"]),
        (["2024年5月6日", "2024-05-07 10:00:00 +2000", "2024-06"], None, ["2024-05-06", "2024-05-07", "2024-06-01"]),
        (["09 13, 2009", "11 2, 2013"], None, ["2009-09-13", "2013-11-02"]),
        ([datetime(2024, 3, 20), datetime(2024, 3, 2), "03/13/2024"], None, ["2024-03-20", "2024-03-02", "2024-03-13"]),
        ([datetime(2024, 1, 3), "03/13/2024"], "%m/%d/%Y", ["2024-03-01", "2024-03-13"]),
    ],
)
def test_dates_that_have_one_meaning(values, form, expected):
    assert dates_of(values, form) == [day and date.fromisoformat(day) for day in expected]


@pytest.mark.parametrize(
    ("values", "form", "message"),
    [
        (["01/02/2024", "n/a"], None, "two ways.*`date_format`"),
        (["26-01-15"], None, "two ways.*'%d-%m-%y' or '%y-%m-%d'"),
        (["13/02/2024", "02/13/2024", "14/02/2024"], None, "'02/13/2024' is not a date like the others"),
        (["13/02/2024", "01/02/2024"], "%m/%d/%Y", "'13/02/2024' is not a date like the others"),
        (["2024-02-01", "soon", "later"], None, "'soon' is not a date, nor are most others"),
        ([datetime(2024, 1, 3), "03/13/2024"], None, "swapped.*'%m/%d/%Y'"),
        (["251101"], None, "is not a date"),
        ([1, 2, 3], None, "is not a date"),
    ],
)
def test_dates_are_not_guessed(values, form, message):
    with pytest.raises(ValueError, match=message):
        dates_of(values, form)
