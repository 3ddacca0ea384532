"""Sentence embeddings, with a cache on disk."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ssl_lib._utils.progress import bars_disabled, progress

_BATCH = 128


class SentenceModel:
    """A sentence-transformers model. The cache holds hashes and vectors, and never a text."""

    def __init__(self, model: str | os.PathLike[str]) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        try:
            from huggingface_hub.utils import disable_progress_bars
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise ImportError(
                'A sentence encoder needs the embeddings extra: pip install ".[embeddings]"'
            ) from error
        if bars_disabled():
            disable_progress_bars()  # the download's bars do not read TQDM_DISABLE
        self.model = SentenceTransformer(os.fspath(model))
        # A name or a folder can come to hold another model, so the cache goes by the model itself.
        identity = hashlib.sha256(f"{self.model} {self.model.max_seq_length}".encode())
        for weights in self.model.state_dict().values():
            identity.update(weights.cpu().float().contiguous().numpy())
        self.identity = identity.hexdigest()
        self.width = len(self.model.encode("a text", show_progress_bar=False))

    def encode(self, texts: Sequence[str], cache: Path) -> NDArray[np.float32]:
        """A unit row for each text. Each batch is saved at once, so an interrupted call resumes."""
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        keys = [hashlib.sha256(text.encode(errors="replace")).digest() for text in texts]
        with closing(sqlite3.connect(cache / f"{self.identity}.sqlite", timeout=60)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")

            def stored(key: bytes) -> tuple[bytes]:
                return store.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()

            missing = {key: text for key, text in zip(keys, texts, strict=True) if not stored(key)}
            if missing:
                self._add(missing, store)
            return np.array(
                [np.frombuffer(stored(key)[0], "<f4") for key in keys], np.float32
            ).reshape(len(keys), self.width)

    def _add(self, texts: dict[bytes, str], store: sqlite3.Connection) -> None:
        """Encode these texts, and store each vector under its text's key."""
        keys = sorted(texts, key=lambda key: len(texts[key]))  # less padding in a batch
        with progress(None, "Encoding", len(keys), at_once=True) as bar:
            for start in range(0, len(keys), _BATCH):
                batch = keys[start : start + _BATCH]
                vectors = self.model.encode(
                    [texts[key] for key in batch],
                    normalize_embeddings=True,
                    show_progress_bar=False,
                )
                rows = zip(batch, map(bytes, vectors.astype("<f4")), strict=True)
                store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
                store.commit()
                bar.update(len(batch))
