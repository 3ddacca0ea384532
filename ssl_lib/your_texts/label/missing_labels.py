"""Cells such as NA, which may be a class, and more often mean that there is no label."""

import re
from collections.abc import Iterable, Set

from ssl_lib.io.reading import Texts
from ssl_lib.your_texts.sheets.errors import refuse
from ssl_lib.your_texts.sheets.reading import Entry
from ssl_lib.your_texts.spelling import Spelling, label_key

# What programs write for a missing value, and what people type when they do not know.
_ON_A_SHEET = frozenset(
    {"na", "<na>", "nan", "nat", "null", "(null)", "undefined", "\\n", "[]", "{}", "(blank)"}
    | {"?", "??", "???", "-", "--", "---", ".", "...", "_"}
)
# Typed in answer to a question, these are classes. In a column of the file, they may mean no label.
_IN_A_FILE = _ON_A_SHEET | (
    {"-1", "-9", "-99", "-999", "-9999", "n/a", "n.a.", "none", "nil", "missing", "unknown"}
    | {"blank", "empty", "unlabelled", "unlabeled", "no label", "unassigned", "tbd", "todo"}
    | {"n.a", "not labelled", "not labeled", "to be labelled", "to be labeled", "to do"}
)
# A spreadsheet's error, in any of its languages: #N/A, #N/D, #REF!, #WERT!, #NAME?
_ERROR = re.compile(r"#(n/\w|n[av]|[\w/¡¿]+[!?])|err:\d+")


def refuse_likely_missing(corpus: Texts, entries: Iterable[Entry], spelling: Spelling) -> None:
    """Ask the person about any such cell, in the file's labels or on the sheets."""
    on_sheets = [(entry.where, entry.answer) for entry in entries]
    rows = zip(corpus.table.places, corpus.labels, strict=True)
    in_file = [(f"{corpus.table.path.name}, {place}", label) for place, label in rows if label]
    found = _find(_ON_A_SHEET, on_sheets, spelling) | _find(_IN_A_FILE, in_file, spelling)
    if not found:
        return
    places = [f"{where}: is {label!r} a class, or no label?" for label, where in found.items()]
    # In lower case, since papermill would take None for Python's.
    advice = (
        f'Set `missing_labels` to those that mean no label, such as "{"; ".join(found).lower()}", '
        'or to "" if they are all classes'
    )
    refuse(["\n".join([*places, advice])])


def _find(markers: Set[str], cells: list[tuple[str, str]], spelling: Spelling) -> dict[str, str]:
    """Where each of the markers first stands. A cell is its place and its text."""
    first: dict[str, str] = {}
    for where, cell in cells:
        first.setdefault(cell, where)
    found: dict[str, str] = {}
    for cell, where in first.items():
        for key in map(label_key, spelling.parts(cell)):
            if key in markers or _ERROR.fullmatch(key):
                found.setdefault(spelling.usual[key], where)
    return found
