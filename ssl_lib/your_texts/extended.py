"""A person's own table, given back with a run's columns."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from ssl_lib.text.reading import Texts
from ssl_lib.text.table import plain
from ssl_lib.your_texts.workbook import table_bytes


def extended(corpus: Texts, added: Mapping[str, Sequence[Any]], form: str) -> bytes:
    """The person's own table, with columns added at the right under names that it does not use."""
    columns = list(corpus.table.columns)
    for name in added:
        taken, free = set(map(plain, columns)), (f"{name} {number}" for number in count(2))
        columns.append(next(n for n in free if n not in taken) if name in taken else name)
    rows = zip(corpus.table.rows, *added.values(), strict=True)
    return table_bytes(columns, ([*row, *more] for row, *more in rows), form)
