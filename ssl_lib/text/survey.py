"""The further rows of header that survey tools write under the names of the columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from ssl_lib.text.table import Table, plain

_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")  # Qualtrics
_OPEN_ENDED = "open-ended response"  # SurveyMonkey
_QUESTION_NUMBER = re.compile(r"(q|qid|v|question ?)\d[\w.#]*", re.IGNORECASE)
_CODE = re.compile(r"R_\w+|\S*\d\S*( [\d:.]+( ?[AP]M)?)?")  # an id, a number or a time
_COMPARED = 200  # rows that show what a column's answers are like


@dataclass
class _Signs:
    """The cells of a first row which suggest that it describes the columns."""

    echoes: int = 0  # "Start Date" under StartDate
    questions: int = 0  # "What would you change?" under Q1
    above_codes: int = 0  # such words, in a column of ids, numbers or times

    @property
    def certain(self) -> bool:
        return self.above_codes > 0 or self.echoes + self.questions > 1


def is_survey_header(names: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether the rows `below` these names begin as a survey tool's export does."""
    numbered = any(map(_QUESTION_NUMBER.fullmatch, names))
    return _marked_rows(names, below) > 0 or (numbered and _signs(names, below).certain)


def without_subheaders(table: Table, header_row: int | None) -> Table:
    """The table less the rows of header under its names, and less any repeat of the header."""
    if not table.guessed_header:
        return table
    count = _marked_rows(table.columns, table.rows) or int(_begins_with_wording(table, header_row))
    subheaders = [table.columns, *table.rows[:count]] if len(table.columns) > 1 else []
    repeats = [i for i, row in enumerate(table.rows) if row in subheaders]
    left_out = sorted({*range(count), *repeats})
    if not left_out:
        return table
    places = ", ".join(table.places[i] for i in left_out[:10])
    wording = enumerate(table.rows[0] if count else [])
    return replace(
        table.without(set(left_out)),
        notes=[*table.notes, f"Rows left out as part of the header: {len(left_out)} ({places})."],
        questions={i: " ".join(cell.split()) for i, cell in wording if _is_wording(cell)},
        guessed_header=False,
    )


def _is_wording(cell: str) -> bool:
    return plain(cell) not in ("", "response", _OPEN_ENDED) and not _IMPORT_ID.match(cell)


def _marked_rows(names: Sequence[str], rows: Sequence[Sequence[str]]) -> int:
    """How many of the first rows are header, by the marks of Qualtrics or SurveyMonkey."""
    for count, row in enumerate(rows[:2], 1):
        if any(map(_IMPORT_ID.match, row)):
            return count
    if not rows:
        return 0
    first = dict(zip(map(_letters, names), rows[0], strict=False))
    no_respondent = first.get("respondentid") == first.get("collectorid") == ""
    return int(no_respondent or _OPEN_ENDED in map(plain, rows[0]))


def _begins_with_wording(table: Table, header_row: int | None) -> bool:
    signs = _signs(table.columns, table.rows)
    if signs.questions and not signs.certain and header_row is None:
        raise ValueError(
            f"{table.path}, {table.places[0]}, could be a survey's question or its first answer. "
            "Set `header_row` to that row if it is the question, or else to the row above"
        )
    return signs.certain


def _signs(names: Sequence[str], rows: Sequence[Sequence[str]]) -> _Signs:
    signs = _Signs()
    if len(rows) < 2:
        return signs
    for name, cell, *below in zip_longest(names, *rows[:_COMPARED], fillvalue=""):
        answers = list(filter(None, below))
        if cell in answers:
            continue
        holds_name = bool(_letters(name)) and _letters(name) in _letters(cell)
        echo = holds_name and _letters(name) == _letters(cell)
        if answers and all(map(_CODE.fullmatch, answers)):
            if _CODE.fullmatch(cell) and not echo:
                return _Signs()  # it has an id or a number, as the answers do
            signs.above_codes += holds_name or _asks(cell)
        signs.echoes += echo
        if _QUESTION_NUMBER.fullmatch(name) and _asks(cell):
            signs.questions += 2 * sum(map(_asks, answers)) <= len(answers)
    return signs


def _asks(cell: str) -> bool:
    return bool(re.search(r"[?？؟]|:\s*$|^Please \w+ ", cell)) and len(cell) > 5


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, plain(name)))
