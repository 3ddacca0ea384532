"""The numbers and dates of a delimited file, for a workbook to hold as such.

A column is judged whole: if one of its numbers would change, as 007 would, all stay text.
"""

import re
from collections.abc import Iterable
from datetime import datetime

from ssl_lib.io.table import Typed

_NUMERIC = re.compile(r"[+-]?[\d.,]*\d([eE][+-]?\d+)?")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(?:([.,])([0-9]+))?")
_DIGITS = 15  # that a spreadsheet keeps
_DATED = re.compile(r"\d+[-/.]\d+[-/.]\d+([ T].*)?")
_FIRST_DAY = datetime(1900, 3, 1)  # spreadsheets disagree on earlier ones

# How strptime reads a form, and how a spreadsheet shows it.
_DAYS = {
    "%Y-%m-%d": r"yyyy\-mm\-dd",
    "%Y/%m/%d": r"yyyy\/mm\/dd",
    "%d.%m.%Y": r"dd\.mm\.yyyy",
    "%d/%m/%Y": r"dd\/mm\/yyyy",
    "%m/%d/%Y": r"mm\/dd\/yyyy",
}
_TIMES = {
    "": "",
    " %H:%M": " hh:mm",
    " %H:%M:%S": " hh:mm:ss",
    "T%H:%M": r"\Thh:mm",
    "T%H:%M:%S": r"\Thh:mm:ss",
    " %I:%M %p": " h:mm AM/PM",
    " %I:%M:%S %p": " h:mm:ss AM/PM",
}


def typed_cells(cells: Iterable[str], separator: str) -> dict[str, Typed]:
    """The number or date that each of a column's cells stands for, where that is certain."""
    distinct = set(cells)
    dates = set(filter(_DATED.fullmatch, distinct))
    numbers = set(filter(_NUMERIC.fullmatch, distinct - dates))
    return _numbers(numbers, separator) | _dates(dates)


def _numbers(cells: set[str], separator: str) -> dict[str, Typed]:
    parsed = [found for found in map(_NUMBER.fullmatch, cells) if found]
    if len(parsed) < len(cells) or not _plain_decimals(parsed, separator):
        return {}
    typed = {}
    for found in parsed:
        cell, decimals = found[0], found[3] or ""
        digits = (found[1] + decimals).lstrip("0")
        if len(digits) > _DIGITS or (cell[0] == "-" and not digits):
            return {}
        value = float(cell.replace(",", ".")) if decimals else int(cell)
        typed[cell] = Typed.of(cell, value, f"0.{'0' * len(decimals)}" if decimals else "0")
    return typed


def _plain_decimals(numbers: list[re.Match[str]], separator: str) -> bool:
    """Whether their points or commas mark decimals: not thousands, nor versions such as 1.10."""
    marks = {found[2] for found in numbers if found[2]}
    decimals = {found[3] for found in numbers if found[3]}
    lengths = set(map(len, decimals))
    if separator == ";":  # as saved where the decimal mark is a comma
        if len(marks) > 1 or lengths == {3}:
            return False
    elif "," in marks:
        return False
    return len(lengths) == 1 or not any(len(part) > 1 and part[-1] == "0" for part in decimals)


def _dates(cells: set[str]) -> dict[str, Typed]:
    """The dates, if just one order of day and month fits them all."""
    readings = [dates for day in _DAYS if (dates := _read_dates(cells, day))]
    return readings[0] if len(readings) == 1 else {}


def _read_dates(cells: set[str], day: str) -> dict[str, Typed]:
    typed = {}
    for cell in cells:
        time = _time_form(cell)
        try:
            value = datetime.strptime(cell, day + time)
        except ValueError:
            return {}
        if value < _FIRST_DAY:
            return {}
        typed[cell] = Typed.of(cell, value, _DAYS[day] + _TIMES[time])
    return typed


def _time_form(cell: str) -> str:
    """The only one of `_TIMES` that could fit."""
    if ":" not in cell:
        return ""
    seconds = ":%S" if cell.count(":") > 1 else ""
    if cell.endswith("M"):
        return f" %I:%M{seconds} %p"
    return f"T%H:%M{seconds}" if "T" in cell else f" %H:%M{seconds}"
