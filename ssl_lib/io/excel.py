"""Tables from workbooks: Excel's, old and new, and OpenDocument's."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile, is_zipfile

from openpyxl.utils.datetime import from_excel
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)
from xlrd import XLRDError
from xlrd.compdoc import CompDocError

from ssl_lib.io.excel_layout import Layout, ods_layout, xls_layout, xlsx_layout
from ssl_lib.io.header import HEAD, find_header, tabulate
from ssl_lib.io.table import (
    ErrorCell,
    Row,
    Table,
    Typed,
    check_bytes,
    filled,
    is_blank,
    matching,
    plain,
    within_limit,
)

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_DAMAGED = (CalamineError, BadZipFile, KeyError, ParseError, ExpatError, XLRDError, CompDocError)
_GUIDES = ("about", "codebook", "cover", "instructions", "legend", "read me", "readme")  # sheets
_YEAR_ONE = -693_593  # as a spreadsheet counts days
_USUAL_FORMATS = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


def read_excel(path: Path, sheet: str | None, wanted: str, header_row: int | None) -> Table:
    """The sheet named; or else the only visible one that is used, or has the column `wanted`."""
    try:
        check_bytes(path, _unpacked_size(path))
        # From a file object, the format is known by the content, whatever the name says.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            name, notes = _choose_sheet(path, book, sheet, wanted)
            page, layout = _load(path, book, name)
    except _DAMAGED as error:
        raise ValueError(
            f"{path} is not a whole Excel workbook, or has a password ({error}). "
            "Save it again as .xlsx"
        ) from error
    rows = list(within_limit(_rows(page, layout), path, HEAD))
    head = list(islice((row for row in rows if filled(row.cells)), HEAD))
    if not head:
        return Table(path, [], [], [], [])
    found = find_header(path, head, wanted, header_row)
    header = rows.index(head[found]) if found >= 0 else -1
    _fill_merged(rows[header + 1 :], layout)
    table = _without_errors(tabulate(path, rows, header))
    if header >= 0:
        table = _without_lower_header(table, rows[header], layout)
    hidden = frozenset(column for column in layout.hidden if column < len(table.columns))
    return replace(table, sheet=name, hidden=hidden, notes=table.notes + notes)


def _unpacked_size(path: Path) -> int:
    if not is_zipfile(path):
        return path.stat().st_size
    with ZipFile(path) as archive:
        return sum(part.file_size for part in archive.infolist())


def _choose_sheet(
    path: Path, book: CalamineWorkbook, sheet: str | None, wanted: str
) -> tuple[str, list[str]]:
    """The sheet's name, and a note if others are passed over."""
    pages = [page for page in book.sheets_metadata if page.typ == SheetTypeEnum.WorkSheet]
    names = [page.name for page in pages]
    hidden = [page.name for page in pages if page.visible != SheetVisibleEnum.Visible]
    if len(names) == 1 and sheet is None:
        return names[0], []
    heads = {name: _head(book, name) for name in names}
    used = [name for name in names if heads[name]]
    if sheet is not None:
        fitting = [names[i] for i in matching(sheet, names)]
    else:
        fitting = [name for name in used if name not in hidden] if used else names[:1]
        if len(fitting) > 1:
            with_column = [name for name in fitting if wanted in heads[name]]
            fitting = with_column or [name for name in fitting if plain(name) not in _GUIDES]
    if len(fitting) != 1:
        listed = ", ".join(f"{name!r} (hidden)" if name in hidden else repr(name) for name in names)
        raise ValueError(f"Set `sheet` to one of the sheets of {path}: {listed}")
    notes = [f"Of the sheets {used}, only {fitting[0]!r} was read."] if len(used) > 1 else []
    return fitting[0], notes


def _head(book: CalamineWorkbook, name: str) -> set[str]:
    """What the first rows of a sheet say."""
    rows = _rows(book.get_sheet_by_name(name, load_merged_cells=False), Layout())
    return {plain(cell) for row in islice(rows, HEAD) for cell in row.cells}


def _load(path: Path, book: CalamineWorkbook, name: str) -> tuple[CalamineSheet, Layout]:
    with path.open("rb") as file:
        is_xls = file.read(2) != b"PK"
    if is_xls:
        layout = xls_layout(path, name)
    else:
        with ZipFile(path) as archive:
            if "content.xml" in archive.namelist():
                page = book.get_sheet_by_name(name, load_merged_cells=False)
                return page, ods_layout(archive, name)
            layout = xlsx_layout(archive, name)
    page = book.get_sheet_by_name(name, load_merged_cells=True)
    return page, replace(layout, merged=page.merged_cell_ranges)


def _rows(page: CalamineSheet, layout: Layout) -> Iterator[Row]:
    margin = page.start[1] if page.start else 0  # calamine omits the empty columns on the left
    grid: Iterator[list[Any]] = page.iter_rows(preserve_errors=True)
    for i, values in enumerate(grid):
        cells = [""] * margin
        for j, value in enumerate(values, margin):
            if stored := layout.stored.get((i, j)):
                value = _corrected(value, stored)
            cells.append(_text(value, layout.number_formats.get((i, j), "General")))
        if not all(map(is_blank, cells)):
            yield Row(i + 1, i, cells)


def _corrected(value: Any, stored: str) -> Any:
    """The value that calamine may have misread, from the number that the file has `stored`."""
    if isinstance(value, float) and stored.isdigit():
        return int(stored)
    if isinstance(value, time) and float(stored) > _YEAR_ONE:
        moment = from_excel(float(stored))
        return moment.date() if moment.time() == time.min else moment
    return value


def _text(value: Any, number_format: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, CellError):
        return ErrorCell.of("", value.value)
    text = str(value)
    if isinstance(value, bool):
        text = text.upper()
    elif isinstance(value, int | float) and value % 1 == 0:
        value = int(value)
        text = str(value)
        if set(number_format) == {"0"}:  # as 000 shows 7 as 007
            text = text.zfill(len(number_format))
    elif number_format == "General":
        number_format = _USUAL_FORMATS.get(type(value), number_format)
    return Typed.of(text, value, number_format)


def _fill_merged(rows: list[Row], layout: Layout) -> None:
    """A cell that is merged down over several rows belongs to each of them."""
    positions = [row.position for row in rows]
    for (top, column), (bottom, _) in layout.merged:
        covered = rows[bisect_left(positions, top) : bisect_right(positions, bottom)]
        if covered and covered[0].position == top and column < len(covered[0].cells):
            for row in covered[1:]:
                row.cells[column] = covered[0].cells[column]


def _without_lower_header(table: Table, header: Row, layout: Layout) -> Table:
    """A header of several rows shows its height by its first name, which is merged down."""
    first = next(i for i, cell in enumerate(header.cells) if cell.strip())
    corner = header.position, first
    bottom, _ = dict(layout.merged).get(corner, corner)
    return table.without(range(bisect_left(table.positions, bottom - header.position)))


def _without_errors(table: Table) -> Table:
    """A row that holds nothing but errors, as under a formula filled too far, is no document."""
    failed = [i for i, row in enumerate(table.rows) if ErrorCell in map(type, row)]
    if not failed:
        return table
    table.notes.append(
        f"Rows with an error such as #N/A: {len(failed)}, from {table.places[failed[0]]}. "
        "Those cells count as empty."
    )
    return table.without({i for i in failed if not filled(table.rows[i])})
