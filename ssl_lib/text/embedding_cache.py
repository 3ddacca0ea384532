"""Sentence embeddings kept on disk. The cache holds hashes and vectors, and never a text."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ssl_lib._utils.progress import progress

_BATCH = 128


class Embedder(Protocol):
    """A sentence model. Two that have the same `identity` give the same vectors."""

    identity: str
    width: int

    def embed(self, texts: list[str]) -> NDArray[np.float32]:
        """A unit row for each text."""


def cached_embeddings(
    model: Embedder, texts: Sequence[str], cache: str | os.PathLike[str] | None
) -> NDArray[np.float32]:
    """A unit row for each text. Each batch is saved at once, so an interrupted call resumes."""
    keys = [hashlib.sha256(text.encode(errors="replace")).digest() for text in texts]
    with closing(_open(cache, model.identity)) as store:

        def stored(key: bytes) -> tuple[bytes]:
            return store.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()

        missing = {key: text for key, text in zip(keys, texts, strict=True) if not stored(key)}
        if missing:
            _add(model, missing, store)
        vectors = [np.frombuffer(stored(key)[0], "<f4") for key in keys]
    return np.array(vectors, np.float32).reshape(len(keys), model.width)


def _open(cache: str | os.PathLike[str] | None, identity: str) -> sqlite3.Connection:
    """The model's vectors. If the default folder cannot be written, they are not kept."""
    import pooch

    folder = Path(cache or pooch.os_cache("ssl_lib") / "embeddings")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return _connect(folder / f"{identity}.sqlite")
    except (OSError, sqlite3.Error):
        if cache:
            raise
        return _connect(":memory:")


def _connect(path: Path | str) -> sqlite3.Connection:
    store = sqlite3.connect(path, timeout=60)
    store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
    return store


def _add(model: Embedder, texts: dict[bytes, str], store: sqlite3.Connection) -> None:
    """Embed these texts, and store each vector under its text's key."""
    keys = sorted(texts, key=lambda key: len(texts[key]))  # less padding in a batch
    with progress(None, "Encoding", len(keys)) as bar:
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            vectors = model.embed([texts[key] for key in batch])
            rows = zip(batch, map(bytes, vectors.astype("<f4")), strict=True)
            store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
            store.commit()
            bar.update(len(batch))
