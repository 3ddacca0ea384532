"""The files that a round leaves behind. All are prepared first, and written only at the end."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Generic, TypeVar

from ssl_lib._utils.atomic_files import Change, content_of, write_together
from ssl_lib.your_texts.documents import digest
from ssl_lib.your_texts.work_folder.state import State

StateT = TypeVar("StateT", bound=State)


class Results(Generic[StateT]):
    """The files of one round, and the `state` that the round before left.

    Make it before reading the sheets. Then `write` notices any other round that has ended since.
    `inputs` are the person's own files, which no result may replace.
    """

    def __init__(self, folder: Path, state_type: type[StateT], inputs: Sequence[Path]) -> None:
        self.folder = folder
        self.inputs = inputs
        self.state_path = folder / state_type.file_name
        self.stored_state = content_of(self.state_path)
        self.state = state_type.parse(self.state_path, self.stored_state)
        self.tables: dict[Path, bytes] = {}
        self.reports: dict[Path, bytes] = {}
        self.sheets: dict[Path, bytes] = {}
        self.lines: list[str] = []

    def add_table(self, name: str, content: bytes, description: str) -> None:
        self.tables[self._announce(name, description)] = content

    def add_report(self, name: str, content: bytes) -> None:
        self.reports[self._announce(name, "The report")] = content

    def add_sheet(self, path: Path, content: bytes) -> Path:
        self.sheets[path] = content
        return path

    def write(self) -> list[str]:
        """Write it all or nothing, and say where. A table that the person has edited is kept too.

        The state is written before the files that it describes. So if the process is killed
        between two files, the next round still knows each of them as ours.
        """
        tables = [Change(path, content_of(path), new) for path, new in self.tables.items()]
        copies = [self._copy_of(table) for table in tables if self._was_edited(table)]
        for table in tables:
            self._remember(table)
        state = Change(self.state_path, self.stored_state, self.state.to_json())
        reports = [Change(path, content_of(path), new) for path, new in self.reports.items()]
        sheets = [Change(path, None, new) for path, new in self.sheets.items()]
        try:
            write_together([*copies, state, *tables, *reports, *sheets])
        except FileExistsError as error:
            raise ValueError(
                f"Nothing was written, since another run has just used {self.folder}. Run again"
            ) from error
        return self.lines

    def _announce(self, name: str, description: str) -> Path:
        path = self.folder / name
        if any(path.resolve() == given.resolve() for given in self.inputs):
            raise ValueError(f"A result would replace the input {path}. Set another `folder`")
        self.lines.append(f"{description}: {path}")
        return path

    def _was_edited(self, table: Change) -> bool:
        name = table.path.name
        ours = self.state.tables.get(name), self.state.replaced.get(name)
        return table.old is not None and digest(table.old) not in ours

    def _remember(self, table: Change) -> None:
        name = table.path.name
        if table.old is None or self._was_edited(table):
            self.state.replaced.pop(name, None)
        else:
            self.state.replaced[name] = digest(table.old)
        self.state.tables[name] = digest(table.new)

    def _copy_of(self, table: Change) -> Change:
        """The edited table, under the first name that is free or already holds it."""
        assert table.old is not None
        path = table.path
        names = (path.with_stem(f"{path.stem}_edited_{number}") for number in count(1))
        copy = next(name for name in names if content_of(name) in (None, table.old))
        self.lines.append(
            f"{path.name} had been changed, so it is kept as {copy.name}. Changes there teach "
            "nothing: give answers on a sheet."
        )
        return Change(copy, content_of(copy), table.old)
