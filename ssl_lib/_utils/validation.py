"""Input checks shared by every method. Each raises a ValueError that names the cause."""

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.intp]
Matrix: TypeAlias = Any  # a NumPy array or a SciPy sparse matrix

MAX_DENSE = 15_000  # documents; one float64 matrix of this order takes 1.8 GB


def check_not_texts(X: Matrix) -> None:
    """Refuse texts where their vectors are wanted."""
    flat = isinstance(X, list | tuple) or getattr(X, "ndim", 0) == 1
    if flat and isinstance(next(iter(X), None), str):
        raise ValueError("These are texts. Turn them into vectors with TextEncoder first")


def check_matrix(
    X: Matrix, name: str, *, nonnegative: bool = False, single: bool = False
) -> Matrix:
    """Return X as a finite, two-dimensional array or CSR array, of float64.

    With `single`, an X of float32 stays so.
    """
    check_not_texts(X)
    dtype = np.float32 if single and getattr(X, "dtype", None) == np.float32 else np.float64
    X = X if sparse.issparse(X) else np.asarray(X, dtype=dtype)
    if X.ndim != 2 or 0 in X.shape:
        raise ValueError(f"{name} must be a matrix with a row for each document, not {X.shape}")
    if sparse.issparse(X):
        X = sparse.csr_array(X, dtype=dtype)
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
    values = X.data if sparse.issparse(X) else X
    lowest, highest = values.min(initial=0), values.max(initial=0)
    if not np.isfinite([lowest, highest]).all():
        entries = sparse.coo_array(X)
        row = entries.row[~np.isfinite(entries.data)][0]
        raise ValueError(f"{name} has NaN or infinity in row {row}")
    if nonnegative and lowest < 0:
        row, column = (axis[0] for axis in (X < 0).nonzero())
        raise ValueError(f"{name} has a negative entry at ({row}, {column})")
    return X


def checked_vectors(estimator: Any, X: Matrix, *, reset: bool) -> Matrix:
    """X as a matrix, of the width that the estimator saw in `fit` unless this is to `reset` it."""
    from sklearn.utils.validation import validate_data

    check_not_texts(X)
    X = validate_data(estimator, X, accept_sparse="csr", ensure_all_finite=False, reset=reset)
    return check_matrix(X, "X", single=True)


def check_graph(W: Matrix, name: str) -> Matrix:
    """Return W as the weights of an undirected graph: square, symmetric and not negative."""
    W = check_matrix(W, name, nonnegative=True)
    if W.shape[0] != W.shape[1]:
        raise ValueError(f"{name} must be square, not {W.shape}")
    # Two products with an irregular vector cost far less than a transposed copy.
    probe = np.random.default_rng(0).uniform(1, 2, W.shape[0])
    right, left = W @ probe, probe @ W
    if not np.allclose(right, left, rtol=1e-6, atol=0):
        i, j = np.unravel_index(abs(W - W.T).argmax(), W.shape)
        raise ValueError(
            f"{name} is directed: entry ({i}, {j}) is {W[i, j]:g} but ({j}, {i}) is {W[j, i]:g}. "
            "It must be symmetric"
        )
    # Single precision leaves a trace of direction, which solvers that read half of W magnify.
    return W if np.allclose(right, left, rtol=5e-14, atol=0) else (W + W.T) / 2


def check_count(value: int, name: str, *, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_dense_size(n: int, instead: str) -> None:
    """Refuse an n by n dense matrix that is past the limit, before it is allocated."""
    if n > MAX_DENSE:
        raise ValueError(
            f"A dense matrix for {n:,} documents would take {8 * n * n / 1e9:.1f} GB; "
            f"the limit is {MAX_DENSE:,} documents. {instead}"
        )


def dense(X: Matrix) -> Floats:
    """Return X as a NumPy array."""
    return X.toarray() if sparse.issparse(X) else X
