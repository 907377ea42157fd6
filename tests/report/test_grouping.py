from collections import Counter

import pytest

from aspect_sentiment.report.grouping import name_aspects, read_groups


def test_variants_and_groups_are_counted_together(tmp_path):
    terms = ["Battery", "batteries", "batteries", "dish", "Dishes", "glass", "waiters", "Staff", "new", "news"]
    (tmp_path / "groups.yaml").write_text("staff: [waiter, host]")
    (tmp_path / "groups.csv").write_text("Term;Group\nwaiter;staff\nhost;Staff\n")
    assert read_groups(tmp_path / "groups.csv") == read_groups(tmp_path / "groups.yaml")
    names = name_aspects(Counter(terms), read_groups(tmp_path / "groups.yaml"))
    assert [names[t] for t in terms] == [*["batteries"] * 3, "dish", "dish", "glass", "staff", "staff", "new", "news"]
    (tmp_path / "groups.yaml").write_text("a: [tea]\nb: [Tea]")
    with pytest.raises(ValueError, match="in both"):
        read_groups(tmp_path / "groups.yaml")
