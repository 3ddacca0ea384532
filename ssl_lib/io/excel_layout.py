"""What calamine does not report of a sheet: number formats, hidden columns, some values."""

import io
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, iterparse
from xml.parsers import expat
from zipfile import ZipFile

import xlrd
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import coordinate_to_tuple

Cell = tuple[int, int]  # a row and a column, from 0
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
# calamine rounds a long id, and takes a day before 1900, which is negative, for a time.
_MISREAD = re.compile(r"\d{16,30}|-[\d.]+")


@dataclass
class Layout:
    hidden: set[int] = field(default_factory=set)  # columns
    number_formats: dict[Cell, str] = field(default_factory=dict)
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)  # first and last cells
    stored: dict[Cell, str] = field(default_factory=dict)  # numbers that may be misread


def xls_layout(path: Path, sheet: str) -> Layout:
    with xlrd.open_workbook(
        path, io.StringIO(), formatting_info=True, on_demand=True, ignore_workbook_corruption=True
    ) as book:
        page = book.sheet_by_name(sheet)
        layout = Layout({column for column, info in page.colinfo_map.items() if info.hidden})
        for cell in product(range(page.nrows), range(page.ncols)):
            if page.cell_type(*cell) in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                key = book.xf_list[page.cell_xf_index(*cell)].format_key
                layout.number_formats[cell] = book.format_map[key].format_str or "General"
    return layout


def xlsx_layout(archive: ZipFile, sheet: str) -> Layout:
    """openpyxl would give this too, but it refuses a workbook with a style that it finds odd."""
    book = next(part for kind, part in _related(archive, "").values() if kind == "officeDocument")
    parts = _related(archive, book)
    pages = fromstring(archive.read(book)).iterfind("{*}sheets/{*}sheet")
    page = next(page for page in pages if page.get("name") == sheet)
    key = next(value for name, value in page.items() if name.endswith("}id"))
    styles = dict(parts.values()).get("styles", "")
    has_styles = styles in archive.namelist()
    scan = _SheetScan(_number_formats(fromstring(archive.read(styles))) if has_styles else {})
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = scan.element, scan.text
    parser.buffer_text = True
    with archive.open(parts[key][1]) as file:
        parser.ParseFile(file)
    return scan.layout


def _related(archive: ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and name of each part that this one refers to, by its key."""
    folder, name = posixpath.split(part)
    related = {}
    for link in fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels"))):
        target = posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
        related[link.attrib["Id"]] = posixpath.basename(link.attrib["Type"]), target
    return related


def _number_formats(styles: Element) -> dict[str, str]:
    """The format of each style that has one, by the style's number."""
    codes = {str(number): code for number, code in BUILTIN_FORMATS.items() if number}
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[custom.get("numFmtId", "")] = custom.get("formatCode", "General")
    keys = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(number): codes[key] for number, key in enumerate(keys) if key in codes}


class _SheetScan:
    """Follows a sheet's XML. A row or cell that gives no address comes after the one before."""

    def __init__(self, number_formats: dict[str, str]) -> None:
        self.number_formats, self.layout = number_formats, Layout()
        self.row = self.column = 0  # from 1
        self.tag = ""

    def text(self, text: str) -> None:
        if self.tag == "v" and _MISREAD.fullmatch(text):
            self.layout.stored[self.row - 1, self.column - 1] = text

    def element(self, tag: str, attributes: dict[str, str]) -> None:
        self.tag = tag = tag.rpartition(":")[2]
        if tag == "c":
            self.column += 1
            if "r" in attributes:
                self.row, self.column = coordinate_to_tuple(attributes["r"])
            if number_format := self.number_formats.get(attributes.get("s", "0")):
                self.layout.number_formats[self.row - 1, self.column - 1] = number_format
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "col" and attributes.get("hidden") in ("1", "true"):
            self.layout.hidden.update(range(int(attributes["min"]) - 1, int(attributes["max"])))


def ods_layout(archive: ZipFile, sheet: str) -> Layout:
    layout, row, column = Layout(), 0, 0
    for element in _ods_elements(archive, sheet):
        if element.tag == f"{_TABLE}table-column":
            columns = range(column, column + _count(element, "columns-repeated"))
            if element.get(f"{_TABLE}visibility", "visible") != "visible":
                layout.hidden.update(columns)
            column = columns.stop
        elif element.tag == f"{_TABLE}table-row":
            rows = range(row, row + _count(element, "rows-repeated"))
            _add_ods_row(layout, element, rows)
            row = rows.stop
            element.clear()
    return layout


def _ods_elements(archive: ZipFile, sheet: str) -> Iterator[Element]:
    """The elements of one sheet, each as it ends."""
    current = None
    with archive.open("content.xml") as file:
        for event, element in iterparse(file, ("start", "end")):
            if element.tag == f"{_TABLE}table":
                current = element.get(f"{_TABLE}name")
            elif event == "end" and current == sheet:
                yield element
            elif event == "end":
                element.clear()


def _add_ods_row(layout: Layout, row: Element, rows: range) -> None:
    """Of a number's format, only leading zeros are kept: they are part of an id."""
    column = 0
    for cell in row:
        columns = range(column, column + _count(cell, "columns-repeated"))
        if (height := _count(cell, "rows-spanned")) > 1:
            layout.merged += [((rows[0], i), (rows[0] + height - 1, i)) for i in columns]
        shown = cell.findtext("{*}p", "")
        if cell.get(f"{_OFFICE}value-type") == "float" and shown.isdigit() and shown[0] == "0":
            layout.number_formats |= dict.fromkeys(product(rows, columns), "0" * len(shown))
        column = columns.stop


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
