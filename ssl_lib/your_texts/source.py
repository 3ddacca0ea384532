"""A work folder serves one set of texts. Any other would share its answers and its results."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ssl_lib.io.reading import Texts
from ssl_lib.your_texts.documents import Documents, digest

Memory = Mapping[str, Any]
_STOCK_ANSWERS = 20  # so few distinct texts may be the choices that several questions offer


class Source:
    """Where a run's texts are: a file, a sheet and a column."""

    def __init__(self, corpus: Texts, documents: Documents, folder: Path) -> None:
        self.folder = folder
        self.keys = [documents.keys[d] for d in documents.of_row]
        path = corpus.table.path.resolve()
        # A file beside its folder is known by name alone, so that the two can move together.
        file = path.name if path.parent == folder.resolve().parent else str(path)
        self.place = {"file": file, "sheet": corpus.table.sheet, "column": corpus.text_column}

    def record(self) -> dict[str, Any]:
        n_rows = len(self.keys)
        return {"place": self.place, "n_rows": n_rows, "digest": self._digest(n_rows)}

    def check(self, memories: Sequence[Memory]) -> None:
        """Refuse the folder if its notebooks remember other texts, and none remembers these."""
        recorded = [memory for memory in memories if "source" in memory]
        used = recorded or [memory for memory in memories if _known_keys(memory)]
        if not used or any(map(self._continues, used)):
            return
        owner = _described(recorded[0]["source"]["place"]) if recorded else "other texts"
        raise ValueError(
            f"{self.folder} holds the answers and results for {owner}, and not for "
            f"{_described(self.place)}. Set `folder` to a new one. If the answers do apply to "
            "these texts, copy the folder `answers` into it"
        )

    def _continues(self, memory: Memory) -> bool:
        known = _known_keys(memory)
        shared = len(known.intersection(self.keys))
        if record := memory.get("source"):
            if record["place"] == self.place or record["digest"] == self._digest(record["n_rows"]):
                return True
            # Two questions of a survey may share most of their answers, and their results a name.
            if _stem(record["place"]) == _stem(self.place):
                return len(known) > _STOCK_ANSWERS and shared >= 0.9 * len(known)
        return shared >= 0.5 * len(known)

    def _digest(self, n_rows: int) -> str:
        """Of the first rows, in any order. It outlasts a new name or format, and added rows."""
        return digest(json.dumps(sorted(self.keys[:n_rows])).encode())


def _known_keys(memory: Memory) -> set[str]:
    """The texts that a notebook has met. Not every memory has `arrivals`, which lists them all."""
    return set(memory.get("arrivals") or memory.get("ids") or memory.get("asked") or ())


def _stem(place: Mapping[str, str]) -> str:
    return Path(place["file"]).stem.casefold()


def _described(place: Mapping[str, str]) -> str:
    sheet = f"sheet {place['sheet']!r}, " if place["sheet"] else ""
    return f"{place['file']} ({sheet}column {place['column']!r})"
