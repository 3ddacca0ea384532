"""Texts as sequences of words, in any language. No word, number or single letter is lost."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray
from scipy import sparse

from ssl_lib._utils.progress import progress
from ssl_lib._utils.scripts import UNSPACED_SCRIPTS

UNSPACED = regex.compile(rf"[[{UNSPACED_SCRIPTS}]&&[\p{{L}}\p{{M}}]]", regex.V1)
_CLASSES = {
    "letter": rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]",
    "unspaced": UNSPACED.pattern,
    "mark": r"[\p{P}--[.。]]",
    "symbol": r"[\p{So}\p{Sc}%]",
}
# It reads tokens in lower case, each between two newlines.
_WORD = r"""
    \n
    | (?: (?<=\n) (?: [-−] (?=\d) | \. (?=\w) ) )?      # -5, .net
      [{letter}]+                                       # card, 404, r
      (?: (?<=\d) [.,:/] \d [{letter}]* )*              # 3.14, 10:30
      (?: [+#][+#]? (?![\w+#])                          # c++, c#
        | - (?:(?<=\n\w-)|(?<=\n\w\w-)) (?=[.,]?\n) )?  # the grade a-
    | ' (?<=\w') (?:s|t|d|m|re|ve|ll) \b                # the end of don't
    | [{mark}]? [{unspaced}] [{unspaced}{mark}]*
    | [{symbol}]                                        # emoji, €
    | (?<=\n) [:;]-?[()] (?=\.?\n)                      # a smiley
    | (?<=\n) (?: [<>]=? | [≤≥≠] ) (?=[\n\d])           # < 5, >=5
"""
_BREAK = "\0"  # stands among the tokens for the end of a line

Mask = NDArray[np.bool_]
Indices = NDArray[np.signedinteger[Any]]  # of 32 bits where there is one for each word

_IS_HTML = re.compile(r"</[a-z][\w:]*>|<(br|p|div|hr|img)\b[^<>@]*>", re.IGNORECASE)
_UNSEEN = re.compile(r"<(head|style|script)\b.*?(</\1>|\Z)|<!--.*?(-->|\Z)", re.I | re.DOTALL)
_INLINE_TAG = re.compile(r"</?(a|b|em|font|i|span|strong|u)(\s[^<>]*)?>", re.IGNORECASE)
_TAG = re.compile(r"<[/!?]?[a-z][\w:-]*(\s[^<>]*)?/?>", re.IGNORECASE)


def check_texts(texts: Iterable[Any]) -> list[str]:
    """The texts as a list. A missing one (None, NaN, pd.NA) is an empty document."""
    import pandas as pd

    if isinstance(texts, str) or len(getattr(texts, "shape", [0])) != 1:
        raise ValueError("Give a list or a single column of texts, not one string or a table")
    checked = list(texts)
    for row, text in enumerate(checked):
        if not isinstance(text, str):
            if pd.isna(text) is not True:
                raise ValueError(f"Row {row} holds {text!r}, which is not a text")
            checked[row] = ""
    return checked


def visible_text(text: str) -> str:
    """What a reader sees of a text that may be HTML."""
    if "<" in text and _IS_HTML.search(text):
        text = _TAG.sub("\n", _INLINE_TAG.sub("", _UNSEEN.sub("\n", text)))
    return html.unescape(text)


@dataclass(frozen=True, eq=False)
class Words:
    """The words of some texts, one after another.

    Each array has an entry for each word in that sequence: which word of `vocabulary` it is, the
    `text` and the `line` in which it stands, and the position of its `token`. A token is what lies
    between spaces, as it was typed: the one at position p is `spellings[tokens[p]]`. The words of
    text t begin at `starts[t]`.
    """

    starts: Indices
    vocabulary: list[str]
    word: Indices
    text: Indices
    line: Indices
    token: Indices
    tokens: Indices
    spellings: list[str]

    @property
    def n_texts(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Indices:
        return np.diff(self.starts)

    def positions(self, text: int) -> Indices:
        return np.arange(self.starts[text], self.starts[text + 1])

    def texts_with(self, marked: Mask) -> Mask:
        """Whether each text has any of the marked words."""
        return np.bincount(self.text[marked], minlength=self.n_texts) > 0

    def runs(self, marked: Mask) -> tuple[Indices, Indices]:
        """The start and the end of each unbroken run of marked words in a text."""
        text = np.where(marked, self.text, -1)
        starts = np.flatnonzero(marked & (np.diff(text, prepend=-1) != 0))
        return starts, np.flatnonzero(marked & (np.diff(text, append=-1) != 0)) + 1

    def counts(self, weights: NDArray[Any]) -> sparse.csr_array:
        """Texts by words, with an entry for each occurrence that holds its weight."""
        entries = weights.astype(np.float32), self.word.copy(), self.starts.astype(np.int32)
        return sparse.csr_array(entries, (self.n_texts, len(self.vocabulary)))

    def typed(self, positions: Indices, without: Indices | None = None) -> str:
        """From the first of these words to the last, as it was typed but on one line."""
        places = np.arange(self.token[positions[0]], self.token[positions[-1]] + 1)
        if without is not None:
            places = np.setdiff1d(places, self.token[without])
        spelt = (self.spellings[token] for token in self.tokens[places].tolist())
        return " ".join(token for token in spelt if token != _BREAK)


def split_words(texts: list[str]) -> Words:
    """Each distinct token is split into words only once, which is what makes this quick."""
    tokens, lengths, spellings = numbered(map(_tokens, progress(texts, "Words")))
    folded = unicodedata.normalize("NFKC", "\n".join(["", *spellings, ""])).casefold()
    found, _, vocabulary = numbered([_find_words(folded.replace("’", "'"))])
    ends = np.flatnonzero(found == 0)  # the first thing found is the newline before the first token
    sizes = (np.diff(ends) - 1)[tokens]
    token = np.arange(len(tokens), dtype=np.int32).repeat(sizes)
    word = found[ranges(ends[tokens] + 1, sizes)] - 1

    text = np.arange(len(texts), dtype=np.int32).repeat(lengths)
    is_break = np.array([spelling == _BREAK for spelling in spellings], dtype=bool)
    line = is_break[tokens].cumsum(dtype=np.int32) + text
    text, line = text[token], line[token]
    starts = np.searchsorted(text, np.arange(len(texts) + 1))
    return Words(starts, vocabulary[1:], word, text, line, token, tokens, spellings)


def ranges(starts: Indices, lengths: Indices) -> Indices:
    """The runs of whole numbers with these starts and lengths, one after another."""
    numbers = (starts - lengths.cumsum() + lengths).astype(np.int32).repeat(lengths)
    return numbers + np.arange(len(numbers), dtype=np.int32)


def _find_words(text: str) -> list[str]:
    """`regex` knows the scripts, but `re` is three times as quick. So each class is spelt out."""
    present = "".join(sorted({*text, "猫", "$", "a", ","}))  # so that no class is empty
    classes = {
        name: re.escape("".join(regex.findall(kind, present, regex.V1)))
        for name, kind in _CLASSES.items()
    }
    return re.findall(_WORD.format(**classes), text, re.VERBOSE)


def _tokens(text: str) -> list[str]:
    lines = visible_text(text).replace("。", "。\n")
    return lines.replace("\n", f" {_BREAK} ").split()


def numbered(lists: Iterable[list[str]]) -> tuple[Indices, Indices, list[str]]:
    """The number of each item, list after list; the lists' lengths; and the item of each number."""
    number: dict[str, int] = defaultdict(count().__next__)
    numbers, lengths = list[int](), []
    for items in lists:
        numbers += map(number.__getitem__, items)
        lengths.append(len(items))
    return np.array(numbers, np.int32), np.array(lengths, np.int32), list(number)


def tally(lists: Iterable[list[str]]) -> tuple[sparse.csr_array, list[str]]:
    """Lists by distinct items, and the item of each column. A repeat is a further entry of 1."""
    columns, lengths, items = numbered(lists)
    starts = np.append(0, lengths.cumsum()).astype(np.int32)
    entries = np.ones(len(columns), np.float32), columns, starts
    return sparse.csr_array(entries, (len(lengths), len(items))), items
