"""Tables from JSON: an array of objects, or an object on each line."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ssl_lib.io.plain_files import numbered_lines
from ssl_lib.io.table import Table, Typed, plain, within_limit

JSON_FILES = (".json", ".jsonl", ".ndjson")
_FORMS = "The file must hold an array of objects, or one whole object on each line"


def read_json(path: Path, content: str, wanted: str) -> Table:
    """A column for each key that any object has."""
    try:
        whole = json.loads(content)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data" and content.strip():
            raise _not_json(path, error.lineno, error) from None
        return _tabulate(path, _lines(path, content))
    records = enumerate(within_limit(_array(path, whole, wanted), path), 1)
    return _tabulate(path, ((f"item {number}", record) for number, record in records))


def _lines(path: Path, content: str) -> Iterator[tuple[str, Any]]:
    for number, line in numbered_lines(path, content):
        try:
            yield f"line {number}", json.loads(line)
        except json.JSONDecodeError as error:
            raise _not_json(path, number, error) from None


def _not_json(path: Path, line: int, error: json.JSONDecodeError) -> ValueError:
    return ValueError(f"{path}, line {line}, is not JSON: {error.msg}. {_FORMS}")


def _array(path: Path, whole: Any, wanted: str) -> list[Any]:
    """The records. A web service often wraps them, as in {"count": 2, "results": [...]}."""
    if isinstance(whole, list):
        return whole
    if not isinstance(whole, dict):
        return [whole]
    nested = [value for value in whole.values() if isinstance(value, list | dict) and value]
    if not nested or any(plain(k) == wanted and isinstance(v, str) for k, v in whole.items()):
        return [whole]
    arrays = [value for value in nested if isinstance(value, list) and isinstance(value[0], dict)]
    if len(arrays) != 1:
        raise ValueError(
            f"It is not clear where {path} has its documents. {_FORMS}, as pandas writes with "
            'orient="records"'
        )
    return arrays[0]


def _tabulate(path: Path, records: Iterable[tuple[str, Any]]) -> Table:
    columns: dict[str, str] = {}
    by_place = {}
    for place, record in records:
        record = {"text": record} if isinstance(record, str) else record
        if not isinstance(record, dict):
            raise ValueError(f"{path}, {place}, is not an object. {_FORMS}")
        cells = {plain(key): _cell(value) for key, value in record.items()}
        if len(cells) < len(record):
            raise ValueError(f"{path}, {place}: two keys differ only in case or spacing")
        columns |= {plain(key): key for key in record if plain(key) not in columns}
        by_place[place] = cells
    rows = [[cells.get(key, "") for key in columns] for cells in by_place.values()]
    return Table(path, list(columns.values()), rows, list(by_place), range(len(rows)))


def _cell(value: Any) -> str:
    if value is None or value != value:  # pandas writes NaN for a missing value
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(item, str | int) for item in value):
        return "; ".join(map(str, value))
    text = json.dumps(value, ensure_ascii=False)
    # A spreadsheet keeps 15 digits of a number, so a longer one stays text.
    return Typed.of(text, value) if isinstance(value, int | float) and abs(value) < 1e15 else text
