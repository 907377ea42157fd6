from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import Workbook

from aspect_sentiment.tables.reading import read_table, sheet_names

DATA = [["branch", "review"], ["Harbour", "Good soup"], [None, "Bad bread"]]
MERGED = [(2, {"branch": "Harbour", "review": "Good soup"}), (3, {"branch": "Harbour", "review": "Bad bread"})]


def rows_of(path, **options):
    return list(read_table(path, lambda cells: "review" in cells, **options).rows)


@pytest.fixture
def save(tmp_path):
    def save(merges=(), **sheets):
        book = Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for cells in merges:
            sheet.merge_cells(cells)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


def test_merged_cells_in_each_kind_of_workbook(save, tmp_path):
    assert rows_of(save(["A2:A3"], Data=DATA)) == rows_of(Path(__file__).with_name("merged.xls")) == MERGED
    cell = '<table:table-cell office:value-type="string" {}><text:p>{}</text:p></table:table-cell>'.format
    rows = [
        cell("", "branch") + cell("", "review"),
        cell('table:number-rows-spanned="2"', "Harbour") + cell("", "Good soup"),
        "<table:covered-table-cell/>" + cell("", "Bad bread"),
    ]
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Data">'
            f"{body}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    assert rows_of(tmp_path / "a.ods") == MERGED


def test_cells_are_what_a_spreadsheet_shows(save):
    rows = [[], [None, "Title"], [None, "id", "review"], [None, 7, "Hot_x000D_\nsoup"], [], [None, 2.5, "#N/A"]]
    assert rows_of(save(["B2:C2", "B4:B5", "C4:C5"], Data=rows)) == [
        (4, {"id": 7, "review": "Hot\r\nsoup"}),
        (6, {"id": 2.5, "review": "#N/A"}),
    ]


def test_a_formula_that_was_never_computed_is_refused(save):
    with pytest.raises(ValueError, match="'Data': the formula in B4 has no saved value"):
        rows_of(save(Notes=[["Hi"]], Data=[*DATA, ["Quay", '=B2&"!"']]))


def test_notes_are_never_taken_for_the_data(save, tmp_path):
    path = save(Notes=[["Column", "Meaning"], ["review", "What they wrote"]], Data=DATA + DATA[1:] * 3)
    assert len(rows_of(path)) == 8 and sheet_names(path) == ["Notes", "Data"] and not sheet_names(tmp_path / "a.csv")
    path = save(Notes=[["review"], ["Ask Ann"]], Data=[["id", "message"], [1, "Good soup"], [2, "Bad bread"]])
    with pytest.raises(ValueError, match=r"several sheets.*\(Notes, Data\).*`sheet`"):
        rows_of(path)
    assert rows_of(path, sheet="data")[0] == (2, {"id": 1, "message": "Good soup"})


@pytest.mark.parametrize("part", ["xl/workbook.xml", "xl/worksheets/sheet1.xml", None])
def test_a_damaged_workbook_is_named(save, part):
    path = save(Data=DATA)
    with ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content[: len(content) * 2 // 3] if name == part else content)
    if part is None:
        path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(ValueError, match="cannot be read as a workbook"):
        rows_of(path)
