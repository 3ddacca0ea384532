"""The augmented Lagrangian of a merged problem, minimised over unit rows by Newton's method."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ssl_lib.basics.checks import Floats, Matrix
from ssl_lib.clustering.merge import MergedProblem
from ssl_lib.clustering.problem import entries
from ssl_lib.graph.laplacian import degrees

_MAX_STEPS = 100
_MAX_CONJUGATE_GRADIENTS = 300


def unit(V: Floats) -> Floats:
    return V / np.sqrt(np.vecdot(V, V))[:, None]


def dual_matrix(merged: MergedProblem, V: Floats, forces: Floats) -> tuple[Matrix, Floats]:
    """Z = cost + sum(force * E_ab) - diag(y), and the y that makes each row of ZV normal to V's."""
    a, b = merged.pairs.T
    springs = sparse.coo_array(
        (np.tile(forces / 2, 2), (np.r_[a, b], np.r_[b, a])), merged.cost.shape
    )
    A = merged.cost + springs
    y = np.vecdot(V, A @ V)
    if sparse.issparse(A):
        return A - sparse.diags_array(y), y
    A[np.diag_indices_from(A)] -= y
    return A, y


@dataclass(frozen=True, eq=False)
class Lagrangian:
    """cost • V Vᵀ + |forces(V)|² / (2 * penalty), whose gradient on unit rows is 2 Z V."""

    merged: MergedProblem
    multipliers: Floats
    penalty: float

    def forces(self, V: Floats) -> Floats:
        """The next multipliers: positive against an upper limit, negative against a lower one."""
        shifted = entries(V, self.merged.pairs) + self.multipliers / self.penalty
        return self.penalty * (shifted - shifted.clip(self.merged.lower, self.merged.upper))

    def minimize(self, V: Floats, accuracy: float) -> tuple[Floats, float]:
        """V moved until the gradient is below `accuracy`, if it can be, and that gradient."""
        damping = 1.0
        for _ in range(_MAX_STEPS):
            forces = self.forces(V)
            Z = dual_matrix(self.merged, V, forces)[0]
            gradient = 2 * (Z @ V)
            slope = float(abs(gradient).max())
            if slope <= accuracy:
                break
            step = self._newton_step(V, Z, forces, gradient, damping * min(slope, 1))
            for length in 0.5 ** np.arange(30):
                moved = unit(V + length * step)
                if self._rise(V, moved, forces) <= 1e-4 * length * np.vdot(gradient, step) + 1e-13:
                    break
            else:
                break
            V, damping = moved, damping / 3 if length == 1 else damping * 2
        return V, slope

    def _rise(self, V: Floats, moved: Floats, forces: Floats) -> float:
        """Written as products of differences, so that a small change is not lost in rounding."""
        after = self.forces(moved)
        rise = np.vdot(moved - V, self.merged.cost @ (moved + V))
        return float(rise + (after - forces) @ (after + forces) / (2 * self.penalty))

    def _newton_step(
        self, V: Floats, Z: Matrix, forces: Floats, gradient: Floats, damping: float
    ) -> Floats:
        """The Hessian is 2 Z + penalty * JᵀJ, where J differentiates the active constraints."""
        from scipy.sparse.linalg import splu

        J = _jacobian(
            V, self.merged.pairs[(forces != 0) | (self.merged.lower == self.merged.upper)]
        )
        Jt = J.T

        def hessian(u: Floats) -> Floats:
            bent = 2 * (Z @ u.reshape(V.shape))
            bent -= np.vecdot(bent, V)[:, None] * V
            return bent.ravel() + damping * u + self.penalty * (Jt @ (J @ u))

        # The preconditioner takes Z as diagonal but inverts the penalty's term exactly, by the
        # Woodbury identity, so that a stiff penalty does not slow the iteration.
        inverse = (1 / (degrees(abs(Z)) + damping + 1e-3)).repeat(V.shape[1])
        scaled = sparse.csr_array((J.data * inverse[J.indices], J.indices, J.indptr), J.shape)
        schur = splu((scaled @ Jt + sparse.eye_array(J.shape[0]) / self.penalty).T)

        def precondition(r: Floats) -> Floats:
            return inverse * (r - Jt @ schur.solve(scaled @ r))

        return _truncated_solve(hessian, precondition, -gradient.ravel()).reshape(V.shape)


def _jacobian(V: Floats, pairs: Matrix) -> sparse.csr_array:
    """A row for each pair: the gradient of k_ab with respect to V, flattened."""
    rank = V.shape[1]
    values = V[pairs[:, ::-1]] - entries(V, pairs)[:, None, None] * V[pairs]
    columns = rank * pairs[:, :, None] + np.arange(rank)
    starts = 2 * rank * np.arange(len(pairs) + 1)
    return sparse.csr_array((values.ravel(), columns.ravel(), starts), (len(pairs), V.size))


def _truncated_solve(
    hessian: Callable[[Floats], Floats], precondition: Callable[[Floats], Floats], b: Floats
) -> Floats:
    """Conjugate gradients that stop at negative curvature, so the result always leads downhill."""
    x, residual, direction = np.zeros_like(b), b, precondition(b)
    energy = residual @ direction
    enough = energy * np.minimum(0.01, np.sqrt(abs(energy)))
    for _ in range(_MAX_CONJUGATE_GRADIENTS):
        image = hessian(direction)
        curvature = direction @ image
        if curvature <= 0:
            return x if x.any() else direction
        x, residual = x + energy / curvature * direction, residual - energy / curvature * image
        correction = precondition(residual)
        previous, energy = energy, residual @ correction
        if energy <= enough:
            break
        direction = correction + energy / previous * direction
    return x
