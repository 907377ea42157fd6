from datetime import date

import pytest

from aspect_sentiment.tables.dates import parse_dates, periods


def test_dates_are_read_only_when_they_are_unambiguous():
    assert parse_dates(["01/02/2024 9:30 PM", "13/02/2024"], "d", None)["01/02/2024 9:30 PM"] == date(2024, 2, 1)
    assert parse_dates(["01/02/2024"], "d", "%m/%d/%Y") == {"01/02/2024": date(2024, 1, 2)}
    with pytest.raises(ValueError, match=r"two ways.*--date-format"):
        parse_dates(["01/02/2024"], "d", None)
    with pytest.raises(ValueError, match="'soon' is not a date"):
        parse_dates(["2024-02-01T10:00:00Z", "soon"], "d", None)
    unit, names, _ = periods([date(2023, 1, 31), date(2024, 1, 1)])
    assert (unit, len(names), names[1]) == ("month", 13, "2023-02")
