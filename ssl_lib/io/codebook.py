"""A codebook: the classes that a person starts with, and what each of them means."""

import re
from pathlib import Path
from typing import NamedTuple

from ssl_lib.io.plain_files import TEXT_FILES
from ssl_lib.io.reading import read_table
from ssl_lib.io.table import Table, plain

# A column's names, the likeliest first.
_CLASS = ("class", "label", "category", "intent", "topic", "theme", "tag", "name", "code")
_DESCRIPTION = ("description", "definition", "meaning", "example")
_FORM = "A codebook is one table with the columns class and description, or a list of names"


class Code(NamedTuple):
    name: str
    description: str  # it may be empty
    where: str


def read_codebook(path: Path) -> tuple[list[Code], list[str]]:
    """A code for each row, and notes on anything that was passed over.

    The file is always UTF-8. It is seldom saved by the program that exported the texts, and to read
    it in their encoding could garble its names with no error.
    """
    table = _read(path)
    headings = list(map(_heading, table.columns))
    name_at = next((headings.index(name) for name in _CLASS if name in headings), None)
    if name_at is None:
        if len(headings) > 1:
            raise ValueError(f"{path} has no column called class, only {table.listed()}. {_FORM}")
        if table.guessed_header:  # its first row is a class too
            table = read_table(
                path, "", "utf-8", table.separator, sheet=table.sheet or None, header_row=0
            )
        if table.rows and _heading(table.rows[0][0]) in _CLASS:  # a .txt has no other header
            table = table.without([0])
        name_at, headings = 0, ["class"]
    described_at = [i for i, heading in enumerate(headings) if heading in _DESCRIPTION]

    codes = []
    for row, place in zip(table.rows, table.places, strict=True):
        description = " ".join(word for i in described_at for word in row[i].split())
        code = Code(row[name_at].strip(), description, f"{path.name}, {place}")
        if code.name:
            codes.append(code)
        elif description:
            raise ValueError(f"{code.where} has a description but no class. Fill it in")
    notes = [f"In {path.name}: {note}" for note in table.notes]
    if unread := [c for i, c in enumerate(table.columns) if i not in (name_at, *described_at)]:
        notes.append(f"In {path.name}: these columns are neither class nor description: {unread}.")
    return codes, notes


def _heading(name: str) -> str:
    """Without what makes no difference: "Categories" and "category_name" are both "category"."""
    heading = plain(name.replace("_", " ")).removesuffix(":")
    heading = re.sub(r"(?<=\w) (name|label)s?$|^class (?=description)", "", heading)
    return re.sub(r"(?<=ss)es$|(?<!s)s$", "", re.sub("ies$", "y", heading))


def _read(path: Path) -> Table:
    if path.is_dir():
        raise ValueError(f"{path} is a folder. {_FORM}")
    # Asked for a column of text, the reader takes a .txt line by line unless it has tabs.
    is_text = path.suffix.lower() in TEXT_FILES
    try:
        return read_table(path, "text" if is_text else "class", "utf-8")
    except ValueError as error:
        # These parameters are for the file of texts, so advice to set them would not help.
        advice = r"(\. [^.]*|^Set )`(separator|quoted|sheet|header_row)`.*|, or set `encoding`.*"
        cause = re.sub(advice, "", str(error)) or f"It is not clear which sheet of {path} to read"
        raise ValueError(f"{cause}. {_FORM}") from None
