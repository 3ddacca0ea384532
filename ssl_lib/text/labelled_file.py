"""A researcher's own labelled texts, from a CSV file."""

import csv
import io
from pathlib import Path


def read_labelled(
    path: Path, text_column: str = "text", label_column: str = "label", encoding: str = "utf-8"
) -> tuple[list[str], list[str]]:
    """The texts and their labels. The header is the first row that names both columns.

    Commas, semicolons or tabs separate the cells. Blank rows are skipped; any other row must have
    a label, and as many cells as the header.
    """
    try:
        content = path.read_text(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise ValueError(
            f"{path} is not {encoding} text. Save it as CSV, or set `encoding`"
        ) from error
    csv.field_size_limit(max(len(content), csv.field_size_limit()))
    wanted = [text_column.strip().casefold(), label_column.strip().casefold()]
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(content), delimiter=separator, skipinitialspace=True)
        headers = ([cell.strip().casefold() for cell in row] for row in rows)
        if header := next((names for names in headers if set(wanted) <= set(names)), None):
            break
    else:
        raise ValueError(
            f"No row of {path} names both {text_column!r} and {label_column!r}. "
            "Set `text_column` and `label_column`"
        )
    if any(header.count(name) > 1 for name in wanted):
        raise ValueError(f"{path} has two columns called {text_column!r} or {label_column!r}")

    texts, labels = [], []
    text, label = map(header.index, wanted)
    skipped, body = rows.line_num, content.split("\n")[rows.line_num :]
    rows = csv.reader(
        (line + "\n" for line in body), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        for row in rows:
            if not "".join(row).strip():
                continue
            if len(row) <= max(text, label) or "".join(row[len(header) :]).strip():
                raise csv.Error(f"{len(row)} cells, where the header has {len(header)}")
            if not row[label].strip():
                raise csv.Error("no label. The comparison needs one for every text")
            texts.append(row[text].strip())
            labels.append(" ".join(row[label].split()))
    except csv.Error as error:
        raise ValueError(f"{path}, line {skipped + rows.line_num}: {error}") from None
    return texts, labels
