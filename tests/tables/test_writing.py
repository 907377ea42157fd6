import stat
import subprocess
import sys
from datetime import date, datetime
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pyarrow import parquet

from aspect_sentiment.hub.ownership import RECORD
from aspect_sentiment.reviews.table import read_reviews
from aspect_sentiment.tables import destinations, writing
from aspect_sentiment.tables.destinations import check_output, whole_file
from aspect_sentiment.tables.reading import read_table
from aspect_sentiment.tables.writing import value_type, write_rows

TYPES = {"row": {int}, "text": {str}}
TABLES = ["csv", "tsv", "xlsx", "parquet"]
PIECES = ["'", "=", "-", "@", "1", "a", " ", '"', ",", ";", "\r", "\n", "\x01", "_x000D", "_", "😀", "\xa0"]


def texts_of(path):
    return [row["text"] for _, row in read_table(path, lambda cells: "text" in cells).rows]


@pytest.mark.parametrize("suffix", [*TABLES, "jsonl"])
@given(texts=st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join), min_size=1, max_size=9))
@example(texts=["@us", "- hot", "'=1", "''+a", "a\r\nb", "a\tb\nc\td", "_x0041_", "\n", " a "])
def test_texts_load_back_exactly(tmp_path_factory, suffix, texts):
    path = tmp_path_factory.getbasetemp() / f"round-trip.{suffix}"
    write_rows(path, TYPES, [{"row": number, "text": text} for number, text in enumerate(texts, 1)])
    assert texts_of(path) == texts


@pytest.mark.parametrize("suffix", TABLES)
def test_half_an_emoji_keeps_its_place(tmp_path, suffix):
    write_rows(tmp_path / f"a.{suffix}", TYPES, [{"row": 1, "text": "\ud83d soup"}])
    assert texts_of(tmp_path / f"a.{suffix}") == ["\ufffd soup"]


@pytest.mark.parametrize(("piece", "units"), [("a", 1), ("😀", 2), ("\x01", 7)])
def test_an_xlsx_cell_is_measured_as_excel_does(tmp_path, piece, units):
    path, text = tmp_path / "a.xlsx", piece * (32_767 // units)
    write_rows(path, TYPES, [{"row": 1, "text": text}])
    assert texts_of(path) == [text]
    read_reviews([text]).check_fits_xlsx()
    with pytest.raises(ValueError, match="line 2: a cell is over the 32,767"):
        read_reviews(["Tea", text + piece]).check_fits_xlsx()


def test_a_date_that_excel_lacks_is_written_as_text(tmp_path):
    days = [date(1899, 5, 4), datetime(1, 1, 1, 9), datetime(1900, 3, 1)]
    write_rows(tmp_path / "a.xlsx", TYPES, [{"row": 1, "text": day} for day in days])
    assert texts_of(tmp_path / "a.xlsx") == ["1899-05-04", "0001-01-01T09:00:00", days[2]]


def test_results_load_back_without_their_column_row(tmp_path):
    (tmp_path / "a.csv").write_text("text,aspect,start,label\n'- hot tea,tea,6,positive")
    assert texts_of(tmp_path / "a.csv") == ["- hot tea"]


def test_a_long_text_is_written_once(tmp_path):
    path, text = tmp_path / "a.csv", "- Good soup. " * 8000
    write_rows(path, TYPES, [{"row": 1, "text": text}] * 1500)
    assert path.stat().st_size < 4 * len(text) and texts_of(path) == [text] * 1500
    header, _, *others = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join([header, *others]))
    with pytest.raises(ValueError, match="line 2: the row that held all of this 'text' was deleted"):
        texts_of(path)


def test_rows_that_fill_several_sheets_load_back(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "XLSX_ROWS", 3)
    write_rows(tmp_path / "a.xlsx", TYPES, [{"row": 1, "text": text} for text in "abcde"])
    assert texts_of(tmp_path / "a.xlsx") == list("abcde")


@pytest.mark.parametrize(
    ("ids", "expected"),
    [([1, 2**62 + 1], [1, 2**62 + 1]), ([1, 10**19 + 1], ["1", str(10**19 + 1)]), ([0.5, 2**60], ["0.5", str(2**60)])],
)
def test_long_numbers_keep_their_digits_in_parquet(tmp_path, ids, expected):
    write_rows(tmp_path / "a.parquet", {"id": set(map(value_type, ids))}, [{"id": each} for each in ids])
    assert parquet.read_table(tmp_path / "a.parquet")["id"].to_pylist() == expected


def test_overwriting_keeps_the_mode_and_the_link(tmp_path):
    target, link = tmp_path / "kept.csv", tmp_path / "a.csv"
    target.touch()
    target.chmod(0o640)
    link.symlink_to(target)
    write_rows(link, TYPES, [{"row": 1, "text": "Tea"}])
    assert link.is_symlink() and texts_of(target) == ["Tea"] and stat.S_IMODE(target.stat().st_mode) == 0o640


def test_a_run_holds_the_output_until_it_is_killed_and_the_next_clears_up(tmp_path):
    path = tmp_path / "a.csv"
    script = "import pathlib, sys, types; sys.modules['aspect_sentiment'] = bare = types.ModuleType('without_torch')\n"
    script += "bare.__path__ = [sys.argv[1]]; from aspect_sentiment.tables.destinations import whole_file\n"
    script += "with whole_file(pathlib.Path(sys.argv[2])): print(); input()"
    arguments = [sys.executable, "-uc", script, Path(destinations.__file__).parents[1], path]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        with pytest.raises(ValueError, match="Another run is writing"), whole_file(path):
            pass
        run.kill()
    assert list(tmp_path.glob(".*.writing"))
    write_rows(path, TYPES, [])
    assert {each.name for each in tmp_path.iterdir()} == {path.name, RECORD}


def test_a_folder_that_takes_no_file_is_found_before_the_work(tmp_path):
    (tmp_path / "a.csv").symlink_to(tmp_path / "gone" / "a.csv")
    with pytest.raises(OSError, match=r"no file can be made in .*gone"):
        check_output(tmp_path / "a.csv")
