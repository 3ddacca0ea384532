"""Which column holds the texts, when none is called text."""

import re
from collections.abc import Collection, Sequence

import regex

from ssl_lib._utils.scripts import UNSPACED_SCRIPTS
from ssl_lib.io.header import HEAD, USUAL_NAMES, looks_like_names
from ssl_lib.io.table import Table, plain

# In a script without spaces, each character counts as a word.
_WORD = regex.compile(
    rf"[{UNSPACED_SCRIPTS}]|[[\p{{L}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]{{2,}}", regex.V1
)
_QUESTION = re.compile("question|prompt|質問|設問")
_SAMPLE = 300  # cells of a column whose words are counted


def guess_text_column(table: Table, taken: Collection[int | None], header_row: int | None) -> int:
    """The visible column that clearly has the most words, of those not `taken` as ids or labels."""
    free = [i for i in range(len(table.columns)) if i not in taken and i not in table.hidden]
    sizes = {i: mean_words(table.cells(i)) for i in free}
    variety = {i: len(set(table.cells(i)) - {""}) for i in free}
    usual = [i for i in free if sizes[i] and USUAL_NAMES.fullmatch(plain(table.columns[i]))]
    candidates = [i for i in free if not _is_prompt(table, i, usual)] or free
    candidates.sort(key=lambda i: (sizes[i], i in usual), reverse=True)
    if not candidates or not _stands_out(candidates, sizes, variety, usual):
        raise ValueError(
            f"It is not clear which column of {table.path} holds the texts. Set `text_column` to "
            f"one of {table.listed(mean_words)}. If those are not names but data, set "
            "`header_row` to 0"
        )
    best = candidates[0]
    if header_row is None and table.guessed_header and best not in usual:
        _check_header(table, table.columns[best], sizes[best])
    return best


def mean_words(cells: Sequence[str]) -> float:
    """The mean number of words in a cell."""
    written = list(filter(None, cells))
    if not written:
        return 0
    sample = written[:: len(written) // _SAMPLE + 1]
    return sum(map(_words, sample)) / len(sample) * len(written) / len(cells)


def _words(cell: str) -> int:
    """The number of words. An address, a code or a piece of JSON counts as one."""
    cell = cell.strip()
    if (cell.isascii() and " " not in cell) or cell.startswith(('{"', '[{"')):
        return 1 if any(map(str.isalpha, cell)) else 0
    return len(_WORD.findall(cell[:2000]))


def _is_prompt(table: Table, column: int, usual: list[int]) -> bool:
    """Whether it says the same throughout, or repeats a few questions beside their answers."""
    written = list(filter(None, table.cells(column)))
    variety = len(set(written))
    is_question = _QUESTION.search(plain(table.columns[column]))
    if is_question and set(usual) - {column}:
        return 2 * variety <= len(written)
    if usual == [column] and not is_question:
        return False
    return variety == 1 < len(written)


def _stands_out(
    candidates: list[int], sizes: dict[int, float], variety: dict[int, int], usual: list[int]
) -> bool:
    """Whether the first, which has the most words, is beyond doubt."""
    best, *others = candidates
    prose = [i for i in others if sizes[i] >= 3 or i in usual]
    if any(variety[i] >= 3 * variety[best] and sizes[i] >= 1 for i in prose):
        return False  # a few long phrases, such as the names of products, beside varied texts
    if best in usual and not prose:
        return True
    return sizes[best] > max([1, *(2 * sizes[i] for i in others)])


def _check_header(table: Table, name: str, size: float) -> None:
    """Refuse a header that could be the first document, which would then be lost."""
    short = len(table.columns) > 1 and _words(name) <= min(3, size / 3)
    if not (short and looks_like_names(table.columns, table.rows[:HEAD])):
        raise ValueError(
            f"It is not clear that {table.path} has a header. If {name[:200]!r} is the name of the "
            "texts' column, set `text_column` to it. If it is a text, set `header_row` to 0"
        )
