"""What a run leaves behind. Everything is prepared first, and written only at the end."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from ssl_lib.basics.files import write_whole
from ssl_lib.your_texts.sheets import Kind

FORMAT = 1


@dataclass(frozen=True)
class Outcome:
    """What happened, the sheets that await answers, and the labels that are in use."""

    lines: list[str]
    to_answer: list[tuple[Kind, Path]]
    choices: Sequence[str] = ()

    def __str__(self) -> str:
        return "\n".join(self.lines)


class Results:
    """The files of one notebook in a job's folder, and its `memory` from the run before."""

    def __init__(self, folder: Path, notebook: str, inputs: Sequence[Path]) -> None:
        self.folder, self.path, self.inputs = folder, folder / f"{notebook}.json", inputs
        self.files: dict[Path, bytes] = {}
        self.tables: list[Path] = []
        self.lines: list[str] = []
        self.memory: dict[str, Any] = {"format": FORMAT, "tables": {}}
        if self.path.exists():
            try:
                self.memory = json.loads(self.path.read_bytes())
            except ValueError:
                raise ValueError(f"{self.path} is damaged. Delete it; it holds no answer") from None
            if self.memory["format"] != FORMAT:
                raise ValueError(f"{self.path} was written by a later ssl_lib. Upgrade it")

    def add(self, path: Path, content: bytes, what: str = "") -> Path:
        """A file to write. With `what`, which describes it, the person is told where it is."""
        if any(path.resolve() == given.resolve() for given in self.inputs):
            raise ValueError(f"A result would replace the input {path}. Set another `folder`")
        self.files[path] = content
        self.lines += [f"{what}: {path}"] * bool(what)
        return path

    def add_table(self, name: str, content: bytes, what: str) -> None:
        self.tables.append(self.add(self.folder / name, content, what))

    def write(self) -> list[str]:
        """Write it all, and say where. A table that the person has edited is kept too."""
        notes, written = [], self.memory["tables"]
        for path in self.tables:
            if path.exists() and digest(path.read_bytes()) != written.get(path.name):
                names = (path.with_stem(f"{path.stem}_edited_{number}") for number in count(1))
                kept = path.rename(next(name for name in names if not name.exists()))
                notes.append(
                    f"{path.name} had been changed, so it is kept as {kept.name}. Changes there "
                    "teach nothing: give answers on a sheet."
                )
            written[path.name] = digest(self.files[path])
        for path, content in self.files.items():
            write_whole(path, content)
        write_whole(self.path, json.dumps(self.memory).encode())
        return notes + self.lines


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
