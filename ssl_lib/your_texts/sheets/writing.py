"""The next sheet of a kind."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ssl_lib.io.writing import sheet_bytes
from ssl_lib.your_texts.sheets.kinds import Kind
from ssl_lib.your_texts.sheets.reading import Sheets


@dataclass(frozen=True)
class NewRow:
    """The documents to ask about, and a value for each of the kind's `fact_columns`."""

    documents: Sequence[int]
    facts: Sequence[str | int] = ()


def new_sheet(
    sheets: Sheets, kind: Kind, rows: Iterable[NewRow], separator: str = ";"
) -> tuple[Path, bytes]:
    """The sheet's path and content. Its advice says to put `separator` between labels."""
    body = []
    for row in rows:
        padding = [""] * (len(kind.text_columns) - len(row.documents))
        texts = [sheets.documents.texts[d] for d in row.documents]
        keys = [sheets.documents.keys[d] for d in row.documents]
        body.append([*row.facts, *texts, *padding, *keys, *padding])
    path = sheets.folder / f"{kind.name}-{sheets.next_number(kind):02}.xlsx"
    return path, sheet_bytes(_widths(kind), body, kind.advice.format(separator=separator))


def _widths(kind: Kind) -> dict[str, int]:
    """The columns in order, each with its width in characters."""
    widths = {kind.answer_column: 24}
    widths |= {name: 30 if name == "words" else 9 for name in kind.fact_columns}
    widths |= dict.fromkeys(kind.text_columns, 110 // len(kind.text_columns))
    widths |= dict.fromkeys(kind.key_columns, 18)
    return widths
