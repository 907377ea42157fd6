"""What calamine reads as an empty cell, though a spreadsheet shows something there."""

import posixpath
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

Place = tuple[int, int]  # row and column, from 0
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def _sheet_part(archive: ZipFile, sheet: str) -> str:
    def targets(part: str) -> Iterator[tuple[Element, str]]:
        folder, name = posixpath.split(part)
        for link in fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels"))):
            yield link, posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")

    book = next(target for link, target in targets("") if link.attrib["Type"].endswith("/officeDocument"))
    entry = next(each for each in fromstring(archive.read(book)).iterfind(".//{*}sheet") if each.get("name") == sheet)
    key = next(value for name, value in entry.attrib.items() if name.endswith("}id"))
    return next(target for link, target in targets(book) if link.get("Id") == key)


def xlsx_errors(path: Path, sheet: str) -> dict[Place, str]:
    """The cells that show an error such as `#N/A`. A formula that was never computed is refused."""
    from openpyxl.utils.cell import coordinate_to_tuple

    errors = {}
    with ZipFile(path) as archive, archive.open(_sheet_part(archive, sheet)) as part:
        for _, row in iterparse(part):
            if not row.tag.endswith("}row"):
                continue
            space = row.tag.removesuffix("row")
            for cell in row:
                value, name = cell.findtext(f"{space}v"), cell.get("r")
                is_computed = value or (value == "" and cell.get("t") == "str")
                if not is_computed and cell.find(f"{space}f") is not None:
                    raise ValueError(
                        f"{path}, sheet {sheet!r}: the formula in {name or 'a cell'} has no saved value. "
                        "Open the workbook in a spreadsheet and save it, or store the cell as text."
                    )
                if value and name and cell.get("t") == "e":
                    number, column = coordinate_to_tuple(name)
                    errors[number - 1, column - 1] = value
            row.clear()
    return errors


def ods_merges(path: Path, sheet: str) -> Iterator[tuple[Place, Place]]:
    """The first cell of each range that is merged downwards, and the last one under it."""
    number, is_wanted = 0, False
    with ZipFile(path) as archive, archive.open("content.xml") as part:
        for event, element in iterparse(part, ("start", "end")):
            if (event, element.tag) == ("start", f"{_TABLE}table"):
                number, is_wanted = 0, element.get(f"{_TABLE}name") == sheet
            elif (event, element.tag) == ("end", f"{_TABLE}table-row"):
                column = 0
                for cell in element if is_wanted else ():
                    if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                        yield (number, column), (number + height - 1, column)
                    column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                number += int(element.get(f"{_TABLE}number-rows-repeated", 1))
                element.clear()
