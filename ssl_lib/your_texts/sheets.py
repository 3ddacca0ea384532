"""The sheets in a job's `answers` folder. A run adds new ones, and never changes one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ssl_lib.io.litter import is_litter
from ssl_lib.io.reading import read_table
from ssl_lib.io.table import Table, plain
from ssl_lib.your_texts.documents import Documents, key_of
from ssl_lib.your_texts.workbook import sheet_bytes


@dataclass(frozen=True)
class Kind:
    """A row holds an answer, some `facts`, and a text and a key for each of `sides`."""

    name: str
    answer: str
    sides: tuple[str, ...]
    advice: str
    facts: tuple[str, ...] = ()


_HOW_TO_LABEL = """Type a label in the first column, beside each text. Then save, and run again.
For several labels, put {separator} between them. For none of your classes, type: other
To pass over a text for good, type: skip
You may sort whole rows, and change an earlier answer. Leave the text and the key as they are."""

LABELS = Kind(
    "labels",
    "label",
    ("",),
    f"{_HOW_TO_LABEL}\nTo label any other text, paste it into a new row.",
    ("id",),
)
AUDIT = Kind(
    "audit",
    "label",
    ("",),
    f"{_HOW_TO_LABEL}\nThese texts are a random sample. Work from the top, and leave none out.",
    ("id",),
)
PAIRS = Kind(
    "pairs",
    "answer",
    (" a", " b"),
    """Do the two texts belong in one group? Type same or different. Then save, and run again.
To pass over a pair for good, type: skip
You may sort whole rows, and change an earlier answer. Leave the texts and the keys as they are.""",
)
NAMES = Kind(
    "names",
    "name",
    (" 1", " 2", " 3"),
    """Type a name for each cluster that you recognise. Then save, and run again.
Clusters with the same name are merged.
The label notebook takes the texts of a named row as examples. Clear a text that does not fit.""",
    ("cluster", "size", "words"),
)
_KINDS = (LABELS, AUDIT, PAIRS, NAMES)


@dataclass(frozen=True)
class Entry:
    """One row of a sheet. `texts` holds its documents by key, in order."""

    path: Path
    place: str
    round: int
    answer: str
    texts: dict[str, str]
    by_hand: bool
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


class AnswerError(ValueError):
    """Answers that cannot stand. `faults` says where they are, and what to do."""

    def __init__(self, faults: Sequence[str]) -> None:
        self.faults = "\n".join(faults[:10])
        if len(faults) > 10:
            self.faults += f"\n… and {len(faults) - 10} more"
        super().__init__(f"Nothing was written. Correct this, and run again:\n{self.faults}")


def refuse(faults: Sequence[str]) -> None:
    if faults:
        raise AnswerError(faults)


class Sheets:
    """The sheets as they stand, or as they would with the `proposal` saved."""

    def __init__(
        self, folder: Path, documents: Documents, proposal: Proposal | None = None
    ) -> None:
        self.folder, self.documents, self.proposal = folder / "answers", documents, proposal
        found = sorted(self.folder.glob("*"))
        self.files = [file for file in found if not is_litter(file.name)]
        refuse(
            [
                f"{file} would not be read. A sheet's name begins with "
                f"{', '.join(kind.name for kind in _KINDS)}; move anything else out of that folder"
                for file in self.files
                if file.is_dir()
                or not any(map(plain(file.name).startswith, (k.name for k in _KINDS)))
            ]
        )

    def read(self, kind: Kind) -> list[Entry]:
        """The rows of every sheet of one kind, oldest first, answered or not."""
        entries, faults = [], []
        for number, path in self._rounds(kind):
            try:
                table = read_table(path, f"text{kind.sides[0]}")
            except ValueError as error:
                # The parameters that its advice names are for the texts, and not for the sheets.
                cause = re.split(r"\. (?=[A-Z])", str(error))[0]
                faults.append(f"{cause}. Save the sheet as .xlsx, with its header and one table")
                continue
            needed = [kind.answer, *(f"text{side}" for side in kind.sides)]
            if missing := [name for name in needed if table.find(name) is None]:
                faults.append(f"{path.name} has no column called {missing[0]!r}")
                continue
            for row, place in zip(table.rows, table.places, strict=True):
                if self.proposal and (self.proposal.path, self.proposal.place) == (path, place):
                    row[table.column(kind.answer, "column")] = self.proposal.answer
                try:
                    entries.append(Entry(path, place, number, *self._parse(kind, table, row)))
                except ValueError as error:
                    faults.append(f"{path.name}, {place}: {error}")
        refuse(faults)
        return entries

    def next_number(self, kind: Kind) -> int:
        return max((number for number, _ in self._rounds(kind)), default=0) + 1

    def new(
        self, kind: Kind, rows: Iterable[tuple[Sequence[Any], Sequence[int]]], separator: str = ";"
    ) -> tuple[Path, bytes]:
        """The name and content of the next sheet. A row is its facts and its documents."""
        texts, keys = (
            {f"{what}{side}": width for side in kind.sides}
            for what, width in [("text", 110 // len(kind.sides)), ("key", 18)]
        )
        facts = {name: 30 if name == "words" else 9 for name in kind.facts}
        body = []
        for given, shown in rows:
            spare = [""] * (len(kind.sides) - len(shown))
            body.append(
                [
                    *given,
                    *(self.documents.texts[i] for i in shown),
                    *spare,
                    *(self.documents.keys[i] for i in shown),
                    *spare,
                ]
            )
        advice = kind.advice.format(separator=separator)
        content = sheet_bytes({kind.answer: 24} | facts | texts | keys, body, advice)
        return self.folder / f"{kind.name}-{self.next_number(kind):02}.xlsx", content

    def gone(self, entries: Iterable[Entry]) -> tuple[dict[str, str], list[str]]:
        """The answered texts that are not in the file, by key, and a note on each such row."""
        texts: dict[str, str] = {}
        notes = []
        for entry in entries:
            lost = {k: t for k, t in entry.texts.items() if k not in self.documents.first}
            if entry.answer and lost:
                texts |= lost
                notes.append(
                    f"{entry.where}: {entry.answer!r}, for {next(iter(lost.values()))[:60]!r}"
                )
        return texts, notes

    def _rounds(self, kind: Kind) -> list[tuple[int, Path]]:
        mine = [file for file in self.files if plain(file.name).startswith(kind.name)]
        return sorted((int(re.findall(r"\d+|$", file.stem)[0] or 0), file) for file in mine)

    def _parse(
        self, kind: Kind, table: Table, row: list[str]
    ) -> tuple[str, dict[str, str], bool, str]:
        def cell(name: str) -> str:
            return "" if (column := table.find(name)) is None else row[column].strip()

        answer, texts, by_hand = cell(kind.answer), {}, False
        if kind is NAMES:
            answer = " ".join(answer.split())
        for side in kind.sides:
            text, key = cell(f"text{side}"), cell(f"key{side}").lower()
            if not text and kind is not NAMES and (answer or key):
                raise ValueError(f"its text{side} is missing")
            if text:
                by_hand |= not key
                texts[self._identify(text, key)] = text
        if kind is PAIRS and answer and len(texts) < 2:
            raise ValueError("its two texts are the same")
        return answer, texts, by_hand, cell("cluster")

    def _identify(self, text: str, key: str) -> str:
        """The text decides, unless a spreadsheet has cut or respelt it. Then its key does."""
        first, own = self.documents.first, key_of(text)
        if key not in first or key == own:
            return own if own in first or not key else key
        shown, real = (_letters(t) for t in (text, self.documents.texts[first[key]]))
        if own in first or not shown or not real.startswith(shown[:2000]):
            raise ValueError(
                "the text does not belong to the key. If one column was sorted alone, undo that. "
                "If you put another text here on purpose, clear the key"
            )
        return key


def _letters(text: str) -> str:
    """Without the escapes of control characters, which spreadsheets do not treat alike."""
    return "".join(filter(str.isalnum, re.sub("_x[0-9a-f]{4}_", "", plain(text[:10_000]))))
