"""A first look into the XML of a workbook, in little memory: its sizes, and what calamine would read as empty."""

import posixpath
from array import array
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring
from xml.parsers import expat
from zipfile import ZipFile

from .limits import (
    MAX_CELL_CHARACTERS,
    MAX_SHEET_CELLS,
    MAX_SHEET_CHARACTERS,
    MAX_WORKBOOK_BYTES,
    check_packing,
)
from .sheet_facts import SheetFacts, check_together

Attributes = dict[str, str]
_MAX_INDEX_BYTES = 50_000_000  # for the parts that list the sheets and the styles
_CHUNK_BYTES = 2**20


@cache
def _column_index(letters: str) -> int:
    from openpyxl.utils.cell import column_index_from_string

    return int(column_index_from_string(letters)) - 1


class _Scanner:
    """Goes through one XML part. `length` counts the characters since a subclass last set it to 0."""

    def __init__(self, path: Path) -> None:
        self.path, self.length, self.latest = path, 0, ""

    def start(self, tag: str, attributes: Attributes) -> None:
        self.length = 0

    def end(self, tag: str) -> None:
        pass

    def text(self, characters: str) -> None:
        self.length += len(characters)
        self.latest = characters.strip() or self.latest

    def scan(self, archive: ZipFile, part: str) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.CharacterDataHandler = self.text
        with archive.open(part) as file:
            while chunk := file.read(_CHUNK_BYTES):
                parser.Parse(chunk)
                if max(self.length, file.tell() - parser.CurrentByteIndex) > MAX_CELL_CHARACTERS:
                    raise ValueError(f"{self.path}: a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters.")
                check_packing(self.path, archive.getinfo(part).compress_size, file.tell())
        parser.Parse(b"", True)


class _SharedStrings(_Scanner):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.lengths, self.characters = array("L"), 0

    def start(self, tag: str, attributes: Attributes) -> None:
        pass

    def end(self, tag: str) -> None:
        if tag == "si" or tag.endswith(":si"):
            self.lengths.append(self.length)
            self.characters += self.length
            self.length = 0
            if self.characters > MAX_SHEET_CHARACTERS or len(self.lengths) > MAX_SHEET_CELLS // 2:
                raise ValueError(f"{self.path} is over the limit of {MAX_SHEET_CHARACTERS:,} characters or of texts.")


class _XlsxSheet(_Scanner):
    def __init__(self, path: Path, name: str, shared: "array[int]") -> None:
        super().__init__(path)
        self.facts, self.shared = SheetFacts(name), shared
        self.row = self.column = -1
        self.kind: str | None = None
        self.has_formula = self.has_value = False

    def start(self, tag: str, attributes: Attributes) -> None:
        if ":" in tag:
            tag = tag.partition(":")[2]
        if tag == "c":
            self.column += 1
            if name := attributes.get("r"):
                letters = name.rstrip("0123456789")
                self.row, self.column = int(name[len(letters) :]) - 1, _column_index(letters)
            self.kind = attributes.get("t")
            self.has_formula = self.has_value = False
        elif tag in ("v", "is"):
            self.has_value, self.length, self.latest = True, 0, ""
        elif tag == "f":
            self.has_formula = True
        elif tag == "row":
            self.row, self.column, self.length = int(attributes.get("r", self.row + 2)) - 1, -1, 0

    def end(self, tag: str) -> None:
        if tag != "c" and not tag.endswith(":c"):
            return
        place, facts = (self.row, self.column), self.facts
        if self.has_formula and not (self.has_value and (self.latest or self.kind == "str")):
            facts.uncomputed = facts.uncomputed or place
        if self.has_value:
            is_shared = self.kind == "s" and self.latest.isdecimal()
            facts.add(place, self.shared[int(self.latest)] if is_shared else self.length)
            if self.kind == "e" and self.latest:
                facts.errors[place] = self.latest
            if facts.filled > MAX_SHEET_CELLS:
                raise facts.refusal(self.path)


class _OdsContent(_Scanner):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.sheets: list[SheetFacts] = []
        self.row = self.column = 0
        self.height = self.width = 1  # how often the row and the cell repeat
        self.has_value = False

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "table:table":
            self.sheets.append(SheetFacts(attributes.get("table:name", "")))
            self.row = 0
        elif tag == "table:table-row":
            self.column, self.height = 0, int(attributes.get("table:number-rows-repeated", 1))
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.width = int(attributes.get("table:number-columns-repeated", 1))
            self.has_value = any(name.startswith("office:") for name in attributes)
            self.length = len(attributes.get("office:string-value", ""))
            if (span := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                self.sheets[-1].merges.append(((self.row, self.column), (self.row + span - 1, self.column)))
        elif tag == "text:s":
            self.length += int(attributes.get("text:c", 1))

    def end(self, tag: str) -> None:
        if tag == "table:table-row":
            self.row += self.height
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.column += self.width
            if self.has_value:
                self.sheets[-1].add(
                    (self.row + self.height - 1, self.column - 1), self.length, self.height * self.width
                )


class ZippedWorkbook:
    """An .xlsx or .ods. Making one checks all that calamine loads as it opens the file."""

    def __init__(self, path: Path, archive: ZipFile) -> None:
        self.path, self.archive = path, archive
        self._sheets: dict[str, SheetFacts] = {}
        parts = [part for part in archive.infolist() if part.filename.lower().endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > MAX_WORKBOOK_BYTES:
            raise ValueError(f"{path} unpacks to over the limit of {MAX_WORKBOOK_BYTES:,} bytes. Save it as CSV.")
        if "content.xml" in archive.namelist():
            content = _OdsContent(path)
            content.scan(archive, "content.xml")
            check_together(path, content.sheets)
            self._sheets = {sheet.name: sheet for sheet in content.sheets}
            return
        self._strings = _SharedStrings(path)
        for part in parts:
            if part.filename.lower().endswith("sharedstrings.xml"):
                self._strings.scan(archive, part.filename)
            elif part.filename.lower().endswith(("workbook.xml", "styles.xml", ".rels")):
                if part.file_size > _MAX_INDEX_BYTES:
                    raise ValueError(f"{path}: {part.filename} is over the limit of {_MAX_INDEX_BYTES:,} bytes.")
                _Scanner(path).scan(archive, part.filename)

    def _targets(self, part: str) -> Iterator[tuple[Element, str]]:
        folder, name = posixpath.split(part)
        for link in fromstring(self.archive.read(posixpath.join(folder, "_rels", f"{name}.rels"))):
            yield link, posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")

    def _part(self, sheet: str) -> str:
        book = next(target for link, target in self._targets("") if link.attrib["Type"].endswith("/officeDocument"))
        entries = fromstring(self.archive.read(book)).iterfind(".//{*}sheet")
        entry = next(each for each in entries if each.get("name") == sheet)
        key = next(value for name, value in entry.attrib.items() if name.endswith("}id"))
        return next(target for link, target in self._targets(book) if link.get("Id") == key)

    def facts(self, sheet: str) -> SheetFacts:
        if sheet not in self._sheets:
            scanner = _XlsxSheet(self.path, sheet, self._strings.lengths)
            scanner.scan(self.archive, self._part(sheet))
            self._sheets[sheet] = scanner.facts
        return self._sheets[sheet]
