"""A file's documents, known by their text, so that their order and their ids cannot matter."""

import hashlib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ssl_lib._utils.validation import Ints


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def key_of(text: str) -> str:
    """A short name for a text, whatever its spacing. No spreadsheet takes it for a number."""
    spaced = " ".join(unicodedata.normalize("NFC", text).split())
    return "k" + digest(spaced.encode(errors="surrogatepass"))[:15]


def excerpt(text: str, length: int = 300) -> str:
    """The start of a text, on one line."""
    spaced = " ".join(text[: 4 * length].split())
    return spaced if len(spaced) <= length else spaced[: length - 1] + "…"


@dataclass(frozen=True, eq=False)
class Documents:
    """The rows of a file in the order of their keys, followed by any that are only on a sheet.

    Throughout `your_texts`, a *document* `d` is a place in these lists, and a row of X.
    """

    keys: list[str]
    texts: list[str]
    ids: list[str]
    of_row: Ints  # the document that each row of the file is
    first: dict[str, int]  # the first document of each key, since copies share a key

    @classmethod
    def of(cls, texts: list[str], ids: list[str]) -> "Documents":
        keys = list(map(key_of, texts))
        order = sorted(range(len(keys)), key=lambda row: (keys[row], ids[row]))
        keys, texts, ids = ([column[row] for row in order] for column in (keys, texts, ids))
        first = {keys[d]: d for d in reversed(range(len(keys)))}  # so that the first is set last
        return cls(keys, texts, ids, np.argsort(order), first)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def n_rows(self) -> int:
        return len(self.of_row)

    def with_gone(self, texts: Mapping[str, str]) -> "Documents":
        """With the texts, by key, that were answered but have left the file. They still teach."""
        keys = sorted(texts.keys() - self.first.keys())
        return Documents(
            self.keys + keys,
            self.texts + [texts[key] for key in keys],
            self.ids + [""] * len(keys),
            self.of_row,
            self.first | {key: len(self.keys) + i for i, key in enumerate(keys)},
        )
