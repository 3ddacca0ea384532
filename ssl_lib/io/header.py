"""Finding the header among a file's first rows, and the table beneath it."""

import re
from collections.abc import Sequence
from pathlib import Path

from ssl_lib.io.survey import is_survey_header
from ssl_lib.io.table import Row, Table, filled, is_blank, plain

HEAD = 60  # the rows among which the header is sought
_TITLES = 12  # below this row, a cell that says "text" after a full row is data
USUAL_NAMES = re.compile(
    "(text|abstract|answer|body|comment|content|description|document|feedback|message|question|"
    "reply|response|review|sentence|ticket|verbatim)s?|本文|テキスト|回答|内容|コメント"
)


def find_header(path: Path, head: list[Row], wanted: str, header_row: int | None) -> int:
    """The header's index among rows that are not blank, or -1 if there is none.

    It is the first row to name the column `wanted`. Failing that, it is the first that is about as
    full as the rows below it, as a title is not.
    """
    if header_row is not None:
        found = [i for i, row in enumerate(head) if row.number == header_row]
        if header_row and not found:
            raise ValueError(f"`header_row` is {header_row}, but {path} has no header there")
        return found[0] if found else -1
    rows = [row.cells for row in head]
    counts = list(map(filled, rows))
    usual = sorted(counts)[len(counts) * 3 // 4]
    full = next(i for i, count in enumerate(counts) if count >= 0.6 * usual)
    for i, row in enumerate(rows[: full + 1]):
        if wanted in map(plain, row):
            return i
    # A survey's names stand just above its other rows of header, and can be the fewer.
    for i, row in enumerate(rows[: full + 1]):
        if (i == full or counts[i] > 1) and is_survey_header(row, rows[i + 1 :]):
            return i
    return _header_by_names(path, head, wanted, full)


def _header_by_names(path: Path, head: list[Row], wanted: str, full: int) -> int:
    """A row below the first `full` one whose names show it to be the header; or else that one."""
    rows = [row.cells for row in head]
    counts = list(map(filled, rows))
    named = [
        looks_like_names(row, rows[:i] + rows[i + 1 :]) for i, row in enumerate(rows[:_TITLES])
    ]
    for i, row in enumerate(rows):
        names = set(map(plain, row))
        if not full < i < len(named) or not named[i]:
            continue
        # A full row above may be a line of title, or the header, with this row its data.
        rivals = [j for j in range(full, i) if named[j] and counts[j] >= max(2, counts[i])]
        if wanted in names and rivals and not names & {"id", "label", "key"}:
            raise ValueError(
                f"The header of {path} could be row {head[rivals[0]].number} or {head[i].number}. "
                "Set `header_row`"
            )
        if wanted in names or (
            counts[i] > 1 and not rivals and any(map(USUAL_NAMES.fullmatch, names))
        ):
            return i
    return full


def looks_like_names(row: list[str], others: Sequence[list[str]]) -> bool:
    """A column's name has a letter and no closing colon, and is not like a value in its column."""

    def shape(cell: str) -> str:
        return re.sub(r"\d+", "0", plain(cell[:200]))

    return all(
        any(map(str.isalpha, cell))
        and not cell.strip().endswith(":")
        and shape(cell) not in {shape(other[i]) for other in others if i < len(other)}
        for i, cell in enumerate(row)
        if cell.strip()
    )


def tabulate(path: Path, rows: list[Row], header: int, separator: str = "") -> Table:
    """The rows below the header. In a file with a `separator`, a row too wide has a stray one."""
    unit, body = "line" if separator else "row", rows[header + 1 :]
    width = max((_used(row.cells) for row in rows[max(header, 0) :]), default=0)
    if header < 0:
        columns, top = [str(i + 1) for i in range(width)], 0
    else:
        columns, top = [cell.strip() for cell in rows[header].cells], rows[header].position + 1
    if width > len(columns):
        wide = next(row for row in body if _used(row.cells) > len(columns))
        raise ValueError(
            f"{path}, line {wide.number}: {_used(wide.cells)} cells, where the header has "
            f"{len(columns)}. Put quotes round a text that holds the separator, or set "
            "`separator` or `header_row`"
        )
    notes = []
    if header > 0:
        title = " / ".join(" ".join(row.cells).strip() for row in rows[:header])
        notes.append(
            f"The header is {unit} {rows[header].number}; above it stands {title[:200]!r}."
        )
    if short := [row.number for row in body if len(row.cells) < width]:
        notes.append(
            f"Lines with fewer cells than the header: {len(short)}, from line {short[0]}. "
            "The missing cells count as empty."
        )
    return Table(
        path,
        columns[:width],
        rows=[(row.cells + [""] * width)[:width] for row in body],
        places=[f"{unit} {row.number}" for row in body],
        positions=[row.position - top for row in body],
        notes=notes,
        separator=separator,
        guessed_header=header >= 0,
    )


def _used(cells: list[str]) -> int:
    """The number of cells up to the last that is not blank."""
    return next((i for i in range(len(cells), 0, -1) if not is_blank(cells[i - 1])), 0)
