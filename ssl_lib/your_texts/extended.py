"""A person's own table, given back with a run's columns."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from ssl_lib.io.reading import Texts
from ssl_lib.io.table import plain
from ssl_lib.your_texts.cell_types import typed_cells
from ssl_lib.your_texts.workbook import table_bytes


def extended(corpus: Texts, added: Mapping[str, Sequence[Any]], form: str) -> bytes:
    """The person's own table, with columns added at the right under names that it does not use.

    Each row stands as far below the header as it did, so that a column can be pasted back.
    """
    table = corpus.table
    columns = list(table.columns)
    for name in added:
        taken, free = set(map(plain, columns)), (f"{name} {number}" for number in count(2))
        columns.append(next(n for n in free if n not in taken) if name in taken else name)
    own = _with_types(corpus) if table.separator and form == "xlsx" else table.rows
    placed: dict[int, list[Any]] = dict(table.left_out)
    for position, row, *more in zip(table.positions, own, *added.values(), strict=True):
        placed[position] = [*row, *more]
    rows = (placed.get(position, []) for position in range(max(placed) + 1))
    return table_bytes(columns, rows, form, table.hidden)


def _with_types(corpus: Texts) -> list[list[str]]:
    """The rows of a delimited file, with their numbers and dates. A text stays a text."""
    table = corpus.table
    types = [
        {} if name == corpus.text_column else typed_cells(table.cells(i), table.separator)
        for i, name in enumerate(table.columns)
    ]
    return [
        [typed.get(cell, cell) for typed, cell in zip(types, row, strict=True)]
        for row in table.rows
    ]
