"""From what a person typed, or a program exported, to labels."""

import ast
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import unescape
from html.entities import html5
from typing import Any

import regex

from ssl_lib.io.table import plain

SKIP, OTHER = "skip", "other"
LabelSet = tuple[str, ...]  # sorted; empty for a document that was skipped

_ENTITY = re.compile(r"&(?:amp;)*(#\d+;|#x[\da-f]+;|\w+;)", re.IGNORECASE)
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_LOOKALIKES = str.maketrans("ı’‘‐–—−", "i''----")
_WHOLE_NUMBER = re.compile(r"([+-]?\d+)\.0+")
_BRACKETED = re.compile(r"c?(\[.*\]|\(.*\)|\{.*\})", re.DOTALL)  # R writes c("a", "b")
# A label with one of these marks looks like several if any piece between them is a label too.
_LIST_MARKS = (",", "、", "|", "#")
# Ordinary names hold these as well, so every piece must be a label.
_JOINING_MARKS = ("/", "\\", "+", "&", " and ", ":", " - ", "\n", "\t", "・")


@lru_cache(4096)
def label_key(label: str) -> str:
    """What two spellings of one label share. The Turkish İ and ı count as i, and 1.0 as 1."""
    key = plain(_INVISIBLE.sub("", _unescaped(label))).replace("i\u0307", "i")
    key = key.translate(_LOOKALIKES)
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(key)) else key


def is_name(answer: str) -> bool:
    """Whether an answer on a sheet of names gives one."""
    return label_key(answer) not in ("", SKIP)


class Spelling:
    """Turns cells into labels, each in its most common spelling among all that were `typed`.

    `missing` lists the markers that stand for no label, with semicolons between. The names
    of a codebook are `preferred` to any other spelling.
    """

    def __init__(
        self,
        typed: Iterable[str],
        separator: str | None,
        missing: str | None,
        preferred: Sequence[str] = (),
    ) -> None:
        self.separator = separator
        self.missing = {label_key(marker) for marker in (missing or "").split(";")}
        counts: Counter[str] = Counter()
        for cell, count in Counter(typed).items():
            counts.update(dict.fromkeys(map(_spaced, self.parts(cell)), count))
        self.usual = {label_key(part): part for part, _ in reversed(counts.most_common())}
        for name in reversed(preferred):
            self.usual |= {label_key(part): _spaced(part) for part in self.parts(name)}
        self.notes = [
            f"The label {part!r} was read as {self.respelt(part)!r}."
            for part in counts
            if part != self.respelt(part) and label_key(part) != SKIP
        ]
        self._read: dict[str, LabelSet] = {}

    def labels(self, cell: str) -> LabelSet:
        """The labels in a cell. A ValueError says why it cannot be read."""
        if cell not in self._read:
            self._read[cell] = self._parse(cell)
        return self._read[cell]

    def respelt(self, label: str) -> str:
        return self.usual.get(label_key(label), label)

    def is_blank(self, cell: str) -> bool:
        """Whether the cell is empty, or only says that its label is missing."""
        return all(label_key(part) in self.missing for part in self._split(cell) or [cell])

    def parts(self, cell: str) -> list[str]:
        """The labels in a cell as they were typed, less those that stand for none."""
        if label_key(cell) in self.missing:
            return []
        return [part for part in self._split(cell) if label_key(part) not in self.missing]

    def _split(self, cell: str) -> list[str]:
        cell = _unescaped(cell)
        parts = _listed(cell) if self.separator == "," else None
        if parts is None:
            parts = cell.split(self.separator) if self.separator else re.split("[;；]", cell)
        return [part.strip() for part in parts if part.strip()]

    def _parse(self, cell: str) -> LabelSet:
        parts = self.parts(cell)
        keys = set(map(label_key, parts))
        if not keys:
            raise ValueError(f"{cell!r} holds no label")
        if len(keys) > 1 and keys & {SKIP, OTHER}:
            raise ValueError(f"in {cell!r}, skip or other must stand alone")
        for part in parts:
            if advice := self._advice_if_several(part):
                raise ValueError(f"is {cell!r} one label or several? {advice}")
        return tuple(sorted(self.usual[key] for key in keys - {SKIP}))

    def _advice_if_several(self, label: str) -> str | None:
        """How to settle it, if the label looks like several."""
        if self.separator:
            if self._label_within(label, ";"):
                return f"Put {self.separator!r} between labels, as `label_separator` says"
            return None
        if _listed(label) is not None:
            return 'Set `label_separator` to "," to read it as a list, or to ";" for one label'
        for mark in _LIST_MARKS + _JOINING_MARKS:
            if known := self._label_within(label, mark):
                return (
                    f"{known!r} is a label too. Put a semicolon between labels, or set "
                    f"`label_separator` to {mark!r} if that parts them, or to ';' if it does not"
                )
        return None

    def _label_within(self, label: str, mark: str) -> str | None:
        """A label among the pieces that the mark would make, if it seems to part labels."""
        pieces = unicodedata.normalize("NFKC", label).casefold().split(mark)
        pieces = [label_key(piece).strip("'\"") for piece in pieces if piece.strip()]
        known = [self.usual[piece] for piece in pieces if piece in self.usual]
        needed = len(pieces) if mark in _JOINING_MARKS else 1
        return known[0] if len(pieces) > 1 and len(known) >= needed else None


def _spaced(label: str) -> str:
    return " ".join(label.split())


def _unescaped(cell: str) -> str:
    """Without HTML's escapes. `html.unescape` alone would also rewrite "ideas&notes; fees"."""

    def character(entity: re.Match[str]) -> str:
        name = entity[1]
        if name.startswith("#") or name in html5:
            return unescape(f"&{name}")
        return f"&{name}"

    return _ENTITY.sub(character, cell)


def _listed(cell: str) -> list[str] | None:
    """The items, if the cell is a list as JSON, Python, R or a database writes one."""
    if not (found := _BRACKETED.fullmatch(cell.strip())):
        return None
    try:
        value = ast.literal_eval(found[1])
    except (ValueError, SyntaxError, TypeError):
        return found[1][1:-1].split(",") if "," in cell else None
    return _leaves(value) if isinstance(value, list | tuple | set | dict) else None


def _leaves(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set):
        return [leaf for item in value for leaf in _leaves(item)]
    return [str(value)]
