"""The dual bound: a number below which no feasible kernel's objective can lie.

Take any multiplier λ_ab for each constrained pair, any y_a for each row, and form the dual matrix

    Z = cost + Σ λ_ab E_ab - diag(y),    where E_ab has 1/2 at (a, b) and at (b, a).

A positive λ_ab stands for the upper limit on k_ab, and a negative one for the lower. By weak
duality, every feasible K, of any rank, has

    cost • K  >=  Σ y_a - Σ λ_ab limit_ab  +  trace(K) * (the least eigenvalue of Z).
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ssl_lib._utils.validation import Floats, Ints, Matrix, dense
from ssl_lib.kernel_learning.presolve import MergedProblem

_MAX_EIGH = 1000  # rows of Z, for a full decomposition
_MAX_CHOLESKY = 4000  # rows of a Z that is dense already


class DualMatrix:
    """Z for one problem. Building a matrix costs more than using it, so one is overwritten."""

    def __init__(self, merged: MergedProblem, dtype: type = np.float64) -> None:
        n = merged.n_groups
        a, b = merged.pairs.T
        # The entries that change: (a, b) and (b, a) for each pair, and the diagonal.
        rows = np.concatenate([a, b, np.arange(n)])
        columns = np.concatenate([b, a, np.arange(n)])
        if sparse.issparse(merged.cost):
            self._Z = _with_stored_zeros(merged.cost, rows, columns).astype(dtype)
            stored = self._Z.tocoo()
            self._values = self._Z.data
            cells = stored.row.astype(np.int64) * n + stored.col
            self._changing = np.searchsorted(cells, rows * n + columns)
        else:
            self._Z = merged.cost.astype(dtype, order="C")
            self._values = self._Z.reshape(-1)
            self._changing = rows * n + columns
        self._costs = self._values[self._changing]

    def at(self, multipliers: Floats, y: Floats) -> Matrix:
        """Z, which is valid until the next call."""
        added = np.concatenate([multipliers / 2, multipliers / 2, -y])
        self._values[self._changing] = self._costs + added
        return self._Z


def _with_stored_zeros(A: Matrix, rows: Ints, columns: Ints) -> sparse.csr_array:
    """A, with room for an entry at each of these places."""
    A = A.tocoo()
    values = np.concatenate([A.data, np.zeros(len(rows))])
    places = np.concatenate([A.row, rows]), np.concatenate([A.col, columns])
    return sparse.csr_array((values, places), A.shape)


def dual_value(merged: MergedProblem, multipliers: Floats, y: Floats) -> float:
    """The bound on the objective, n + cost • K, without the eigenvalue's term."""
    limits = np.where(multipliers > 0, merged.upper, merged.lower)
    limits[multipliers == 0] = 0  # which may have been infinite
    return float(merged.n_documents + y.sum() - multipliers @ limits)


@dataclass(frozen=True, eq=False)
class LeastEigenvalue:
    """A lower bound on a matrix's eigenvalues, and the least one's vector if that was computed."""

    bound: float
    vector: Floats | None


def least_eigenvalue(Z: Matrix, slack: float) -> LeastEigenvalue:
    """The bound may be as low as -slack when the eigenvalue is higher, which is quicker to show."""
    n = Z.shape[0]
    max_cholesky = _MAX_EIGH if sparse.issparse(Z) else _MAX_CHOLESKY
    if n <= max_cholesky:
        shifted = dense(Z).copy()
        shifted[np.diag_indices(n)] += slack
        with suppress(np.linalg.LinAlgError):
            np.linalg.cholesky(shifted.T)  # which succeeds only if no eigenvalue is below -slack
            return LeastEigenvalue(-slack, None)
    if n <= _MAX_EIGH:
        values, vectors = np.linalg.eigh(dense(Z))  # SciPy's would wake a second set of threads
        return LeastEigenvalue(float(values[0]), vectors[:, 0])
    return _lanczos(Z)


def _lanczos(Z: Matrix) -> LeastEigenvalue:
    """Lanczos iteration's estimate, less the residual that bounds its error."""
    from scipy.sparse.linalg import eigsh

    # Its tolerance is relative to the eigenvalue, which here is near 0. So shift that to 1.
    shifted = Z + sparse.eye_array(Z.shape[0])
    start = np.random.default_rng(0).normal(size=Z.shape[0])
    _, vectors = eigsh(shifted, 1, which="SA", v0=start, ncv=60, tol=1e-9)
    vector = vectors[:, 0]
    value = vector @ (Z @ vector)
    residual = np.linalg.norm(Z @ vector - value * vector)
    return LeastEigenvalue(float(value - residual), vector)
