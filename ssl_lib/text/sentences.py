"""Sentence embeddings, with a cache on disk."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_BATCH = 128


class SentenceModel:
    """A sentence-transformers model. The cache holds hashes and vectors, and never a text."""

    def __init__(self, model: str | os.PathLike[str]) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise ImportError(
                'A sentence encoder needs the embeddings extra: pip install ".[embeddings]"'
            ) from error
        self.model = SentenceTransformer(os.fspath(model))
        # A name or a folder can come to hold another model, so the cache goes by the model itself.
        identity = hashlib.sha256(f"{self.model} {self.model.max_seq_length}".encode())
        for weights in self.model.state_dict().values():
            identity.update(weights.cpu().float().contiguous().numpy())
        self.identity = identity.hexdigest()
        self.width = len(self.model.encode("a text"))

    def encode(self, texts: Sequence[str], cache: Path) -> NDArray[np.float32]:
        """A unit row for each text. Each batch is saved at once, so an interrupted call resumes."""
        from tqdm import tqdm

        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        keys = [hashlib.sha256(text.encode(errors="replace")).digest() for text in texts]
        with closing(sqlite3.connect(cache / f"{self.identity}.sqlite", timeout=60)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")

            def stored(key: bytes) -> tuple[bytes]:
                return store.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()

            missing = {key: text for key, text in zip(keys, texts, strict=True) if not stored(key)}
            waiting = sorted(missing, key=lambda key: len(missing[key]))  # less padding in a batch
            with tqdm(None, "Encoding", len(waiting), unit="text", disable=not waiting) as progress:
                for start in range(0, len(waiting), _BATCH):
                    batch = waiting[start : start + _BATCH]
                    vectors = self.model.encode(
                        [missing[key] for key in batch], normalize_embeddings=True
                    )
                    rows = zip(batch, map(bytes, vectors.astype("<f4")), strict=True)
                    store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
                    store.commit()
                    progress.update(len(batch))
            return np.array(
                [np.frombuffer(stored(key)[0], "<f4") for key in keys], np.float32
            ).reshape(len(keys), self.width)
