"""Tasks made from the corpora, on which unlabelled texts can mislead a classifier."""

import re
from collections.abc import Callable
from typing import Literal

import numpy as np

from ssl_book.protocols.few_shot import Split, split_corpus
from ssl_book.samples import draw_rows
from ssl_lib._utils.validation import Ints
from ssl_lib.datasets.corpora import CorpusName

CaseName = Literal["function words", "141 intents", "one topic at 95%", "the rest at 95%"]

RARE_SHARE = 0.05
QUESTION_WORDS = ["how", "what", "when", "where", "why"]


def function_words(seed: int, n_pool: int, n_test: int) -> Split:
    """Banking77's texts, classed by their first question word, whatever their subject."""
    split, names = split_corpus("banking77", seed, n_pool, n_test), [*QUESTION_WORDS, "none"]
    pool = np.array([names.index(question_word(text)) for text in split.pool])
    test = np.array([names.index(question_word(text)) for text in split.test])
    return Split(split.pool, pool, split.test, test, names)


def question_word(text: str) -> str:
    """The first of the `QUESTION_WORDS` in a text, or "none"."""
    words = re.findall("[a-z]+", text.lower())
    return next((word for word in words if word in QUESTION_WORDS), "none")


def many_intents(seed: int, n_pool: int, n_test: int) -> Split:
    """Banking77 and HWU64 together, with as many texts from each."""
    bank = split_corpus("banking77", seed, n_pool // 2, n_test // 2)
    home = split_corpus("hwu64", seed, n_pool // 2, n_test // 2)
    return Split(
        bank.pool + home.pool,
        np.r_[bank.pool_classes, len(bank.names) + home.pool_classes],
        bank.test + home.test,
        np.r_[bank.test_classes, len(bank.names) + home.test_classes],
        bank.names + home.names,
    )


def one_large_topic(seed: int, n_pool: int, n_test: int) -> Split:
    """AG News, with its first topic at 95% and the other three rare."""
    return skewed(split_corpus("ag_news", seed), seed, n_pool, n_test)


def large_remainder(seed: int, n_pool: int, n_test: int) -> Split:
    """Three rare intents of Banking77, beside one class at 95% that holds all the others."""
    split = split_corpus("banking77", seed)
    rare = np.random.default_rng(seed).choice(len(split.names), 3, replace=False)
    merged = np.zeros(len(split.names), dtype=np.intp)
    merged[rare] = [1, 2, 3]
    names = ["the rest", *(split.names[number] for number in rare)]
    split = Split(
        split.pool, merged[split.pool_classes], split.test, merged[split.test_classes], names
    )
    return skewed(split, seed, n_pool, n_test)


def skewed(split: Split, seed: int, n_pool: int, n_test: int) -> Split:
    """As many texts as can be drawn with class 0 at 95%, and the others equal in size."""
    rng, n_rare = np.random.default_rng(seed), len(split.names) - 1
    shares = np.array([1 - RARE_SHARE, *[RARE_SHARE / n_rare] * n_rare])

    def draw(texts: list[str], classes: Ints, most: int) -> tuple[list[str], Ints]:
        total = min(most, *np.bincount(classes) / shares)
        counts = np.round(total * shares).astype(np.intp)
        rows = draw_rows(classes, np.arange(len(shares)), counts, rng)
        return [texts[row] for row in rows], classes[rows]

    pool = draw(split.pool, split.pool_classes, n_pool)
    return Split(*pool, *draw(split.test, split.test_classes, n_test), split.names)


# Each case's maker, and the corpora that it reads.
CASES: dict[str, tuple[Callable[[int, int, int], Split], list[CorpusName]]] = {
    "function words": (function_words, ["banking77"]),
    "141 intents": (many_intents, ["banking77", "hwu64"]),
    "one topic at 95%": (one_large_topic, ["ag_news"]),
    "the rest at 95%": (large_remainder, ["banking77"]),
}
