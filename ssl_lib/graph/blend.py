"""Rows that hold words and a sentence embedding side by side, as `TextEncoder` blends them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import squares, unit_length
from ssl_lib._utils.validation import Floats, Matrix, dense
from ssl_lib.graph.lsa import LSA, fit_lsa


@dataclass(frozen=True, eq=False)
class Halves:
    """The words and the embedding of each row, at length 1. A half that X lacks has no columns.

    `alpha` is the share of each row's squared length that its embedding had.
    """

    words: Matrix
    embeddings: Floats
    alpha: Floats

    @property
    def is_blend(self) -> bool:
        return self.words.shape[1] > 0 and self.embeddings.shape[1] > 0


def embedding_columns(X: Matrix) -> slice:
    """The columns of X that hold an embedding: none for tf-idf, and all for an embedding alone.

    An embedding is dense, and has negative entries. So take the span from the first to the last
    column that has one, if it is at least half filled, and any well-filled columns next to it.
    """
    if sparse.issparse(X):
        signed = X.indices[X.data < 0]
        uses = np.bincount(X.indices, minlength=X.shape[1])
    else:
        signed = np.flatnonzero((X < 0).any(axis=0))
        uses = np.count_nonzero(X, axis=0)
    if len(signed) == 0:
        return slice(0, 0)
    start, stop, half = int(signed.min()), int(signed.max()) + 1, X.shape[0] / 2
    if uses[start:stop].mean() < half:
        return slice(0, 0)
    while start > 0 and uses[start - 1] >= half:
        start -= 1
    while stop < len(uses) and uses[stop] >= half:
        stop += 1
    has_words = uses[:start].any() or uses[stop:].any()
    return slice(start, stop) if has_words else slice(0, len(uses))


def split(X: Matrix, columns: slice) -> Halves:
    """The unit rows X, whose embeddings are in these columns."""
    n, width = X.shape
    nothing = np.zeros((n, 0), X.dtype)
    if columns.start == columns.stop:
        return Halves(X, nothing, np.zeros(n, X.dtype))
    embeddings = dense(X[:, columns])
    if embeddings.shape[1] == width:
        return Halves(nothing, embeddings, np.ones(n, X.dtype))
    words = X[:, np.delete(np.arange(width), columns)]
    return Halves(unit_length(words), unit_length(embeddings), squares(embeddings).clip(max=1))


@dataclass(frozen=True, eq=False)
class Centring:
    """Embeddings less their mean, all scaled by one factor to a mean squared length of 1.

    Where one class dominates, its documents lie near the mean. Scaling each row by itself would
    blow up what is left of them, which is noise.
    """

    mean: Floats
    spread: float

    @classmethod
    def of(cls, embeddings: Floats) -> Self:
        mean = embeddings.mean(axis=0)
        spread = float(np.sqrt(squares(embeddings - mean).mean()))
        return cls(mean, max(spread, 0.5))  # or an outlier among near copies would be huge

    def apply(self, embeddings: Floats) -> Floats:
        return (embeddings - self.mean) / self.spread


@dataclass(frozen=True, eq=False)
class BlendLSA:
    """An LSA of each half. One LSA of both would spend most of its dimensions on the embedding."""

    of_words: LSA
    of_embeddings: LSA

    def transform(self, halves: Halves) -> tuple[Floats, Floats]:
        """`Z` and `familiar`, as `Points` describes them."""
        words = self.of_words.transform(halves.words)
        return _joined(words, self.of_embeddings.transform(halves.embeddings), halves.alpha)


def fit_blend_lsa(halves: Halves) -> tuple[BlendLSA, Floats, Floats]:
    """The two LSAs, and what their `transform` gives for these rows."""
    of_words, Z_words, familiar_words = fit_lsa(halves.words)
    of_embeddings, Z, familiar = fit_lsa(halves.embeddings)
    joined = _joined((Z_words, familiar_words), (Z, familiar), halves.alpha)
    return BlendLSA(of_words, of_embeddings), *joined


def _joined(
    words: tuple[Floats, Floats], embeddings: tuple[Floats, Floats], alpha: Floats
) -> tuple[Floats, Floats]:
    """Each half's `Z` and `familiar`, weighted as the halves were."""
    (Z_words, familiar_words), (Z, familiar) = words, embeddings
    Z = np.hstack([np.sqrt(1 - alpha)[:, None] * Z_words, np.sqrt(alpha)[:, None] * Z])
    return unit_length(Z), (1 - alpha) * familiar_words + alpha * familiar
