import gzip
import tracemalloc
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow
import pytest
from openpyxl import Workbook
from pyarrow import parquet

from aspect_sentiment.tables import json_files
from aspect_sentiment.tables.reading import read_table

MEGABYTE = b"a" * 2**20


def rows_of(path, **options):
    return [row for _, row in read_table(path, lambda cells: "text" in cells, **options).rows]


@pytest.fixture
def book(tmp_path):
    def book(**strays):
        """A workbook whose sheet Data has a table, with a stray cell on each sheet that is named."""
        workbook = Workbook()
        workbook.active.title = "Data"
        for row in (["id", "text"], [1, "Tea"], [2, "Jam"]):
            workbook.active.append(row)
        for sheet, place in strays.items():
            (workbook[sheet] if sheet in workbook else workbook.create_sheet(sheet))[place] = "x"
            workbook[sheet]["A1"] = "id"
        workbook.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return book


def rewrite(path, part, old, pieces):
    """Put `pieces` in place of `old`, without holding them."""
    with ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            with archive.open(name, "w") as file:
                before, found, after = content.partition(old) if name == part else (content, None, b"")
                assert found != b""
                file.writelines([before, *(pieces if found else ()), after])


def test_a_stray_cell_on_another_sheet_costs_nothing(book):
    assert [row["text"] for row in rows_of(book(Notes="CQ1048576"))] == ["Tea", "Jam"]


def test_a_stray_cell_on_the_table_s_sheet_is_named(book):
    with pytest.raises(ValueError, match="'Data' reaches to CQ1048576"):
        rows_of(book(Data="CQ1048576", Notes="A1"))


@pytest.mark.parametrize("old", [b"Tea", b"B2"])
def test_a_huge_cell_or_attribute_is_refused_unread(book, old):
    path = book()
    with ZipFile(path) as archive:
        part = next(name for name in archive.namelist() if name.startswith("xl/") and old in archive.read(name))
    rewrite(path, part, old, [MEGABYTE] * 60)
    tracemalloc.start()
    with pytest.raises(ValueError, match="a cell is over the limit"):
        rows_of(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * len(MEGABYTE)


@pytest.mark.parametrize(
    ("repeats", "content", "message"),
    [
        (('table:number-rows-repeated="1000000"', 'table:number-columns-repeated="99"'), "a", "reaches to CU1000000"),
        (("", ""), '<text:s text:c="2000000000"/>', "over the limit"),
    ],
)
def test_repeats_in_an_ods_count(tmp_path, repeats, content, message):
    cell = f'<table:table-cell office:value-type="string" {repeats[1]}><text:p>{content}</text:p></table:table-cell>'
    with ZipFile(tmp_path / "a.ods", "w") as archive:
        row = f"<table:table-row {repeats[0]}>{cell}</table:table-row>"
        archive.writestr("content.xml", f'<table:table table:name="Data">{row}</table:table>')
    with pytest.raises(ValueError, match=message):
        rows_of(tmp_path / "a.ods")


@pytest.mark.parametrize(
    ("name", "piece", "message"),
    [
        ("a.csv.gz", MEGABYTE, "line 2 is over the limit"),
        ("a.txt.gz", MEGABYTE, "line 2 is over the limit"),
        ("a.csv.gz", b"a," * 2**15 + b"\n", "over the limit of 16,384 columns"),
        ("a.csv.gz", b'"' + MEGABYTE + b'\n",', "a row is over the limit"),
        ("a.txt.gz", (b"a" * 1023 + b"\n") * 1024, "unpacks to over 250 times"),
    ],
    ids=range(5),
)
def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(tmp_path, name, piece, message):
    (tmp_path / name).write_bytes(gzip.compress(b"text,id\n") + gzip.compress(piece) * 3000)
    with pytest.raises(ValueError, match=message):
        rows_of(tmp_path / name)


@pytest.mark.parametrize("limit", ["MAX_JSON_CHARACTERS", "MAX_JSON_VALUES"])
def test_a_json_document_is_limited_and_json_lines_are_not(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(json_files, limit, 100)
    lines = ['{"text": "Tea"}'] * 100
    (tmp_path / "a.json").write_text("[" + ",\n".join(lines) + "]")
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    assert len(rows_of(tmp_path / "a.jsonl")) == 100
    with pytest.raises(ValueError, match="Save it as JSON Lines"):
        rows_of(tmp_path / "a.json")


def test_a_huge_cell_in_parquet_is_refused(tmp_path):
    parquet.write_table(pyarrow.table({"text": ["a" * 6_000_000]}), tmp_path / "a.parquet", compression="zstd")
    with pytest.raises(ValueError, match="over the limit"):
        rows_of(tmp_path / "a.parquet")
