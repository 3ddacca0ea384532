"""Solving (diag(fit) + lam * L) F = Y so that even the smallest entries of F are right.

Scores shrink by about lam with every edge, and yet a ranking reads them all. So a small
residual is not enough: each equation must hold relative to the size of its own terms.
"""

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import product, ratio
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats, Ints, Matrix

_TOLERANCE = 1e-9  # of a score, for each equation's residual
_ROUNDING = 1e-12  # of an equation's terms
_USUAL_STEPS, _MAX_STEPS = 25, 1000


def solve(W: Matrix, degree: Floats, fit: Floats, Y: Floats, lams: Floats) -> Floats:
    """Conjugate gradients get the large scores, and Jacobi sweeps the small ones.

    Each column has its own lam. Here it becomes a row, and the rows share each pass over W.
    """
    diagonal = fit + lams[:, None] * degree
    diagonal[diagonal == 0] = 1  # unlabelled and without edges: the equation becomes f = 0
    if sparse.issparse(W) and W.nnz > W.shape[0] ** 2 / 5:
        W = W.toarray()  # at this density, dense products are the faster
    W = W if sparse.issparse(W) else np.ascontiguousarray(W)
    Y, lams = np.ascontiguousarray(Y.T), lams[:, None]
    # Where every document is fitted, the errors are a weighted mean of the residuals. Otherwise
    # they can be far larger, and the solve goes on until only rounding is left.
    tolerance = _TOLERANCE * fit.min()
    F, left = _conjugate_gradients(W, diagonal, Y, lams, tolerance)
    for sweep in progress(iter(range(_MAX_STEPS)), "Small scores"):
        if not len(left):
            return F.T
        f, y, d, lam = F[left], Y[left], diagonal[left], lams[left]
        F[left] = (y + lam * _times(W, f)) / d
        allowed = tolerance * abs(f) + 1e-300
        if sweep % 4 == 3:  # where terms cancel, rounding may leave more than that
            allowed += _ROUNDING * (abs(y) + lam * _times(W, abs(f)))
        left = left[(d * abs(F[left] - f) > allowed).any(axis=1)]
    for lam in np.unique(lams[left]):
        rows = left[lams[left, 0] == lam]
        F[rows] = _factorize(sparse.csr_array(W), diagonal[rows[0]], Y[rows].T, lam).T
    return F.T


def _times(W: Matrix, rows: Floats) -> Floats:
    """rows @ W, by the quickest product for their form."""
    from scipy.linalg.blas import dsymv

    if len(used := np.flatnonzero(rows.any(axis=0))) < rows.shape[1] / 10:
        return rows[:, used] @ W[used]
    if len(rows) > 4:
        return np.ascontiguousarray(product(W, rows.T, _USUAL_STEPS).T)
    return np.array([W @ row if sparse.issparse(W) else dsymv(1, W.T, row) for row in rows])


def _dots(A: Floats, B: Floats) -> Floats:
    """Row by row, and without BLAS, whose threads would then get in the way of the product's."""
    return np.einsum("ij,ij->i", A, B)


def _conjugate_gradients(
    W: Matrix, diagonal: Floats, Y: Floats, lams: Floats, tolerance: float
) -> tuple[Floats, Ints]:
    """Preconditioned by the diagonal. Also the rows whose smallest scores are not yet proved."""
    scale = abs(Y).max(axis=1, keepdims=True)
    scale[scale == 0] = 1
    result, proved, left = np.zeros_like(Y), np.zeros(len(Y), bool), np.arange(len(Y))
    F, residual, ever = np.zeros_like(Y), Y / scale, np.zeros_like(Y)
    direction = residual / diagonal
    energy = _dots(residual, direction)
    # A row can pass neither test below until its energy is at most this times |F|².
    near = max(tolerance**2 / diagonal.min(), 1e-34 * diagonal.sum(axis=1).max())
    for _ in progress(iter(range(_MAX_STEPS)), "Scores"):
        image = diagonal * direction
        image -= lams * _times(W, direction)
        step = ratio(energy, _dots(direction, image))[:, None]
        F += step * direction
        residual -= step * image
        correction = residual / diagonal
        previous, energy = energy, _dots(residual, correction)
        direction *= ratio(energy, previous)[:, None]
        direction += correction
        # The running residual drifts from the true one by the rounding of the largest score yet.
        np.maximum(ever, abs(F), out=ever)
        done = energy <= near * _dots(F, F)
        for row in np.flatnonzero(done):
            size, drift = abs(F[row]), 1e-15 * diagonal[row] * ever[row]
            proved[left[row]] = small = (abs(residual[row]) + drift <= tolerance * size).all()
            done[row] = small or abs(correction[row]).max() <= 1e-17 * size.max()
        if done.any():
            result[left[done]] = F[done]
            state = left, F, residual, direction, energy, ever, diagonal, lams
            left, F, residual, direction, energy, ever, diagonal, lams = (a[~done] for a in state)
            if not len(left):
                break
    result[left] = F
    return result * scale, np.flatnonzero(~proved)


def _factorize(W: sparse.csr_array, diagonal: Floats, Y: Floats, lam: float) -> Floats:
    """For long, thin graphs, on which sweeps are slow and a sparse factorisation is cheap."""
    from scipy.sparse.csgraph import connected_components
    from scipy.sparse.linalg import splu

    component = connected_components(W > 0, directed=False)[1]
    reached = np.isin(component, component[Y.any(axis=1)])  # eq. 4 is singular on the others
    system = sparse.diags_array(diagonal[reached]) - lam * W[reached][:, reached]
    F = np.zeros_like(Y)
    F[reached] = splu(system.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0).solve(Y[reached])
    return F
