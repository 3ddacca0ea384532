"""Latent semantic analysis: the main directions of a corpus."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_lib._utils.linalg import blocks, product, squares, unit_length
from ssl_lib._utils.progress import progress
from ssl_lib._utils.threads import in_threads, own_threads
from ssl_lib._utils.validation import Floats, Matrix

DIMENSIONS = 200
_SPARE = 10  # further random directions, which make the last of the wanted ones more accurate


@dataclass(frozen=True, eq=False)
class Projection:
    """Onto the directions `span @ mix`, to length 1, less the corpus's mean, to length 1 again."""

    columns: NDArray[np.bool_]
    span: Floats
    mix: Floats
    mean: Floats
    typical: float

    def __call__(self, X: Matrix) -> tuple[Floats, Floats]:
        """The unit rows' projections, and each one's share in `columns`: 1 if typical or more."""
        X = X[:, self.columns]
        Z = (product(X, self.span) @ self.mix).astype(X.dtype, copy=False)
        return self.finish(unit_length(Z), squares(X))

    def finish(self, Z: Floats, shares: Floats) -> tuple[Floats, Floats]:
        centred = Z - self.mean * Z.any(axis=1, keepdims=True)
        # What is left of a document that *is* the mean is rounding error, and no direction.
        centred[squares(centred) <= 1e-8] = 0
        return unit_length(centred), np.minimum(shares / self.typical, 1)


def fit_projection(X: Matrix) -> tuple[Projection, Floats, Floats]:
    """The projection on the leading right singular vectors of X, and its result for X."""
    uses = np.bincount(X.indices, minlength=X.shape[1]) if sparse.issparse(X) else (X != 0).sum(0)
    columns = uses > 1  # a word seen once relates no two documents
    shared = X[:, columns]
    found: tuple[Floats, ...] = np.zeros((0, 1)), np.zeros((1, 1)), np.zeros((X.shape[0], 1))
    if columns.any():
        found = main_directions(shared if sparse.issparse(X) else shared.astype(np.float64))
    span, mix, Z = found
    Z, shares = unit_length(Z.astype(X.dtype, copy=False)), squares(shared)
    typical = max(float(np.median(shares)), 1e-9)
    projection = Projection(columns, span, mix, Z.mean(axis=0), typical)
    return projection, *projection.finish(Z, shares)


@own_threads()
def main_directions(X: Matrix) -> tuple[Floats, Floats, Floats]:
    """Up to DIMENSIONS right singular vectors V, as two factors, and X V: by power iteration.

    Random directions go three times through X and back. Each time they are made orthonormal on
    X's shorter side, which takes only products and the eigenvectors of a small matrix.
    """
    wide = X.shape[0] < X.shape[1]
    turned = X.T.tocsr() if sparse.issparse(X) else X.T
    there, again = (turned, X) if wide else (X, turned)
    width = min(DIMENSIONS, *X.shape) + _SPARE
    back, random = np.empty((min(X.shape), width), X.dtype), np.random.RandomState(0)
    for some in blocks(len(back), width, 250_000):
        back[some] = random.normal(size=back[some].shape)
    for turn in progress(range(3), "Directions"):
        short = product(back, _whitening(back, back)) if turn else back
        long = product(there, short)
        back = product(again, long)
    basis = _whitening(short, back)  # long @ basis is orthonormal
    back = product(back, basis)
    values, vectors = (
        found[..., ::-1][..., :DIMENSIONS] for found in np.linalg.eigh(product(back.T, back))
    )
    if wide:
        return long, basis @ vectors, product(back, vectors)
    V = product(back, vectors / np.sqrt(values))
    return V, np.eye(V.shape[1], dtype=V.dtype), product(X, V)


def _whitening(A: Floats, B: Floats) -> Floats:
    """T such that Tᵀ Aᵀ B T = I, with no column for a direction that is lost in rounding."""
    dtype, floor = A.dtype, 10 * float(np.finfo(A.dtype).eps)
    if A is B:  # here the singular values of X come to the fourth power
        parts = in_threads(_square, np.array_split(A, 1 + A.size // 500_000), "Directions")
        square, floor = np.sum(parts, axis=0), max(floor**2, 1e-14)
    else:
        square = product(A.T, B)
    values, vectors = np.linalg.eigh(square)
    kept = values > floor * values[-1]
    return (vectors[:, kept] / np.sqrt(values[kept])).astype(dtype)


def _square(A: Floats) -> Floats:
    A = A.astype(np.float64)
    return A.T @ A
