"""Writing the files whose dates make reads."""

from pathlib import Path

from ssl_lib._utils.atomic_files import write_whole


def write_if_changed(path: Path, content: bytes) -> None:
    """Leave the file and its date alone if it already holds this; never leave half of it."""
    if not path.exists() or path.read_bytes() != content:
        write_whole(path, content)
