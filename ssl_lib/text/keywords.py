"""The words that tell a group of texts from the rest."""

from collections.abc import Sequence

import numpy as np
import regex
from scipy import sparse

from ssl_lib._utils.validation import Ints
from ssl_lib.text.boilerplate import find_boilerplate
from ssl_lib.text.phrases import Phrases
from ssl_lib.text.tfidf import english_stop_words
from ssl_lib.text.words import UNSPACED, split_words, tally

_PIECE = regex.compile(r"\p{Han}{2,}|[\p{Katakana}ー]{2,}|\p{Hangul}{2,}")
_LONGEST = 4  # characters; a longer run of Han is a phrase


def distinguishing_words(texts: Sequence[str], groups: Ints, n_words: int) -> list[list[str]]:
    """For each group from 0 on, the words with the greatest p log(p / q). -1 is in no group.

    p is the share of the group's texts that have the word, and q that of the other texts.
    """
    words = split_words(list(texts))
    phrases = Phrases(words)
    has = words.counts(~find_boilerplate(phrases).covers(phrases))
    split, shown = tally(map(_readable, words.vocabulary))
    has = sparse.csr_array(has @ split > 0, dtype=np.float64)
    everywhere, listed = has.sum(axis=0), []
    for group in range(groups.max() + 1):
        size, within = (groups == group).sum(), (groups == group) @ has
        p, q = within / max(size, 1), (everywhere - within + 0.5) / (len(texts) - size + 1)
        score = p * np.log((within + 0.5) / (size + 1) / q) if size < len(texts) else p
        best = np.flatnonzero(score > 0)
        listed.append([shown[i] for i in best[np.argsort(-score[best], kind="stable")[:n_words]]])
    return listed


def _readable(word: str) -> list[str]:
    """In Japanese, a change of script is the nearest thing to a space."""
    if not UNSPACED.search(word):
        return [] if not any(map(str.isalpha, word)) or word in english_stop_words() else [word]
    shown = []
    for piece in _PIECE.findall(word) or ([] if regex.search(r"\p{Hiragana}", word) else [word]):
        phrase = len(piece) > _LONGEST and not regex.match(r"[\p{Katakana}\p{Hangul}]", piece)
        shown += [piece[i : i + 2] for i in range(len(piece) - 1)] if phrase else [piece]
    return shown
