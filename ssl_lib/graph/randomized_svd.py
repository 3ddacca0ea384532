"""The randomised SVD of Halko, Martinsson and Tropp, Finding Structure with Randomness (2011).

Random vectors, multiplied a few times by X and by its transpose, come to span X's leading singular
vectors. The SVD within that span is then a small problem.

scikit-learn's `randomized_svd` factorises a tall matrix after every product, which on a corpus
takes most of its time. Here the vectors are made orthonormal only on X's shorter side, and from
their small Gram matrix.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import blocks, product
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats, Matrix

_OVERSAMPLES = 10  # further random vectors, which make the last of the wanted ones more accurate
_PASSES = 3


@dataclass(frozen=True, eq=False)
class SingularVectors:
    """Right singular vectors, as the columns of `span @ mix`.

    That product has a row for each term. It is costly, and so is never formed.
    """

    span: Floats
    mix: Floats

    def project(self, X: Matrix) -> Floats:
        return product(X, self.span) @ self.mix


def randomized_svd(X: Matrix, rank: int) -> tuple[SingularVectors, Floats]:
    """Up to `rank` leading right singular vectors V of X, and X V."""
    transposed = X.T.tocsr() if sparse.issparse(X) else X.T
    is_wide = X.shape[0] < X.shape[1]
    # A is whichever of X and its transpose is tall.
    A, A_transposed = (transposed, X) if is_wide else (X, transposed)

    Q = _gaussian(A.shape[1], min(rank, *X.shape) + _OVERSAMPLES, X.dtype)
    for number in progress(range(_PASSES), "SVD"):
        AQ = product(A, Q)
        AtAQ = product(A_transposed, AQ)
        if number < _PASSES - 1:
            Q = _orthonormal(AtAQ)

    # The columns of AQ @ T are orthonormal, and in their basis A is the small matrix Bᵀ.
    T = _whitening(Q.T @ AtAQ, cutoff=_rounding(X.dtype))
    B = AtAQ @ T
    squared_values, rotation = np.linalg.eigh(B.T @ B)
    squared_values, rotation = squared_values[::-1][:rank], rotation[:, ::-1][:, :rank]
    if is_wide:  # X's right singular vectors are A's left ones
        return SingularVectors(AQ, T @ rotation), B @ rotation
    V = B @ (rotation / np.sqrt(squared_values))
    return SingularVectors(V, np.eye(V.shape[1], dtype=V.dtype)), product(X, V)


def _gaussian(n_rows: int, n_columns: int, dtype: np.dtype) -> Floats:
    """Drawn in blocks, so that a large matrix is never held in double precision."""
    random = np.random.RandomState(0)
    result = np.empty((n_rows, n_columns), dtype)
    for some in blocks(n_rows, n_columns, 250_000):
        result[some] = random.normal(size=result[some].shape)
    return result


def _orthonormal(Y: Floats) -> Floats:
    """An orthonormal basis of Y's columns.

    Y's Gram matrix holds X's singular values to the fourth power, so it needs double precision.
    """
    gram = np.zeros((Y.shape[1], Y.shape[1]))
    for some in blocks(len(Y), Y.shape[1], 500_000):
        block = Y[some].astype(np.float64)
        gram += block.T @ block
    cutoff = max(_rounding(Y.dtype) ** 2, 1e-14)
    return Y @ _whitening(gram, cutoff).astype(Y.dtype)


def _whitening(gram: Floats, cutoff: float) -> Floats:
    """T such that Tᵀ gram T = I. Eigenvalues below `cutoff` times the largest get no column."""
    values, vectors = np.linalg.eigh(gram)
    kept = values > cutoff * values[-1]
    return vectors[:, kept] / np.sqrt(values[kept])


def _rounding(dtype: np.dtype) -> float:
    return 10 * float(np.finfo(dtype).eps)
