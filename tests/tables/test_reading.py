import csv

from aspect_sentiment.tables.reading import read_table


def test_a_long_cell_is_read_and_the_limit_of_the_process_stays(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1," + "x" * 200_000)
    ((_, row),) = read_table(tmp_path / "a.csv", lambda cells: "text" in cells).rows
    assert len(row["text"]) == 200_000 > csv.field_size_limit()
