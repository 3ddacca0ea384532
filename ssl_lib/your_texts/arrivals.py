"""When each row joined the file. A sheet says nothing of the rows that came after it."""

from collections.abc import Hashable, Sequence, Set
from math import ceil
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ssl_lib._utils.validation import Ints
from ssl_lib.your_texts.documents import Documents
from ssl_lib.your_texts.sheets import Entry

STILL_BLANK = "{} has no answer yet, so there is no new sheet. For another, delete it."
Question = TypeVar("Question", bound=Hashable)
_FOR_NEW_ROWS = 0.25  # the least share of a sheet that asks about rows added since the last answers


class Arrivals:
    """For each of the file's documents, the number of the first sheet that could have asked it."""

    def __init__(self, memory: dict[str, Any], documents: Documents, next_sheet: int) -> None:
        self.present = documents.first.keys()
        keys, known = documents.keys[: documents.n_rows], memory.get("arrivals", {})
        self.sheet = np.minimum([known.get(key, next_sheet) for key in keys], next_sheet)
        memory["arrivals"] = dict(zip(keys, self.sheet.tolist(), strict=True))

    def after(self, sheet: int) -> Ints:
        """The documents that were not in the file when that sheet was chosen."""
        return np.flatnonzero(self.sheet > sheet)

    def newcomers(self, entries: Sequence[Entry]) -> Ints:
        """Those that were added to the first rows, and after the last sheet with an answer."""
        answered = [entry.round for entry in entries if entry.answer]
        return self.after(max([self.sheet.min(), *answered]))

    def waiting(self, entries: Sequence[Entry], answered: Set[frozenset[str]]) -> Path | None:
        """The newest sheet, if it has no answer, knew every row, and still has one to ask about."""
        newest = [entry for entry in entries if entry.round == entries[-1].round and entry.texts]
        if not newest or len(self.after(newest[0].round)):
            return None
        if any(frozenset(entry.keys) in answered for entry in newest):
            return None
        return next((entry.path for entry in newest if self.present >= entry.texts.keys()), None)


def with_newcomers(best: Sequence[Question], new: Sequence[Question], count: int) -> list[Question]:
    """The `count` best questions, of which the first few are about new rows."""
    reserved = new[: ceil(_FOR_NEW_ROWS * count)]
    return list(dict.fromkeys([*reserved, *best]))[:count]
