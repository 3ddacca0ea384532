"""What a run leaves behind. Everything is prepared first, and written only at the end."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from ssl_lib._utils.atomic_files import Change, content_of, write_together
from ssl_lib.your_texts.documents import digest
from ssl_lib.your_texts.sheets import Kind, Proposal
from ssl_lib.your_texts.source import Source

FORMAT = 1
NOTEBOOKS = ("label", "cluster")


@dataclass(frozen=True)
class Outcome:
    """What happened, the sheets that await answers, and what may be answered.

    `review` reads the sheets as the next run would, with one more answer if it is given one. It
    raises that run's error, or returns the answers worth offering, which for now are `choices`.
    """

    lines: list[str]
    to_answer: list[tuple[Kind, Path]]
    hint: str
    choices: Sequence[str]
    review: Callable[[Proposal | None], Sequence[str]]

    def __str__(self) -> str:
        return "\n".join(self.lines)


class Results:
    """The files of one notebook in a job's folder, and its `memory` from the run before.

    Make it before reading the sheets. Then any run that ends after that reading is noticed.
    """

    def __init__(self, folder: Path, notebook: str, source: Source, inputs: Sequence[Path]) -> None:
        self.folder, self.path, self.inputs = folder, folder / f"{notebook}.json", inputs
        self.stored = content_of(self.path)
        self.memory = _parse(self.path, self.stored)
        paths = [folder / f"{name}.json" for name in NOTEBOOKS]
        source.check([_parse(path, content_of(path)) for path in paths])
        self.memory["source"] = source.record()
        self.tables: dict[Path, bytes] = {}
        self.reports: dict[Path, bytes] = {}
        self.sheets: dict[Path, bytes] = {}
        self.lines: list[str] = []

    def add_table(self, name: str, content: bytes, what: str) -> None:
        self.tables[self._announce(name, what)] = content

    def add_report(self, name: str, content: bytes) -> None:
        self.reports[self._announce(name, "The report")] = content

    def add_sheet(self, path: Path, content: bytes) -> Path:
        self.sheets[path] = content
        return path

    def write(self) -> list[str]:
        """Write it all or nothing, and say where. A table that the person has edited is kept too.

        The memory goes before the files that it describes, so it is good wherever a kill falls.
        """
        tables = [Change(path, content_of(path), new) for path, new in self.tables.items()]
        kept = [copy for table in tables for copy in self._keep_if_edited(table)]
        memory = Change(self.path, self.stored, json.dumps(self.memory).encode())
        reports = [Change(path, content_of(path), new) for path, new in self.reports.items()]
        sheets = [Change(path, None, new) for path, new in self.sheets.items()]
        try:
            write_together([*kept, memory, *tables, *reports, *sheets])
        except FileExistsError as error:
            raise ValueError(
                f"Nothing was written, since another run has just used {self.folder}. Run again"
            ) from error
        return self.lines

    def _announce(self, name: str, what: str) -> Path:
        path = self.folder / name
        if any(path.resolve() == given.resolve() for given in self.inputs):
            raise ValueError(f"A result would replace the input {path}. Set another `folder`")
        self.lines.append(f"{what}: {path}")
        return path

    def _keep_if_edited(self, table: Change) -> list[Change]:
        """Remember the table as ours, and return a copy of the old one if that was not."""
        path, written = table.path, self.memory["tables"]
        replaced = self.memory.setdefault("replaced", {})  # what a kill may leave in place
        ours = written.get(path.name), replaced.pop(path.name, None)
        written[path.name] = digest(table.new)
        if table.old is None:
            return []
        if digest(table.old) in ours:
            replaced[path.name] = digest(table.old)
            return []
        names = (path.with_stem(f"{path.stem}_edited_{number}") for number in count(1))
        copy = next(name for name in names if content_of(name) in (None, table.old))
        self.lines.append(
            f"{path.name} had been changed, so it is kept as {copy.name}. Changes there teach "
            "nothing: give answers on a sheet."
        )
        return [Change(copy, content_of(copy), table.old)]


def _parse(path: Path, stored: bytes | None) -> dict[str, Any]:
    if stored is None:
        return {"format": FORMAT, "tables": {}}
    try:
        memory = json.loads(stored)
    except ValueError:
        raise ValueError(f"{path} is damaged. Delete it; it holds no answer") from None
    if memory["format"] != FORMAT:
        raise ValueError(f"{path} was written by a later ssl_lib. Upgrade it")
    return memory
