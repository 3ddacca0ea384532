"""Shingling: the phrases of some texts, each with a hash by which its repeats are found."""

import re

import numpy as np
from numpy.typing import NDArray

from ssl_lib._utils.validation import Ints
from ssl_lib.text.words import Mask, Words, ranges

RUN = 8  # words
SHORTEST_ENDING = 4
_VARIABLE = re.compile(
    r"[a-z-]*\d|([ap]m|mon|tue|wed|thu|fri|sat|sun|(mon|tues|wednes|thurs|fri|satur|sun)day|"
    r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(tember)?|oct(ober)?|"
    r"nov(ember)?|dec(ember)?)$"
)

Hashes = NDArray[np.uint64]


class Phrases:
    """A phrase is a run of RUN words, a shorter line, or a text's last few words.

    Phrase i covers the words from `starts[i]` up to `ends[i]`. A hash is the sum of its words'
    hashes, so that one running sum gives them all. Numbers, codes and the parts of a date
    all count as one word, since they vary within an automatic reply.
    """

    def __init__(self, words: Words) -> None:
        import pandas as pd

        self.words = words
        self.is_variable = np.array(list(map(_VARIABLE.match, words.vocabulary)), dtype=bool)
        spelt = np.where(self.is_variable, "0", np.array(words.vocabulary, dtype=object))
        self._sums = np.zeros(len(words.word) + 1, np.uint64)
        np.cumsum(pd.util.hash_array(spelt, categorize=False)[words.word], out=self._sums[1:])

        others, endings = np.hstack([_runs(words), _short_lines(words)]), _endings(words)
        self.starts, self.ends = np.hstack([others, endings])
        self.is_ending = np.arange(len(self.starts)) >= others.shape[1]
        self.hashes = self._hash(self.starts, self.ends) + self.is_ending
        self.text_hashes = self._hash(words.starts[:-1], words.starts[1:])

    def words_in(self, phrases: Ints) -> Mask:
        """Whether each word lies in one of these phrases."""
        starts, ends = self.starts[phrases], self.ends[phrases]
        covered = np.zeros(len(self.words.word), dtype=bool)
        covered[ranges(starts, ends - starts)] = True
        return covered

    def passages(self, covered: Mask) -> dict[str, int]:
        """Each unbroken passage of covered words as typed, and its count: the commonest first."""
        starts, ends = self.words.runs(covered)
        hashes = self._hash(starts, ends)
        _, first, counts = np.unique(hashes, return_index=True, return_counts=True)
        order = np.lexsort([first, -counts])
        return {
            self.words.typed(np.arange(starts[i], ends[i])): count
            for i, count in zip(first[order], counts[order].tolist(), strict=True)
        }

    def _hash(self, starts: Ints, ends: Ints) -> Hashes:
        return self._sums[ends] - self._sums[starts]


def _runs(words: Words) -> Ints:
    """The starts and the ends of the runs. They pass over line breaks, which move in a reply."""
    starts = ranges(words.starts[:-1], np.maximum(words.lengths - RUN + 1, 0))
    return np.array([starts, starts + RUN])


def _short_lines(words: Words) -> Ints:
    starts = np.flatnonzero(np.diff(words.line, prepend=-1))
    ends = np.append(starts, len(words.line))[1:]
    return np.array([starts, ends])[:, ends - starts < RUN]


def _endings(words: Words) -> Ints:
    """Endings that are part of a line, as a signature is once line breaks are lost."""
    found = []
    for size in range(SHORTEST_ENDING, RUN):
        ends = words.starts[1:][words.lengths > size]
        ends = ends[words.line[ends - size - 1] == words.line[ends - 1]]
        found.append([ends - size, ends])
    return np.hstack(found)
