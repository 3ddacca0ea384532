"""The rows of the sheets, each matched to its documents."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ssl_lib.io.litter import is_litter
from ssl_lib.io.reading import read_table
from ssl_lib.io.table import Table, plain
from ssl_lib.your_texts.documents import Documents, key_of
from ssl_lib.your_texts.sheets.errors import refuse
from ssl_lib.your_texts.sheets.kinds import KINDS, NAMES, PAIRS, Kind


@dataclass(frozen=True)
class Entry:
    """One row of a sheet, answered or not."""

    path: Path
    place: str  # such as "row 7"
    round: int  # the number in the sheet's name
    answer: str
    texts: dict[str, str]  # its documents by key, in the order of the columns
    by_hand: bool  # the person pasted a text in, so it has no key on the sheet
    cluster: str  # the id that a row of names showed

    @property
    def where(self) -> str:
        return f"{self.path.name}, {self.place}"

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(self.texts)


@dataclass(frozen=True)
class Proposal:
    """An answer for a row of a sheet, which has not been saved."""

    path: Path
    place: str
    answer: str


class Sheets:
    """The sheets as they stand, or as they would with the `proposal` saved."""

    def __init__(
        self, work_folder: Path, documents: Documents, proposal: Proposal | None = None
    ) -> None:
        self.folder = work_folder / "answers"
        self.documents = documents
        self.proposal = proposal
        self.files = [file for file in sorted(self.folder.glob("*")) if not is_litter(file.name)]
        _refuse_strays(self.files)

    def read(self, kind: Kind) -> list[Entry]:
        """The rows of every sheet of one kind, oldest first."""
        entries, faults = [], []
        for number, path in self._numbered(kind):
            try:
                table = _read_sheet(kind, path)
            except ValueError as error:
                faults.append(str(error))
                continue
            for row, place in zip(table.rows, table.places, strict=True):
                if self.proposal and (self.proposal.path, self.proposal.place) == (path, place):
                    row[table.column(kind.answer_column, "column")] = self.proposal.answer
                try:
                    entries.append(self._entry(kind, number, table, row, place))
                except ValueError as error:
                    faults.append(f"{path.name}, {place}: {error}")
        refuse(faults)
        return entries

    def next_number(self, kind: Kind) -> int:
        return max((number for number, _ in self._numbered(kind)), default=0) + 1

    def gone_texts(self, entries: Iterable[Entry]) -> dict[str, str]:
        """The answered texts that are no longer in the file, by key."""
        return {key: text for entry in entries for key, text in self._gone(entry).items()}

    def gone_notes(self, entries: Iterable[Entry]) -> list[str]:
        """A note on each answered row with such a text."""
        notes = []
        for entry in entries:
            if texts := list(self._gone(entry).values()):
                notes.append(f"{entry.where}: {entry.answer!r}, for {texts[0][:60]!r}")
        return notes

    def _gone(self, entry: Entry) -> dict[str, str]:
        if not entry.answer:
            return {}
        return {key: text for key, text in entry.texts.items() if key not in self.documents.first}

    def _numbered(self, kind: Kind) -> list[tuple[int, Path]]:
        files = [file for file in self.files if plain(file.name).startswith(kind.name)]
        return sorted((_number_in(file.stem), file) for file in files)

    def _entry(self, kind: Kind, number: int, table: Table, row: list[str], place: str) -> Entry:
        def cell(name: str) -> str:
            column = table.find(name)
            return "" if column is None else row[column].strip()

        answer = cell(kind.answer_column)
        if kind is NAMES:
            answer = " ".join(answer.split())
        texts, by_hand = {}, False
        for text_column, key_column in zip(kind.text_columns, kind.key_columns, strict=True):
            text, key = cell(text_column), cell(key_column).lower()
            if text:
                texts[self._true_key(text, key)] = text
                by_hand = by_hand or not key
            elif kind is not NAMES and (answer or key):
                raise ValueError(f"its {text_column} is missing")
        if kind is PAIRS and answer and len(texts) < 2:
            raise ValueError("its two texts are the same")
        return Entry(table.path, place, number, answer, texts, by_hand, cell("cluster"))

    def _true_key(self, text: str, written_key: str) -> str:
        """The text decides, unless a spreadsheet has cut or respelt it. Then the key does."""
        in_file, text_key = self.documents.first, key_of(text)
        if not written_key or written_key == text_key:
            return text_key
        if written_key not in in_file:
            return text_key if text_key in in_file else written_key
        shown = _letters(text)
        original = _letters(self.documents.texts[in_file[written_key]])
        if text_key in in_file or not shown or not original.startswith(shown[:2000]):
            raise ValueError(
                "the text does not belong to the key. If one column was sorted alone, undo that. "
                "If you put another text here on purpose, clear the key"
            )
        return written_key


def _refuse_strays(files: list[Path]) -> None:
    """A file that is passed over in silence could hold answers."""
    names = tuple(kind.name for kind in KINDS)
    strays = [file for file in files if file.is_dir() or not plain(file.name).startswith(names)]
    advice = f"A sheet's name begins with {', '.join(names)}; move anything else out of that folder"
    refuse([f"{file} would not be read. {advice}" for file in strays])


def _read_sheet(kind: Kind, path: Path) -> Table:
    try:
        table = read_table(path, kind.text_columns[0])
    except ValueError as error:
        # Only the first sentence: the rest names parameters that are for the texts, not the sheets.
        cause = re.split(r"\. (?=[A-Z])", str(error))[0]
        advice = "Save the sheet as .xlsx, with its header and one table"
        raise ValueError(f"{cause}. {advice}") from error
    needed = (kind.answer_column, *kind.text_columns)
    if missing := [name for name in needed if table.find(name) is None]:
        raise ValueError(f"{path.name} has no column called {missing[0]!r}")
    return table


def _number_in(name: str) -> int:
    found = re.search(r"\d+", name)
    return int(found[0]) if found else 0


def _letters(text: str) -> str:
    """The letters and digits. Escapes of control characters go too: spreadsheets differ on them."""
    return "".join(filter(str.isalnum, re.sub("_x[0-9a-f]{4}_", "", plain(text[:10_000]))))
