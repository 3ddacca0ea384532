"""A table as a person saved it: every cell is the text that they would see."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from ssl_lib._utils.numerals import Numeral
from ssl_lib._utils.progress import progress

MAX_ROWS = 250_000
MAX_CHARACTERS = 1_000_000  # in one document
MAX_BYTES = 1_000_000_000  # of input, after unpacking
_LISTED = 20  # columns in a message

T = TypeVar("T")
Merit = Callable[[Sequence[str]], float]  # how well a column's cells suit a purpose


class Row(NamedTuple):
    """`number` is its line. `position` is its row in a spreadsheet, where a cell may span lines."""

    number: int
    position: int
    cells: list[str]


class Typed(str):
    """A number, date or truth value, as text. It remembers its value, to be written back as one."""

    value: Any
    number_format: str

    @classmethod
    def of(cls, text: str, value: Any, number_format: str = "General") -> Self:
        cell = cls(text)
        cell.value, cell.number_format = value, number_format
        return cell


class ErrorCell(Typed):
    """A formula that failed. Its text is empty, and its value is the error, such as #N/A."""


@dataclass(frozen=True, eq=False)
class Table:
    """`places` says where each row stood, as in "line 7". `notes` says what was passed over.

    `positions` counts from 0, under the header. It has a gap for each blank row, and for each of
    the rows `left_out`, which hold something but no document.
    """

    path: Path
    columns: list[str]
    rows: list[list[str]]
    places: list[str]
    positions: Sequence[int]
    notes: list[str] = field(default_factory=list)
    left_out: dict[int, list[str]] = field(default_factory=dict)  # by position
    questions: dict[int, str] = field(default_factory=dict)  # of a survey, by column
    hidden: frozenset[int] = frozenset()  # columns
    sheet: str = ""  # of a workbook
    separator: str = ""  # of a delimited file
    guessed_header: bool = False  # the names come from a row, which could have been data

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.rows]

    def find(self, name: str) -> int | None:
        """The column of that name."""
        found = matching(name, self.columns)
        if len(found) > 1:
            raise ValueError(f"{self.path} has two columns called {name!r}. Rename one")
        return found[0] if found else None

    def column(self, name: str, parameter: str, merit: Merit | None = None) -> int:
        """As `find`, for a column that must be there. A survey's question names its column too."""
        if (found := self.find(name)) is not None:
            return found
        asking = [i for i, question in self.questions.items() if plain(question) == plain(name)]
        if len(asking) == 1:
            return asking[0]
        raise ValueError(
            f"{self.path} has no column {name!r}. Set `{parameter}` to one of "
            f"{self.listed(merit, name)}"
        )

    def listed(self, merit: Merit | None = None, sought: str = "") -> str:
        """The columns, likeliest first: those with a name like `sought`, and then by `merit`."""
        order = list(range(len(self.columns)))
        if merit:
            order.sort(key=lambda i: merit(self.cells(i)), reverse=True)
        close = get_close_matches(plain(sought), list(map(plain, self.columns)))
        order.sort(key=lambda i: plain(self.columns[i]) not in close)
        listed = ", ".join(map(self._described, order[:_LISTED]))
        if len(order) > _LISTED:
            listed += f", and {len(order) - _LISTED} more"
        return listed

    def without(self, indices: Collection[int]) -> Self:
        """The table with these rows left out."""

        def kept(items: Sequence[T]) -> list[T]:
            return [item for i, item in enumerate(items) if i not in indices]

        return replace(
            self,
            rows=kept(self.rows),
            places=kept(self.places),
            positions=kept(self.positions),
            left_out=self.left_out | {self.positions[i]: self.rows[i] for i in indices},
        )

    def _described(self, column: int) -> str:
        name, question = self.columns[column], self.questions.get(column)
        if name and question:
            return f"{name[:200]!r} ({question[:80]})"
        return repr((question or name)[:200])


def matching(name: str, names: Sequence[str]) -> list[int]:
    """Where a name is among others. Letter case and spaces count only where they tell two apart."""
    if isinstance(name, Numeral):
        spellings = sorted(set(filter(name.could_be, names)))
        if len(spellings) > 1:
            raise ValueError(
                f"The number {name} could mean {' or '.join(map(repr, spellings))}. "
                "Give it as text: with papermill, write -r in place of -p"
            )
        name = spellings[0] if spellings else name
    exact = [i for i, other in enumerate(names) if other == name]
    return exact or [i for i, other in enumerate(names) if plain(other) == plain(name)]


def plain(name: str) -> str:
    """A name without what people vary by accident: case, spacing, and the form of letters."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def is_blank(cell: str) -> bool:
    """Whether a spreadsheet would show nothing there."""
    return not cell.strip() and not isinstance(cell, ErrorCell)


def filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def within_limit(rows: Iterable[T], path: Path, spare: int = 0) -> Iterator[T]:
    """The rows, or an error as soon as there are too many."""
    for count, row in enumerate(progress(rows, "Reading"), 1):
        if count > MAX_ROWS + spare:
            raise ValueError(f"{path} has more than {MAX_ROWS:,} documents, which is the limit")
        yield row


def check_bytes(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"{path} holds {size / 1e6:,.0f} MB; the limit is {MAX_BYTES / 1e6:,.0f} MB"
        )
