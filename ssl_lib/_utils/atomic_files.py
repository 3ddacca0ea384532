"""Files that are whole or absent."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4


@dataclass(frozen=True)
class Change:
    """A file's `new` content. `old` is what it must hold until then, or None if it is absent."""

    path: Path
    old: bytes | None
    new: bytes


def content_of(path: Path) -> bytes | None:
    with _in_use_explained(path):
        return path.read_bytes() if path.exists() else None


def write_whole(path: Path, content: bytes) -> None:
    """Write beside the file and then take its place, so that a crash leaves the old one."""
    with _staged(path, content) as partial:
        partial.replace(path)


def write_together(changes: Sequence[Change]) -> None:
    """Make all the changes, or after an error none. A killed process leaves the first few made.

    A file that no longer holds its `old` content raises FileExistsError.
    """
    with ExitStack() as staging, ExitStack() as undoing:
        partials = [staging.enter_context(_staged(c.path, c.new)) for c in changes]
        for change in changes:
            if content_of(change.path) != change.old:
                raise FileExistsError(f"{change.path} was written by another program meanwhile")
        for change, partial in zip(changes, partials, strict=True):
            with _in_use_explained(change.path):
                if change.old is None:
                    _create(change.path, partial)
                    undoing.callback(change.path.unlink)
                else:
                    partial.replace(change.path)
                    undoing.callback(write_whole, change.path, change.old)
        undoing.pop_all()


@contextmanager
def _in_use_explained(path: Path) -> Iterator[None]:
    """Windows denies access to a file that a spreadsheet has open."""
    try:
        yield
    except PermissionError as error:
        raise ValueError(
            f"{path} is locked, perhaps by a spreadsheet that has it open. Close it and run again"
        ) from error


def _create(path: Path, partial: Path) -> None:
    try:
        os.link(partial, path)  # unlike a rename, this never replaces a file
    except OSError:
        if path.exists():
            raise
        partial.replace(path)  # FAT and some network drives have no links


@contextmanager
def _staged(path: Path, content: bytes) -> Iterator[Path]:
    """A hidden file beside `path`, with the content safely on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            partial.chmod(path.stat().st_mode)
        yield partial
    finally:
        partial.unlink(missing_ok=True)
