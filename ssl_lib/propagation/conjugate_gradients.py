"""Solving (diag(fit) + lam * L) F = Y so that even the smallest entries of F are right.

Scores shrink by about lam with every edge, and yet a ranking reads them all. So a small
residual is not enough: each equation must hold relative to the size of its own terms. SciPy's
`cg` stops on the residual's norm, and takes one right-hand side at a time. So:

1. Conjugate gradients, preconditioned by the diagonal, get the large scores.
2. Jacobi sweeps get the small ones: each recomputes every score from its neighbours'.
3. If those are slow to settle, as on a long, thin graph, a sparse factorisation takes over.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_lib._utils.linalg import product, ratio
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats, Ints, Matrix

_TOLERANCE = 1e-9  # of a score, for each equation's residual
_ROUNDING = 1e-12  # of an equation's terms
_USUAL_STEPS, _MAX_STEPS = 25, 1000


@dataclass(frozen=True, eq=False)
class _Systems:
    """The equations diagonal * f - lam * W f = y. A row for each system, and all share W."""

    W: Matrix
    diagonal: Floats
    lam: Floats
    y: Floats

    def only(self, rows: Ints | NDArray[np.bool_]) -> Self:
        return type(self)(self.W, self.diagonal[rows], self.lam[rows], self.y[rows])


def solve(W: Matrix, degree: Floats, fit: Floats, Y: Floats, lams: Floats) -> Floats:
    """F, where each column of Y has its own lam."""
    diagonal = fit + lams[:, None] * degree
    diagonal[diagonal == 0] = 1  # unlabelled and without edges: the equation becomes f = 0
    if not sparse.issparse(W):
        W = np.ascontiguousarray(W)
    elif W.nnz > W.shape[0] ** 2 / 5:
        W = np.ascontiguousarray(W.toarray())  # at this density, dense products are the faster
    systems = _Systems(W, diagonal, lams[:, None], np.ascontiguousarray(Y.T))
    # Where every document is fitted, the errors are a weighted mean of the residuals. Otherwise
    # they can be far larger, and the solve goes on until only rounding is left.
    tolerance = _TOLERANCE * fit.min()

    F, unsettled = _conjugate_gradients(systems, tolerance)
    unsettled = _jacobi_sweeps(systems, F, unsettled, tolerance)
    for lam in np.unique(lams[unsettled]):
        rows = unsettled[lams[unsettled] == lam]
        F[rows] = _factorize(sparse.csr_array(W), diagonal[rows[0]], Y[:, rows], lam).T
    return F.T


def _times(W: Matrix, rows: Floats) -> Floats:
    """rows @ W, by the quickest product for their form."""
    from scipy.linalg.blas import dsymv

    used = np.flatnonzero(rows.any(axis=0))
    if len(used) < rows.shape[1] / 10:
        return rows[:, used] @ W[used]
    if len(rows) > 4:
        return np.ascontiguousarray(product(W, rows.T, _USUAL_STEPS).T)
    if sparse.issparse(W):
        return np.array([W @ row for row in rows])
    return np.array([dsymv(1, W.T, row) for row in rows])  # which reads only half of W


def _dots(A: Floats, B: Floats) -> Floats:
    """Row by row, and without BLAS, whose threads would then get in the way of the product's."""
    return np.einsum("ij,ij->i", A, B)


@dataclass(eq=False)
class _Iteration:
    """The state of conjugate gradients, with a row for each system that is still running."""

    systems: _Systems
    F: Floats
    residual: Floats
    direction: Floats
    squared_norm: Floats  # of the residual, weighted by 1 / diagonal
    largest: Floats  # the most that each |score| has been

    @classmethod
    def start(cls, systems: _Systems) -> Self:
        y = systems.y
        direction = y / systems.diagonal
        return cls(
            systems, np.zeros_like(y), y.copy(), direction, _dots(y, direction), np.zeros_like(y)
        )

    def step(self) -> None:
        systems = self.systems
        A_direction = systems.diagonal * self.direction
        A_direction -= systems.lam * _times(systems.W, self.direction)
        alpha = ratio(self.squared_norm, _dots(self.direction, A_direction))[:, None]
        self.F += alpha * self.direction
        self.residual -= alpha * A_direction
        np.maximum(self.largest, abs(self.F), out=self.largest)

        preconditioned = self.residual / systems.diagonal
        previous, self.squared_norm = self.squared_norm, _dots(self.residual, preconditioned)
        self.direction *= ratio(self.squared_norm, previous)[:, None]
        self.direction += preconditioned

    def is_accurate(self, row: int, tolerance: float) -> bool:
        """Whether each equation holds relative to its own score."""
        # The running residual drifts from the true one by the rounding of the largest score yet.
        drift = 1e-15 * self.systems.diagonal[row] * self.largest[row]
        return bool((abs(self.residual[row]) + drift <= tolerance * abs(self.F[row])).all())

    def has_stalled(self, row: int) -> bool:
        """Whether a further step would be lost in the rounding of the largest score."""
        correction = self.residual[row] / self.systems.diagonal[row]
        return bool(abs(correction).max() <= 1e-17 * abs(self.F[row]).max())

    def only(self, rows: NDArray[np.bool_]) -> Self:
        arrays = self.F, self.residual, self.direction, self.squared_norm, self.largest
        return type(self)(self.systems.only(rows), *(array[rows] for array in arrays))


def _conjugate_gradients(systems: _Systems, tolerance: float) -> tuple[Floats, Ints]:
    """The solutions, and the rows whose smallest scores are not yet known to be accurate."""
    scale = abs(systems.y).max(axis=1, keepdims=True)  # so that no square underflows
    scale[scale == 0] = 1
    iteration = _Iteration.start(replace(systems, y=systems.y / scale))
    F = np.zeros_like(systems.y)
    accurate = np.zeros(len(F), bool)
    running = np.arange(len(F))
    # A row can neither be accurate nor have stalled until its squared norm is this times |f|².
    diagonal = systems.diagonal
    near = max(tolerance**2 / diagonal.min(), 1e-34 * diagonal.sum(axis=1).max())
    for _ in progress(iter(range(_MAX_STEPS)), "Scores"):
        iteration.step()
        done = np.zeros(len(running), bool)
        is_near = iteration.squared_norm <= near * _dots(iteration.F, iteration.F)
        for row in np.flatnonzero(is_near).tolist():
            accurate[running[row]] = iteration.is_accurate(row, tolerance)
            done[row] = accurate[running[row]] or iteration.has_stalled(row)
        if done.any():
            F[running[done]] = iteration.F[done]
            running, iteration = running[~done], iteration.only(~done)
        if not len(running):
            break
    F[running] = iteration.F
    return F * scale, np.flatnonzero(~accurate)


def _jacobi_sweeps(systems: _Systems, F: Floats, rows: Ints, tolerance: float) -> Ints:
    """Improve these rows of F in place, and return those that have still not settled."""
    for sweep in progress(iter(range(_MAX_STEPS)), "Small scores"):
        if not len(rows):
            break
        some, f = systems.only(rows), F[rows]
        F[rows] = (some.y + some.lam * _times(some.W, f)) / some.diagonal
        residual = some.diagonal * abs(F[rows] - f)
        allowed = tolerance * abs(f) + 1e-300
        # Where terms cancel, rounding may leave more. That takes a product, so it is seldom asked.
        if sweep % 4 == 3:
            allowed += _ROUNDING * (abs(some.y) + some.lam * _times(some.W, abs(f)))
        rows = rows[(residual > allowed).any(axis=1)]
    return rows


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
