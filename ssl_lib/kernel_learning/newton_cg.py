"""Newton's step for the augmented Lagrangian.

A solve takes dozens of steps, on matrices whose values change and whose patterns do not. Building
a sparse matrix costs more than using it, so each is built once and its values are overwritten.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import unit_length
from ssl_lib._utils.validation import Floats, Matrix
from ssl_lib.kernel_learning.presolve import MergedProblem
from ssl_lib.kernel_learning.sdp import entries

_MAX_CONJUGATE_GRADIENTS = 300
_REACH = 0.25  # of a step's entries; farther out, the quadratic model is not worth solving well


class DualMatrix:
    """Z = cost + sum(force * E_ab) - diag(y), for any forces and y."""

    def __init__(self, merged: MergedProblem, dtype: type = np.float64) -> None:
        n, (a, b) = merged.cost.shape[0], merged.pairs.T
        rows, columns = np.hstack([[a, b], [b, a], [np.arange(n)] * 2])
        self.places = rows * n + columns
        if sparse.issparse(merged.cost):
            cost = merged.cost.tocoo()
            where = np.r_[cost.row, rows], np.r_[cost.col, columns]
            self.Z = sparse.csr_array((np.r_[cost.data, 0 * rows].astype(dtype), where), (n, n))
            stored = np.arange(n).repeat(np.diff(self.Z.indptr)) * n + self.Z.indices
            self.places = np.searchsorted(stored, self.places)
        else:
            self.Z = merged.cost.astype(dtype, order="C")
        self.costs = self._values()[self.places]

    def __call__(self, forces: Floats, y: Floats) -> Matrix:
        self._values()[self.places] = self.costs + np.concatenate([forces / 2, forces / 2, -y])
        return self.Z

    def _values(self) -> Floats:
        return self.Z.data if sparse.issparse(self.Z) else self.Z.reshape(-1)


class Newton:
    """For a factor V of one shape. The Hessian is 2 Z + penalty * JᵀJ.

    J has a row for each pair: the gradient of k_ab with respect to V, or zeros while the pair's
    constraint is slack. An *end* is one of a pair's two rows of V.
    """

    def __init__(self, merged: MergedProblem, rank: int) -> None:
        self.merged, (n, m) = merged, (merged.cost.shape[0], len(merged.pairs))
        # A step need not be exact, and in a large problem the products with Z take most time.
        dtype = np.float32 if n > 150 else np.float64
        self.dual, self.rough_cost = DualMatrix(merged, dtype), merged.cost.astype(dtype)
        self.fixed = merged.lower == merged.upper
        self.row, self.other = merged.pairs.ravel(), merged.pairs[:, ::-1].ravel()
        self.ends = sparse.csc_array((np.ones(2 * m), self.row, np.arange(2 * m + 1)), (n, 2 * m))
        columns = (rank * self.row[:, None] + np.arange(rank)).ravel()
        arrays = np.zeros(len(columns)), columns, 2 * rank * np.arange(m + 1)
        self.J = sparse.csr_array(arrays, (m, n * rank))
        self.Jt = self.J.T
        # J D Jᵀ has a term for every two ends that meet at a row of V.
        self.first, self.second = (self.ends.T @ self.ends).nonzero()
        self.meeting = self.row[self.first]
        cells = (self.first // 2).astype(np.int64) * m + self.second // 2
        cells, self.cell = np.unique(cells, return_inverse=True)
        self.schur = sparse.csc_array((np.ones(len(cells)), np.divmod(cells, max(m, 1))), (m, m))
        self.diagonal = np.searchsorted(cells, np.arange(m) * (m + 1))
        self.own = merged.cost.diagonal()
        self.reach = abs(merged.cost) @ np.ones(n) - abs(self.own)

    def gradient(self, V: Floats, pull: Floats, forces: Floats) -> tuple[Floats, Floats]:
        """2 Z V, and the y that makes each of its rows normal to V's. `pull` is cost @ V."""
        pull = pull + self.ends @ (V.take(self.other, 0) * (forces / 2).repeat(2)[:, None])
        y = np.vecdot(V, pull)
        return 2 * (pull - y[:, None] * V), y

    def step(
        self, V: Floats, forces: Floats, y: Floats, gradient: Floats, penalty: float, damping: float
    ) -> tuple[Floats, Callable[[float], Floats]]:
        """The step, and a function that moves V so far along it.

        The preconditioner takes Z as diagonal, but inverts the penalty's term exactly, by the
        Woodbury identity, so that a stiff penalty does not slow the iteration.
        """
        from scipy.sparse.linalg import splu

        Z, J, Jt = self.dual(forces, y), self.J, self.Jt
        mine, theirs = V.take(self.row, 0), V.take(self.other, 0)
        G = theirs - np.vecdot(mine, theirs)[:, None] * mine
        G *= ((forces != 0) | self.fixed).repeat(2)[:, None]
        J.data = Jt.data = G.ravel()
        sizes = self.reach + abs(self.own - y) + self.ends @ abs(forces / 2).repeat(2)
        sizes += damping + 1e-3
        terms = np.vecdot(G.take(self.first, 0), G.take(self.second, 0)) / sizes[self.meeting]
        self.schur.data[:] = np.bincount(self.cell, terms)
        self.schur.data[self.diagonal] += 1 / penalty
        schur, inverse = splu(self.schur).solve, (1 / sizes).repeat(V.shape[1])
        twice, excess = np.full((V.shape[1],) * 2, 2.0), 1 / inverse - damping

        def remainder(u: Floats) -> Floats:
            bent = Z @ u.reshape(V.shape).astype(Z.dtype, copy=False)
            return (2 * bent - (bent * V) @ twice * V).ravel() - excess * u

        def precondition(r: Floats) -> Floats:
            return inverse * (r - Jt @ schur(J @ (inverse * r)))

        step = _truncated_solve(remainder, precondition, -gradient.ravel())
        k, change = entries(V, self.merged.pairs), J @ step

        def move(length: float) -> Floats:
            # The constraints curve away from a straight step, and the penalty would punish that.
            moved = unit_length(V + length * step.reshape(V.shape))
            astray = entries(moved, self.merged.pairs) - k - length * change
            return unit_length(moved - (inverse * (Jt @ schur(astray))).reshape(V.shape))

        return step, move


def _truncated_solve(
    remainder: Callable[[Floats], Floats], precondition: Callable[[Floats], Floats], b: Floats
) -> Floats:
    """Conjugate gradients that stop at negative curvature, so the result always leads downhill.

    The Hessian is M + `remainder`, where `precondition` inverts M. Each direction is a sum of
    preconditioned residuals, so M times it is the same sum of residuals, and needs no product.
    """
    x, residual, direction, plain = np.zeros_like(b), b, precondition(b), b
    energy = float(residual @ direction)
    enough = 0.03 * energy
    for _ in range(_MAX_CONJUGATE_GRADIENTS):
        image = plain + remainder(direction)
        curvature = float(direction @ image)
        if curvature <= 0:
            return x if x.any() else direction
        x, residual = x + energy / curvature * direction, residual - energy / curvature * image
        correction = precondition(residual)
        previous, energy = energy, float(residual @ correction)
        if energy <= enough or abs(x).max() > _REACH:
            break
        direction = correction + energy / previous * direction
        plain = residual + energy / previous * plain
    return x
