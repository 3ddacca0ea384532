"""What the studies of few labels share: a pool, a test part, and ways of spending labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ssl_book.samples import draw_rows
from ssl_lib import TextEncoder, suggest_labels
from ssl_lib._utils.validation import Ints, Matrix
from ssl_lib.datasets.corpora import CorpusName, load_corpus


@dataclass(frozen=True)
class Split:
    """Labels may be bought for the texts of the pool. The test texts are only scored."""

    pool: list[str]
    pool_classes: Ints
    test: list[str]
    test_classes: Ints
    names: list[str]  # of the classes, in the order of their numbers


def split_corpus(
    name: CorpusName, seed: int, n_pool: int | None = None, n_test: int | None = None
) -> Split:
    """Up to so many random texts of the training part and of the test part, each with one class.

    Where there is no training part, as in AG News, every second text stands in for one.
    """
    corpus = load_corpus(name)
    rows = np.flatnonzero([len(labels) == 1 for labels in corpus.labels])
    texts = np.array(corpus.texts, dtype=object)[rows]
    names, classes = np.unique([corpus.labels[row][0] for row in rows], return_inverse=True)
    train = corpus.train[rows] if corpus.train.any() else np.arange(len(rows)) % 2 == 0
    rng = np.random.default_rng(seed)
    pool = np.sort(rng.permutation(np.flatnonzero(train))[:n_pool])
    test = np.sort(rng.permutation(np.flatnonzero(~train))[:n_test])
    return Split(list(texts[pool]), classes[pool], list(texts[test]), classes[test], names.tolist())


def encoder_of(features: Literal["words", "embeddings", "blend"]) -> TextEncoder:
    """Unlike "auto", these never fall back on words, which a table would record as a blend."""
    return TextEncoder("blend", alpha=1) if features == "embeddings" else TextEncoder(features)


def only(truth: Ints, rows: Ints) -> Ints:
    """The classes of these rows, and -1 for every other."""
    y = np.full(len(truth), -1)
    y[rows] = truth[rows]
    return y


def random_shots(truth: Ints, per_class: int, seed: int) -> Ints:
    """So many random rows of each class. With one seed, a smaller draw is part of a larger."""
    classes = np.unique(truth)
    return draw_rows(truth, classes, np.full(len(classes), per_class), np.random.default_rng(seed))


def ask_in_rounds(
    X: Matrix, truth: Ints, batch: int, n_rounds: int, seed: int, **options: Any
) -> Iterator[Ints]:
    """The labels known after each round of `suggest_labels`, which is given the `options`."""
    asked = np.empty(0, dtype=np.intp)
    for _ in range(n_rounds):
        asked = np.r_[asked, suggest_labels(X, batch, only(truth, asked), seed, **options)]
        yield only(truth, asked)
