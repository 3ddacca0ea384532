"""When each row joined the file. A sheet says nothing of the rows that came after it."""

from collections.abc import Hashable, Sequence, Set
from math import ceil
from pathlib import Path
from typing import TypeVar

import numpy as np

from ssl_lib._utils.validation import Ints
from ssl_lib.your_texts.documents import Documents
from ssl_lib.your_texts.sheets.reading import Entry

STILL_BLANK = "{} has no answer yet, so there is no new sheet. For another, delete it."
_FOR_NEW_ROWS = 0.25  # the least share of a sheet that asks about rows added since the last answers

T = TypeVar("T", bound=Hashable)


class Arrivals:
    """For each of the file's documents, the number of the first sheet that could have asked it.

    `known` has that number for the keys of the round before, and `by_key` for the present ones.
    """

    def __init__(self, known: dict[str, int], documents: Documents, next_sheet: int) -> None:
        keys = documents.keys[: documents.n_rows]
        # The minimum is for a person who has deleted the newest sheets.
        self.by_key = {key: min(known.get(key, next_sheet), next_sheet) for key in keys}
        self._first_sheet = np.array([self.by_key[key] for key in keys])

    def after(self, sheet: int) -> Ints:
        """The documents that were not in the file when that sheet was chosen."""
        return np.flatnonzero(self._first_sheet > sheet)

    def new_documents(self, entries: Sequence[Entry]) -> set[int]:
        """Those added after the last sheet with an answer. The file's first rows are not new."""
        answered = [entry.round for entry in entries if entry.answer]
        return set(self.after(max([self._first_sheet.min(), *answered])).tolist())

    def blank_sheet(self, entries: Sequence[Entry], answered: Set[frozenset[str]]) -> Path | None:
        """The newest sheet, if it will do in place of another.

        That is if no row has joined the file since, none of its questions is `answered`, and one
        of them is still about texts of the file. A question is the set of its keys.
        """
        newest = [entry for entry in entries if entry.round == entries[-1].round and entry.texts]
        if not newest or len(self.after(newest[0].round)):
            return None
        if any(frozenset(entry.keys) in answered for entry in newest):
            return None
        for entry in newest:
            if all(key in self.by_key for key in entry.keys):
                return entry.path
        return None


def new_rows_first(best: Sequence[T], about_new_rows: Sequence[T], count: int) -> list[T]:
    """The `count` best questions, of which the first few are about new rows."""
    reserved = about_new_rows[: ceil(_FOR_NEW_ROWS * count)]
    return list(dict.fromkeys([*reserved, *best]))[:count]
