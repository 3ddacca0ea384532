"""The further rows of header that survey tools write under the names of the columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from ssl_lib.io.table import Table, plain

_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")  # Qualtrics
_OPEN_ENDED = "open-ended response"  # SurveyMonkey
_QUESTION_NUMBER = re.compile(r"(q|qid|v|question ?)\d[\w.#]*", re.IGNORECASE)
_CODE = re.compile(r"R_\w+|\S*\d\S*( [\d:.]+( ?[AP]M)?)?")  # an id, a number or a time
_PHRASE = re.compile(r"\w \w|[a-z][A-Z]")  # two words, or StartDate
_RESPONSE_ID = re.compile("(response|respondent|participant|record)id")
_ASKING = re.compile(r"[?？؟]|:\s*$|^(Please|Describe|Explain|Rate|Tell us) \w")
_COMPARED = 200  # rows that show what a column's answers are like


@dataclass
class _Signs:
    """What suggests that a first row describes the columns. Any one sign may be an odd answer."""

    echoes: int = 0  # "Start Date" under StartDate
    above_codes: set[str] = field(default_factory=set)  # phrases over ids, numbers or times
    questions: int = 0  # "What would you change?", where few answers ask anything
    numbered: int = 0  # those of the questions that stand under a name such as Q1

    @property
    def strong(self) -> int:
        return self.echoes + len(self.above_codes) + self.numbered

    @property
    def possible(self) -> bool:
        return self.strong > 0 and self.questions > 0

    @property
    def certain(self) -> bool:
        return self.strong > 1 or (self.possible and self.questions > 1)

    def add(self, name: str, cell: str, answers: list[str]) -> None:
        echo = _echoes(name, cell)
        if echo:
            self.echoes += 1
        if _are_codes(answers) and (echo or plain(name) == "id" or _PHRASE.search(cell)):
            self.above_codes.add(cell)
        if _asks(cell) and 2 * sum(map(_asks, answers)) <= len(answers):
            self.questions += 1
            if _QUESTION_NUMBER.fullmatch(name):
                self.numbered += 1


def is_survey_header(names: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether the rows `below` these names begin as a survey tool's export does."""
    numbered = any(map(_QUESTION_NUMBER.fullmatch, names))
    return _marked_rows(names, below) > 0 or (numbered and _signs(names, below).certain)


def without_subheaders(table: Table, header_row: int | None) -> Table:
    """The table less the rows of header under its names, and less any repeat of the header."""
    if not table.guessed_header:
        return table
    count = _marked_rows(table.columns, table.rows)
    if not count and _begins_with_wording(table, header_row):
        count = 1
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
    open_ended = [i for i, row in enumerate(rows[:2]) if _OPEN_ENDED in map(plain, row)]
    return 1 if no_respondent or open_ended == [0] else 0


def _begins_with_wording(table: Table, header_row: int | None) -> bool:
    signs = _signs(table.columns, table.rows)
    if signs.possible and not signs.certain and header_row is None:
        raise ValueError(
            f"{table.path}, {table.places[0]}, could be a survey's question or its first answer. "
            "Set `header_row` to that row if it is the question, or else to the row above"
        )
    return signs.certain


def _signs(names: Sequence[str], rows: Sequence[Sequence[str]]) -> _Signs:
    """The signs in the first row. There are none if any of its cells is like the answers below."""
    others = [row for row in rows[1:_COMPARED] if row not in (names, rows[0])]
    signs = _Signs()
    if not others:
        return signs
    for name, cell, *below in zip_longest(names, rows[0], *others, fillvalue=""):
        answers = list(filter(None, below))
        if cell in answers or (_are_codes([cell, *answers]) and not _echoes(name, cell)):
            return _Signs()
        signs.add(name, cell, answers)
    return signs


def _echoes(name: str, cell: str) -> bool:
    letters = _letters(cell)
    return bool(letters) and (letters == _letters(name) or bool(_RESPONSE_ID.fullmatch(letters)))


def _are_codes(cells: list[str]) -> bool:
    return bool(cells) and all(map(_CODE.fullmatch, cells))


def _asks(cell: str) -> bool:
    return bool(_ASKING.search(cell)) and len(cell) > 5


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, plain(name)))
