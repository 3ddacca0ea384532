"""A person's own table, given back with a round's columns."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from ssl_lib.io.cell_types import typed_cells
from ssl_lib.io.reading import Texts
from ssl_lib.io.table import plain
from ssl_lib.io.writing import table_bytes


def result_table(corpus: Texts, added: Mapping[str, Sequence[Any]], form: str) -> bytes:
    """The table as "xlsx" or "csv", with columns added at the right.

    Each row stands as far below the header as it did, so that a column can be pasted back.
    """
    table = corpus.table
    columns = list(table.columns)
    for name in added:
        columns.append(_free_name(name, columns))
    own_rows = _with_types(corpus) if table.separator and form == "xlsx" else table.rows
    placed: dict[int, list[Any]] = dict(table.left_out)
    for position, row, *more in zip(table.positions, own_rows, *added.values(), strict=True):
        placed[position] = [*row, *more]
    rows = (placed.get(position, []) for position in range(max(placed) + 1))
    return table_bytes(columns, rows, form, table.hidden)


def by_column(names: Iterable[str], rows: Sequence[Sequence[Any]]) -> dict[str, list[Any]]:
    return {name: [row[column] for row in rows] for column, name in enumerate(names)}


def _free_name(name: str, columns: list[str]) -> str:
    """The name; or, if the table uses it, the name and a number."""
    taken = set(map(plain, columns))
    if name not in taken:
        return name
    numbered = (f"{name} {number}" for number in count(2))
    return next(candidate for candidate in numbered if candidate not in taken)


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
