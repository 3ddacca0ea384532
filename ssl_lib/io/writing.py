"""Writing tables as xlsx or CSV, so that no spreadsheet takes a text for a formula."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ERROR_CODES
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from ssl_lib._utils.progress import progress
from ssl_lib.io.table import ErrorCell, Typed

CELL = 32_767  # the most characters that a spreadsheet's cell holds
_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?!\d*[.,]?\d+$|$)|[\t\r]")
_WRAPPED, _TO_FILL = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", "FFF8DC")
# XML has no control characters, so a workbook spells them _x000D_, and the underscore _x005F_.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile("_x(?=[0-9A-Fa-f]{4}_)")


def escape(text: str) -> str:
    """A text as a workbook must hold it."""
    return _CONTROL.sub(
        lambda found: f"_x{ord(found[0]):04X}_", _LIKE_AN_ESCAPE.sub("_x005F_x", text)
    )


def put_text(cell: Any, text: str) -> None:
    """Not a formula, nor an error such as #N/A, even after the cell is edited."""
    cell.value = escape(text)
    cell.data_type = "s"
    if _FORMULA.match(text):
        cell.quotePrefix = True


def pieces(text: str) -> list[str]:
    """The text, in as many parts as it takes cells. A spreadsheet counts an emoji as two."""
    if len(text) * len("_x0000_") <= CELL:  # it fits even if every character is escaped
        return [text]
    parts = []
    while text:
        size = CELL
        while (length := len(escape(text[:size]).encode("utf-16-le")) // 2) > CELL:
            size = size * CELL // length
        parts.append(text[:size])
        text = text[size:]
    return parts


def table_bytes(
    columns: Sequence[str], rows: Iterable[Sequence[Any]], form: str, hidden: Collection[int] = ()
) -> bytes:
    """A table as "xlsx" or "csv". Only a workbook can keep columns `hidden`."""
    if form == "csv":
        return _csv_bytes(columns, rows)
    body = [list(row) for row in rows]
    spill = _spill_long_cells(body, len(columns))
    names = [*columns, *(f"{columns[column]} (part {number})" for column, number in spill)]
    hidden = {*hidden, *(place for (column, _), place in spill.items() if column in hidden)}
    book, page = _begin(((name, 18) for name in names), hidden)
    for row in progress(body, "Writing"):
        page.append([_cell(page, value) for value in row])
    return book_bytes(book)


def _spill_long_cells(rows: list[list[Any]], width: int) -> dict[tuple[int, int], int]:
    """Continue what one cell cannot hold in further columns, at the far right.

    The result gives the place of each such column, by the original column and the part's number.
    """
    spill: dict[tuple[int, int], int] = {}
    for row in rows:
        for column, cell in enumerate(row[:width]):
            if type(cell) is not str:
                continue
            row[column], *further = pieces(cell)
            for number, part in enumerate(further, 2):
                place = spill.setdefault((column, number), width + len(spill))
                row += [None] * (place + 1 - len(row))
                row[place] = part
    return spill


def _csv_bytes(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file)
    for row in [columns, *rows]:
        writer.writerow([*map(_csv_cell, row), *[""] * (len(columns) - len(row))])
    return file.getvalue().encode("utf-8-sig", "backslashreplace")


def _csv_cell(value: Any) -> Any:
    if isinstance(value, ErrorCell):
        value = value.value
    # A CSV file cannot say that a cell is text, except by the apostrophe that people type.
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def sheet_bytes(widths: Mapping[str, int], rows: Iterable[Sequence[Any]], advice: str) -> bytes:
    """A sheet to fill in: its first column is for the answers, and a second page says how."""
    book, page = _begin(widths.items())
    for row in rows:
        cells = [WriteOnlyCell(page) for _ in widths]
        cells[0].number_format, cells[0].fill = "@", _TO_FILL  # or 007 would turn into 7
        for cell, value in zip(cells[1:], row, strict=True):
            put_text(cell, pieces(str(value))[0])
        for cell in cells:
            cell.alignment = _WRAPPED
        page.append(cells)
    how = book.create_sheet("How to answer")
    for line in advice.splitlines():
        how.append([line])
    return book_bytes(book)


def book_bytes(book: Workbook) -> bytes:
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _begin(widths: Iterable[tuple[str, int]], hidden: Collection[int] = ()) -> tuple[Workbook, Any]:
    book = Workbook(write_only=True)
    page = book.create_sheet("Sheet1")
    page.freeze_panes, header = "A2", []
    for number, (name, width) in enumerate(widths, 1):
        column = page.column_dimensions[get_column_letter(number)]
        column.width, column.hidden = width, number - 1 in hidden
        header.append(WriteOnlyCell(page))
        put_text(header[-1], name)
        header[-1].font = Font(bold=True)
    page.append(header)
    return book, page


def _cell(page: Any, value: Any) -> Any:
    if isinstance(value, Typed):
        cell = WriteOnlyCell(page, value.value)
        cell.number_format = value.number_format
        if isinstance(value, ErrorCell):
            cell.data_type = "e" if value.value in ERROR_CODES else "s"
        return cell
    if value == "":
        return None
    if not isinstance(value, str):
        return value
    if value[0].isalnum():
        return escape(value)  # no formula or error, and quicker without a cell of its own
    cell = WriteOnlyCell(page)
    put_text(cell, value)
    return cell
