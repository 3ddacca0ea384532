"""The terms that a text's words count as, and how much each counts."""

import re
import unicodedata

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import blocks
from ssl_lib._utils.threads import in_threads
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.text.tfidf import english_stop_words
from ssl_lib.text.words import UNSPACED, Mask, Words, tally

STEM_LETTERS = 5
HALF_LENGTH = 15  # words; in a text of this length, a stop word counts half
UNSEEN_USES = 5  # added to a stop word's df: among a handful of texts, "the" can look rare
PAIRS_LENGTH = 20  # words; in a text of this length, a pair of words no longer counts
PAIR_WEIGHT = 0.5  # in the shortest texts
FAINT = 1e-3  # the count of a word of boilerplate: enough to tell two texts apart, and no more

_ENDING = re.compile(r"(?<=..)(ie[sd]|es?|(?<!s)s|(?<![aeou])y)$|(?<=...)(ing|ed)$")
_ACCENTS = re.compile("[\u0300-\u036f]")


def stem(word: str) -> str:
    """Its first letters, without accents or a common ending. No dictionary is needed."""
    if not word.isascii():
        word = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
    if len(word) < STEM_LETTERS + 3:  # or no ending reaches back into the first letters
        word = _ENDING.sub("", word)
    return word[:STEM_LETTERS] + "*"


def terms_of(word: str) -> list[str]:
    """The word and its stem; or the character n-grams of a script without spaces."""
    if not word.isascii() and UNSPACED.search(word):
        run = f" {word} "
        grams = [run[i : i + n] for n in (2, 3) for i in range(len(run) - n + 1)]
        return UNSPACED.findall(word) + grams
    if word[0].isdigit():
        return [word]
    return [word, stem(word)]


def weighted_terms(words: Words, own: Mask) -> tuple[sparse.csr_array, Ints, list[str]]:
    """Texts by terms, before any idf; how many texts have each term as their own; and the terms.

    A term that occurs c times counts 1 + ln c. Words that are not the text's `own` are faint. Stop
    words and word pairs carry the meaning of "not good", and little of a long report. So both fade
    as a text grows, and no corpus is ever "short" or "long".
    """
    stop = english_stop_words()
    is_stop = [word in stop or word[0] in "'<>" for word in words.vocabulary]
    split, names = tally(
        [word] if minor else terms_of(word)
        for word, minor in zip(words.vocabulary, is_stop, strict=True)
    )
    minor = np.array([len(name) == 1 and bool(UNSPACED.match(name)) for name in names], bool)
    minor[split[np.flatnonzero(is_stop)].indices] = True
    # A run without spaces is as long as a word for each of its characters.
    sizes = np.maximum(1, np.diff(split.indptr) // 3)
    lengths = np.bincount(words.text, sizes[words.word] * own, words.n_texts)

    X = _product(words.counts(np.where(own, 1, FAINT)), split).astype(np.float64)
    df = np.bincount(X.indices[X.data >= 1], minlength=len(names))
    df[minor] = np.minimum(df[minor] + UNSEEN_USES, words.n_texts)
    X.data = np.minimum(X.data, 1) + np.log(np.maximum(X.data, 1))
    # A stop word has no stem, so its one term stands for two.
    fading = np.sqrt(2) / (1 + (lengths / HALF_LENGTH) ** 2)
    X.data *= np.where(minor[X.indices], fading.repeat(np.diff(X.indptr)), 1)
    pairs, pair_names = _pairs(words, own, PAIR_WEIGHT * (1 - lengths / PAIRS_LENGTH))
    df = np.append(df, np.bincount(pairs.indices))
    return sparse.hstack([X, pairs], format="csr"), df, names + pair_names


def _pairs(words: Words, own: Mask, weights: Floats) -> tuple[sparse.csr_array, list[str]]:
    """Texts by pairs of adjacent words, for the texts whose weight is above 0."""
    kept = own & (weights > 0)[words.text]
    word, text, width = words.word[kept], words.text[kept], len(words.vocabulary)
    adjacent = text[:-1] == text[1:]
    codes = word[:-1].astype(np.int64) * width + word[1:]
    codes, column = np.unique(codes[adjacent], return_inverse=True)
    rows, shape = text[1:][adjacent], (words.n_texts, len(codes))
    pairs = sparse.csr_array((weights[rows], (rows, column.astype(np.int32))), shape)
    names = words.vocabulary
    return pairs, [f"{names[code // width]} {names[code % width]}" for code in codes.tolist()]


def _product(counts: sparse.csr_array, split: sparse.csr_array) -> sparse.csr_array:
    """Texts by terms, with sorted columns, from texts by words and words by terms."""

    def block(some: slice) -> sparse.csr_array:
        return (counts[some] @ split).sorted_indices()

    pieces = blocks(counts.shape[0], counts.nnz // max(counts.shape[0], 1), 200_000)
    return sparse.vstack(in_threads(block, pieces, "Terms"), format="csr")
