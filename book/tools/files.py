"""Writing the files whose dates make reads."""

from pathlib import Path


def write_if_changed(path: Path, content: bytes) -> None:
    """Leave the file and its date alone if it already holds this; never leave half of it."""
    if not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.partial")
        partial.write_bytes(content)
        partial.replace(path)
