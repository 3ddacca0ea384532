"""One row of a sheet, whose answer can be changed while the person works on the rest."""

import io
from dataclasses import dataclass
from pathlib import Path

from openpyxl import load_workbook

from ssl_lib._utils.atomic_files import Change, write_together
from ssl_lib.io.reading import read_table
from ssl_lib.io.table import Table
from ssl_lib.io.writing import book_bytes, put_text
from ssl_lib.your_texts.sheets.kinds import Kind
from ssl_lib.your_texts.sheets.reading import Proposal


class ChangedError(ValueError):
    """The row no longer holds the answer that it did."""


@dataclass(frozen=True)
class Question:
    """A row of a sheet. It is known by its texts, since the sheet may be sorted at any time."""

    kind: Kind
    path: Path
    texts: tuple[str, ...]

    def proposal(self, answer: str) -> Proposal:
        """The answer, for this row while it is blank."""
        return Proposal(self.path, self._place(_read(self.kind, self.path), ""), answer)

    def change(self, old: str, new: str) -> None:
        """Replace the answer `old`, and nothing else in the workbook."""
        content, table = self.path.read_bytes(), _read(self.kind, self.path)
        row = int(self._place(table, old).removeprefix("row "))
        column = table.column(self.kind.answer_column, "column") + 1
        book = load_workbook(io.BytesIO(content))
        put_text(book[table.sheet].cell(row, column), new)
        write_together([Change(self.path, content, book_bytes(book))])

    def _place(self, table: Table, answer: str) -> str:
        for place, found, question in _rows(self.kind, table):
            if question == self and found == answer:
                return place
        raise ChangedError(f"This row of {self.path.name} was changed elsewhere, and stays so.")


def open_questions(kind: Kind, path: Path) -> list[Question]:
    """The rows of a workbook that have their texts and no answer."""
    if path.suffix != ".xlsx":
        return []
    rows = _rows(kind, _read(kind, path))
    return [question for _, answer, question in rows if not answer and all(question.texts)]


def _read(kind: Kind, path: Path) -> Table:
    return read_table(path, kind.text_columns[0])


def _rows(kind: Kind, table: Table) -> list[tuple[str, str, Question]]:
    """Each row's place, answer and question."""
    answer = table.column(kind.answer_column, "column")
    texts = [table.column(name, "column") for name in kind.text_columns]
    return [
        (place, row[answer].strip(), Question(kind, table.path, tuple(row[i] for i in texts)))
        for row, place in zip(table.rows, table.places, strict=True)
    ]
