"""Small pieces of arithmetic that several methods share."""

import numpy as np
from scipy import sparse

from ssl_lib._utils.validation import Floats, Matrix

LARGE = 8000  # documents; below this, numba takes longer to load than it saves


def blocks(n_rows: int, row_size: int, entries: int = 4_000_000) -> list[slice]:
    """Runs of rows, each with at most so many entries in all."""
    step = max(1, entries // max(row_size, 1))
    return [slice(start, start + step) for start in range(0, max(n_rows, 1), step)]


def ratio(top: Floats | float, bottom: Floats) -> Floats:
    """top / bottom, and 0 where bottom is 0."""
    return np.divide(top, bottom, out=np.zeros_like(top * bottom), where=bottom > 0)


def squares(X: Matrix) -> Floats:
    """The squared length of each row."""
    if not sparse.issparse(X):
        return np.vecdot(X, X)
    return with_entries(X, np.square(X.data)) @ np.ones(X.shape[1], X.dtype)


def with_entries(X: sparse.csr_array, values: Floats) -> sparse.csr_array:
    """The matrix that has these values where X has its own."""
    return sparse.csr_array((values, X.indices.copy(), X.indptr.copy()), X.shape)


def unit_length(X: Matrix) -> Matrix:
    """X with each row scaled to length 1. A row of zeros stays so."""
    X = sparse.csr_array(X) if sparse.issparse(X) else X
    lengths = np.sqrt(squares(X))
    lengths[lengths == 0] = 1
    if sparse.issparse(X):
        return with_entries(X, X.data / lengths.repeat(np.diff(X.indptr)))
    return X / lengths[:, None]


def dense_product(A: Matrix, B: Matrix) -> Floats:
    """A @ B as a dense array, also if both are sparse: then it has B's precision."""
    if not sparse.issparse(A):
        return A @ B
    from sklearn.utils.extmath import safe_sparse_dot

    return safe_sparse_dot(A.astype(B.dtype, copy=False), B, dense_output=True)


def product(A: Matrix, B: Floats, repeats: int = 1) -> Floats:
    """A @ B for a dense B: in compiled code if A is sparse, and `repeats` products repay that."""
    if not sparse.issparse(A):
        return A @ B
    if min(A.shape) <= LARGE and repeats * A.nnz * B.shape[1] < 5e8:
        return A @ B
    from ssl_lib._utils.sparse_product import sparse_product

    return sparse_product(sparse.csr_array(A), B)
