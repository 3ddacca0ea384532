"""A person's own texts, from the files that people have."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ssl_lib.io.bibliography import BIBLIOGRAPHIES, read_bibliography
from ssl_lib.io.excel import WORKBOOKS, read_excel
from ssl_lib.io.json_files import JSON_FILES, read_json
from ssl_lib.io.plain_files import (
    TEXT_FILES,
    decode,
    has_tabs,
    read_delimited,
    read_folder,
    read_lines,
)
from ssl_lib.io.survey import without_subheaders
from ssl_lib.io.table import MAX_CHARACTERS, Merit, Table, plain, within_limit
from ssl_lib.io.text_column import guess_text_column, mean_words

_SEPARATORS = {".csv": ",;\t|", ".tsv": "\t,;|", ".tab": "\t,;|"}


@dataclass(frozen=True, repr=False, eq=False)
class Texts:
    """The documents of a file, in its order.

    `ids` come from the id column, or else count from "1". `labels` holds a text or None for each
    document, ready to be `y`. `table` is the whole file: its `columns` and `rows`, and `notes` on
    anything that was passed over.
    """

    ids: list[str]
    texts: list[str]
    labels: list[str | None]
    table: Table
    text_column: str

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        labelled = len(self) - self.labels.count(None)
        return f"Texts({len(self):,} from the column {self.text_column!r}, {labelled:,} labelled)"


def read_texts(
    path: str | os.PathLike[str],
    text_column: str | None = None,
    label_column: str | None = None,
    *,
    id_column: str | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    quoted: bool | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
) -> Texts:
    """Read CSV, TSV, a workbook, JSON, a bibliography, a .txt of one document a line, or a folder.

    By default the columns are those called text, label and id, in any letter case. With none called
    text, it is the one that clearly has the most words. Ids and labels stay as typed, less spaces
    round them; a workbook's error cell, such as #N/A, is empty. Blank rows and a survey's further
    rows of header are skipped; a row with no text is kept. A folder gives a document for each text
    file, with the columns id, folder and text.

    Where a file is ambiguous, the ValueError names the parameter that settles it. `separator` is
    one character, "tab", or "none" for a document on each line. `header_row` counts from 1, and 0
    means that there is no header: the columns are then called "1", "2" and so on. `quoted` says
    whether a quote at the start of a cell encloses it, as in CSV, or is part of its text.
    """
    path = Path(path).expanduser()
    if path.suffix.lower() in TEXT_FILES and separator is None and label_column is not None:
        separator = ""  # it has columns, so find the separator
    wanted = "text" if text_column is None else _name(text_column)
    sheet = None if sheet is None else _name(sheet)
    table = read_table(path, wanted, encoding, separator, quoted, sheet, header_row)
    table = without_subheaders(table, header_row)
    if not table.rows:
        raise ValueError(" ".join([f"{path} has no documents.", *table.notes]))
    id_at = _column(table, id_column, "id", _variety)
    label_at = _column(table, label_column, "label", _repetition)
    text_at = _column(table, text_column, "text", mean_words)
    if text_at is None:
        text_at = guess_text_column(table, {id_at, label_at}, header_row)
    texts = _texts(table, text_at)
    ids = [str(number + 1) for number in range(len(texts))]
    if id_at is not None:
        ids = [cell.strip() for cell in table.cells(id_at)]
    labels: list[str | None] = [None] * len(texts)
    if label_at is not None:
        labels = [cell.strip() or None for cell in table.cells(label_at)]
    if path.is_dir():
        for note in table.notes:
            warnings.warn(f"{path}: {note}", stacklevel=2)
    return Texts(ids, texts, labels, table, table.columns[text_at])


def read_table(
    path: Path,
    wanted: str,
    encoding: str = "utf-8",
    separator: str | None = None,
    quoted: bool | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
) -> Table:
    """The table in a file of any kind. Its header is known by the column `wanted`."""
    kind, wanted = path.suffix.lower(), plain(wanted)
    separator = {"tab": "\t", "\\t": "\t"}.get(separator or "", separator)
    if separator and separator != "none" and len(separator) > 1:
        raise ValueError(f'`separator` must be one character, "tab" or "none", not {separator!r}')
    if not path.exists():
        raise FileNotFoundError(f"There is no file or folder {path.absolute()}")
    if path.is_dir():
        return read_folder(path, encoding)
    if kind in WORKBOOKS:
        return read_excel(path, sheet, wanted, header_row)
    if kind in JSON_FILES:
        return read_json(path, decode(path, encoding), wanted)
    if kind not in (*_SEPARATORS, *TEXT_FILES, *BIBLIOGRAPHIES) and not separator:
        raise ValueError(f"{path} cannot be read as {kind}. Save it as .xlsx or .csv")
    content = decode(path, encoding)
    if kind not in _SEPARATORS and not separator:
        if bibliography := read_bibliography(path, content):
            return bibliography
        if kind in BIBLIOGRAPHIES:
            raise ValueError(f"{path} has no record with a title or an abstract. Export it again")
    if kind in TEXT_FILES and separator is None and wanted == "text" and header_row is None:
        separator = "\t" if has_tabs(content) else "none"
    if separator == "none":
        return read_lines(path, content)
    separators = separator or _SEPARATORS.get(kind, _SEPARATORS[".tsv"])
    return read_delimited(path, content, separators, quoted, wanted, header_row)


def _name(given: object) -> str:
    """A caller may give a column's number for its name."""
    return given if isinstance(given, str) else str(given)


def _column(table: Table, name: str | None, usual: str, merit: Merit) -> int | None:
    if name is None:
        return table.find(usual)
    return table.column(_name(name), f"{usual}_column", merit)


def _variety(cells: Sequence[str]) -> float:
    return len(set(cells))


def _repetition(cells: Sequence[str]) -> float:
    """Labels are words, of which there are a few."""
    distinct = {cell for cell in cells if any(map(str.isalpha, cell))}
    return 1 / len(distinct) if len(distinct) > 1 else 0


def _texts(table: Table, column: int) -> list[str]:
    cells = within_limit(table.cells(column), table.path)
    texts = [cell.replace("\r\n", "\n").strip() for cell in cells]
    if too_long := [row for row, text in enumerate(texts) if len(text) > MAX_CHARACTERS]:
        row = too_long[0]
        raise ValueError(
            f"{table.path}, {table.places[row]}: a text of {len(texts[row]):,} characters; "
            f"the limit is {MAX_CHARACTERS:,}"
        )
    return texts
