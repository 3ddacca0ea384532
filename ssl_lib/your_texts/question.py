"""One row of a sheet, whose answer can be changed while the person works on the rest."""

import io
from dataclasses import dataclass
from pathlib import Path

from openpyxl import load_workbook

from ssl_lib._utils.atomic_files import Change, write_together
from ssl_lib.io.reading import read_table
from ssl_lib.io.table import Table
from ssl_lib.your_texts.sheets import Kind, Proposal
from ssl_lib.your_texts.workbook import book_bytes, put_text


class ChangedError(ValueError):
    """The row no longer holds the answer that it did."""


@dataclass(frozen=True)
class Question:
    """It is known by its texts, since the sheet may be sorted at any time."""

    kind: Kind
    path: Path
    texts: tuple[str, ...]

    def proposal(self, answer: str) -> Proposal:
        """The answer, for this row while it is blank."""
        return Proposal(self.path, self._place(_read(self.kind, self.path), ""), answer)

    def change(self, old: str, new: str) -> None:
        """Replace the answer `old`, and nothing else in the workbook."""
        content, table = self.path.read_bytes(), _read(self.kind, self.path)
        row = int(self._place(table, old).split()[1])
        book = load_workbook(io.BytesIO(content))
        put_text(book[table.sheet].cell(row, table.column(self.kind.answer, "column") + 1), new)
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
    return read_table(path, f"text{kind.sides[0]}")


def _rows(kind: Kind, table: Table) -> list[tuple[str, str, Question]]:
    """Each row's place, answer and question."""
    answer = table.column(kind.answer, "column")
    sides = [table.column(f"text{side}", "column") for side in kind.sides]
    return [
        (place, row[answer].strip(), Question(kind, table.path, tuple(row[s] for s in sides)))
        for row, place in zip(table.rows, table.places, strict=True)
    ]
