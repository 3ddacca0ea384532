"""A person's own texts, from the files that people have."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import regex

from ssl_lib.text.excel import read_excel
from ssl_lib.text.header import HEAD, USUAL_NAMES, looks_like_names
from ssl_lib.text.plain_files import (
    TEXT_FILES,
    decode,
    has_tabs,
    read_delimited,
    read_folder,
    read_json_lines,
    read_lines,
)
from ssl_lib.text.table import MAX_CHARACTERS, Table, plain, within_limit

_SEPARATORS = {".csv": ",;\t|", ".tsv": "\t,;|", ".tab": "\t,;|"}
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
# In a script without spaces, each character counts as a word.
_WORD = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]{{2,}}", regex.V1)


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
    """Read CSV, TSV, Excel (.xlsx), JSON Lines, a .txt of one document a line, or a folder.

    By default the columns are those called text, label and id, in any letter case. With none called
    text, it is the one that clearly has the most words. Ids and labels stay as typed, less spaces
    round them. Blank rows are skipped; a row with no text is kept. A folder gives a document for
    each text file, with the columns id, folder and text.

    Where a file is ambiguous, the ValueError names the parameter that settles it. `separator` is
    one character, "tab", or "none" for a document on each line. `header_row` counts from 1, and 0
    means that there is no header: the columns are then called "1", "2" and so on. `quoted` says
    whether a quote at the start of a cell encloses it, as in CSV, or is part of its text.
    """
    path = Path(path).expanduser()
    named = None if text_column is None else str(text_column)
    if path.suffix.lower() in TEXT_FILES and separator is None and label_column is not None:
        separator = ""
    table = read_table(path, named or "text", encoding, separator, quoted, sheet, header_row)
    if not table.rows:
        raise ValueError(" ".join([f"{path} has no documents.", *table.notes]))
    text = _text_column(table, header_row) if named is None else table.column(named, "text_column")
    texts = [row[text].replace("\r\n", "\n").strip() for row in within_limit(table.rows, path)]
    for place, size in zip(table.places, map(len, texts), strict=True):
        if size > MAX_CHARACTERS:
            raise ValueError(
                f"{path}, {place}: a text of {size:,} characters; the limit is {MAX_CHARACTERS:,}"
            )

    def cells(name: str | None, usual: str) -> list[str] | None:
        found = table.find(usual) if name is None else table.column(str(name), f"{usual}_column")
        return None if found is None else [row[found].strip() for row in table.rows]

    ids = cells(id_column, "id") or [str(number + 1) for number in range(len(texts))]
    labels = [label or None for label in cells(label_column, "label") or [""] * len(texts)]
    for note in table.notes if path.is_dir() else ():
        warnings.warn(f"{path}: {note}", stacklevel=2)
    return Texts(ids, texts, labels, table, table.columns[text])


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
    if kind in (".xlsx", ".xlsm"):
        return read_excel(path, sheet, wanted, header_row)
    if kind in (".jsonl", ".ndjson", ".json"):
        return read_json_lines(path, decode(path, encoding))
    if kind not in (*_SEPARATORS, *TEXT_FILES) and not separator:
        raise ValueError(f"{path} cannot be read as {kind}. Save it as .xlsx or .csv")
    content = decode(path, encoding)
    if kind in TEXT_FILES and separator is None and wanted == "text" and header_row is None:
        separator = "\t" if has_tabs(content) else "none"
    if separator == "none":
        return read_lines(path, content)
    separators = separator or _SEPARATORS.get(kind, _SEPARATORS[".tsv"])
    return read_delimited(path, content, separators, quoted, wanted, header_row)


def _text_column(table: Table, header_row: int | None) -> int:
    if (found := table.find("text")) is not None:
        return found
    columns = list(zip(*table.rows[:: len(table.rows) // 300 + 1], strict=True))
    sizes = list(map(_size, columns))
    best, (*_, second, first) = sizes.index(max(sizes)), sorted([0, *sizes])
    if first <= 2 * max(second, 0.5):
        raise ValueError(
            f"It is not clear which column of {table.path} holds the texts. Set `text_column` to "
            f"one of {table.listed()}. If those are not names but data, set `header_row` to 0"
        )
    name = table.columns[best]
    # Taking a first document for the header would lose it.
    names = looks_like_names(table.columns, table.rows[:HEAD])
    short = len(columns) > 1 and _size([name]) <= min(3, first / 3)
    if (
        header_row is None
        and table.guessed_header
        and not (USUAL_NAMES.fullmatch(plain(name)) or (names and short))
    ):
        raise ValueError(
            f"It is not clear that {table.path} has a header. If {name[:60]!r} is the name of the "
            "texts' column, set `text_column` to it. If it is a text, set `header_row` to 0"
        )
    return best


def _size(cells: Sequence[str]) -> float:
    """The mean number of words in a cell. An address or a code counts as one."""
    words = 0
    for cell in cells:
        if " " in cell.strip() or not cell.isascii():
            words += len(_WORD.findall(cell[:2000]))
        else:
            words += any(map(str.isalpha, cell))
    return words / len(cells)
