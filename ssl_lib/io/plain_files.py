"""Tables from files of text: delimited, one document a line, or one to a file."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ssl_lib.io.bibliography import count_records
from ssl_lib.io.header import HEAD, find_header, tabulate
from ssl_lib.io.litter import is_litter
from ssl_lib.io.table import MAX_BYTES, Row, Table, check_bytes, plain, within_limit

TEXT_FILES = (".txt", ".text", ".md", ".rst", "")


def decode(path: Path, encoding: str) -> str:
    """The file's text, with plain newlines."""
    check_bytes(path, path.stat().st_size)
    advice = (
        'Save it as UTF-8, or set `encoding`: often "cp1252" in Western Europe and the Americas, '
        '"cp932" in Japan, or "utf-16" for what Excel calls Unicode text'
    )
    try:
        content = path.read_text(encoding)
    except UnicodeError as error:
        raise ValueError(f"{path} is not {encoding} text. {advice}") from error
    except LookupError:
        raise ValueError(f"`encoding` is {encoding!r}, which is not the name of one") from None
    if "\0" in content[:4]:
        raise ValueError(f"{path} is not {encoding} text. {advice}")
    return content.removeprefix("\ufeff")


def read_delimited(
    path: Path,
    content: str,
    separators: str,
    quoted: bool | None,
    wanted: str,
    header_row: int | None,
) -> Table:
    """Of the `separators`, the one is used under which the first rows look most like a table."""

    separator = max(
        separators, key=lambda s: _table_likeness(path, content, s, quoted, wanted, header_row)
    )
    rows = []
    try:
        for row in within_limit(_rows(content, separator, quoted, strict=True), path, HEAD):
            rows.append(row)
            if separator == "\t" and quoted is None and _swallows_rows(row.cells):
                raise csv.Error(
                    f"line {row.number}: a quoted cell holds what look like whole rows. If it is "
                    "one cell, set `quoted` to True"
                )
    except csv.Error as error:
        raise ValueError(
            f"{path}, {error}. If quotes in this file are just part of the text, set `quoted` to "
            "False"
        ) from None
    if not rows:
        return Table(path, [], [], [], [])
    return tabulate(path, rows, find_header(path, rows[:HEAD], wanted, header_row), separator)


def _table_likeness(
    path: Path,
    content: str,
    separator: str,
    quoted: bool | None,
    wanted: str,
    header_row: int | None,
) -> tuple[int, ...]:
    """The signs that the separator is the right one, strongest first."""
    head = list(islice(_rows(content, separator, quoted, strict=False), HEAD))
    if not head:
        return ()
    header = 0
    with suppress(ValueError):
        header = max(find_header(path, head, wanted, header_row), 0)
    names = head[header].cells
    widths = Counter(len(row.cells) for row in head[header:])
    usual_width, n_agreeing = widths.most_common(1)[0]
    has_wanted_column = wanted in map(plain, names)
    header_is_usual = usual_width > 1 and usual_width == len(names)
    no_row_is_wider = max(widths) <= len(names)
    return has_wanted_column, header_is_usual, no_row_is_wider, n_agreeing, usual_width


def _swallows_rows(cells: list[str]) -> bool:
    """Many programs write tabs with no quoting. Two stray quotes then enclose the rows between."""
    lines = "\t".join(cells).split("\n")
    widths = {line.count("\t") + 1 for line in lines}
    return len(cells) > 1 and len(lines) > 1 and widths == {len(cells)}


def has_tabs(content: str) -> bool:
    """Whether a text file is a table, as Excel saves one: its first rows all have tabs."""
    head = [row.cells for row in islice(_rows(content, "\t", None, strict=False), 20)]
    return len(head) > 1 and min(map(len, head)) > 1 and bool(head[1][0])


def _rows(content: str, separator: str, quoted: bool | None, *, strict: bool) -> Iterator[Row]:
    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(
        io.StringIO(content if strict else content[:4_000_000]),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if quoted is False else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=strict,
    )
    start = 1
    try:
        for position, cells in enumerate(reader):
            if "".join(cells).strip():
                yield Row(start, position, cells)
            start = reader.line_num + 1
    except csv.Error:
        raise csv.Error(f"line {start}: a quote opens a cell, but does not end it") from None


def numbered_lines(path: Path, content: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank."""
    numbered = enumerate(io.StringIO(content), 1)
    return within_limit(((n, line.rstrip("\n")) for n, line in numbered if line.strip()), path)


def read_lines(path: Path, content: str) -> Table:
    lines = dict(numbered_lines(path, content))
    rows = [[line] for line in lines.values()]
    return Table(path, ["text"], rows, [f"line {n}" for n in lines], [n - 1 for n in lines])


def read_folder(path: Path, encoding: str) -> Table:
    """A row for each text file, in folders within too. System litter is passed over."""
    found = (file for file in path.rglob("*") if file.is_file())
    names = (file.relative_to(path) for file in found)
    shown = sorted(within_limit((n for n in names if not any(map(is_litter, n.parts))), path))
    texts = [
        name for name in shown if name.suffix.lower() in TEXT_FILES or name.suffix[1:].isdigit()
    ]
    check_bytes(path, sum((path / name).stat().st_size for name in texts))
    rows = [
        [name.as_posix(), "/".join(name.parts[:-1]), decode(path / name, encoding)]
        for name in texts
    ]
    if bibliographies := [name for name, _, content in rows if count_records(content) > 1]:
        raise ValueError(
            f"{path / bibliographies[0]} is a bibliography of several records, which would be one "
            "document. Give that file by itself, or join the bibliographies into one file"
        )
    notes = []
    if others := sorted(set(shown) - set(texts)):
        notes.append(
            f"Files that are not text, and were not read: {len(others)}, such as {others[0]}."
        )
    places = [f"file {row[0]}" for row in rows]
    return Table(path, ["id", "folder", "text"], rows, places, range(len(rows)), notes)
