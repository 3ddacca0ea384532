"""Latent semantic analysis (LSA): documents projected on a corpus's leading singular vectors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_lib._utils.linalg import squares, unit_length
from ssl_lib._utils.validation import Floats, Matrix
from ssl_lib.graph.randomized_svd import SingularVectors, randomized_svd

DIMENSIONS = 200


@dataclass(frozen=True, eq=False)
class LSA:
    """A document is projected, scaled to length 1, centred, and scaled to length 1 again."""

    shared: NDArray[np.bool_]  # the columns that two or more documents use
    vectors: SingularVectors
    mean: Floats
    median_share: float  # of a document's squared length that lies in the shared columns

    def transform(self, X: Matrix) -> tuple[Floats, Floats]:
        """For unit rows: `Z` and `familiar`, as `Points` describes them."""
        X = X[:, self.shared]
        Z = self.vectors.project(X).astype(X.dtype, copy=False)
        return centred(unit_length(Z), self.mean), self.familiar(squares(X))

    def familiar(self, shares: Floats) -> Floats:
        return np.minimum(shares / self.median_share, 1)


def centred(rows: Floats, mean: Floats) -> Floats:
    """The unit rows less the corpus's mean, at length 1. A row of zeros stays so."""
    offsets = rows - mean
    offsets[~rows.any(axis=1)] = 0
    # What is left of a document that *is* the mean is rounding error, and no direction.
    offsets[squares(offsets) <= 1e-8] = 0
    return unit_length(offsets)


def fit_lsa(X: Matrix) -> tuple[LSA, Floats, Floats]:
    """The LSA of the unit rows X, and what its `transform` gives for X."""
    if sparse.issparse(X):
        uses = np.bincount(X.indices, minlength=X.shape[1])
    else:
        uses = np.count_nonzero(X, axis=0)
    shared = uses > 1  # a word seen once relates no two documents
    X = X[:, shared]
    if not shared.any():
        vectors = SingularVectors(span=np.zeros((0, 1)), mix=np.zeros((1, 1)))
        Z = vectors.project(X)
    elif sparse.issparse(X):
        vectors, Z = randomized_svd(X, DIMENSIONS)
    else:
        vectors, Z = randomized_svd(X.astype(np.float64), DIMENSIONS)
    Z = unit_length(Z.astype(X.dtype, copy=False))
    shares = squares(X)
    lsa = LSA(shared, vectors, Z.mean(axis=0), max(float(np.median(shares)), 1e-9))
    return lsa, centred(Z, lsa.mean), lsa.familiar(shares)
