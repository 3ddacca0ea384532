"""The default solver: K = V Vᵀ with unit rows and few columns, proved optimal by a dual bound.

An augmented Lagrangian handles the constraints off the diagonal, and is minimised over V. That
problem is not convex in V, so nothing is taken on trust: the multipliers give a lower bound on
the objective of every feasible K, and the solve ends when V reaches that bound.
"""

from contextlib import suppress

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import unit_length
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats, Matrix, dense
from ssl_lib.constraints import InfeasibleError
from ssl_lib.kernel_learning.augmented_lagrangian import Lagrangian
from ssl_lib.kernel_learning.newton_cg import DualMatrix, Newton
from ssl_lib.kernel_learning.presolve import MergedProblem, merge
from ssl_lib.kernel_learning.sdp import KernelProblem, entries

GAP = 1e-5  # relative to max(1, |objective|)
VIOLATION = 5e-7
_HASTY_ROUNDS = 12
_MAX_PENALTY = 1e11


def solve_low_rank(problem: KernelProblem, *, max_rounds: int = 80) -> tuple[Floats, float]:
    """A factor of the optimal K, and the most by which any feasible K could be better."""
    merged = merge(problem)
    n, groups = merged.expand.shape
    # A guess, which grows if it must. BLAS multiplies by four columns at a time.
    rank = 4 * max(1, round((len(merged.pairs) ** 0.3 + 1) / 4))
    V = unit_length(np.random.default_rng(0).normal(np.eye(1, rank), 0.3, (groups, rank)))
    multipliers: Floats = np.zeros(len(merged.pairs))
    newton, dual = Newton(merged, rank), DualMatrix(merged)
    penalty, violation, gap, hasty = 2.0, np.inf, np.inf, True
    for number in progress(iter(range(max_rounds)), "Kernel"):
        # Rough rounds are enough for most problems. After a proof has failed, they are careful.
        if hasty:
            accuracy = max(5e-6, min(0.3, 0.3 * violation, 30 * abs(gap) / groups))
        else:
            rounding = max(1e-9, 1e-15 * penalty)
            accuracy = max(rounding, min(0.003, 0.03 * violation, 0.1 * abs(gap) / groups))
        lagrangian = Lagrangian(newton, multipliers, penalty)
        V, slope = lagrangian.minimize(V, accuracy)
        k, multipliers = entries(V, merged.pairs), lagrangian.forces(V)
        previous, violation = violation, abs(k - k.clip(merged.lower, merged.upper)).max(initial=0)
        pull = merged.cost @ V
        y, objective = newton.gradient(V, pull, multipliers)[1], n + float(np.vdot(V, pull))
        allowed = GAP * max(1, abs(objective))
        # The eigenvalue is dear. It is wanted for a verdict, and when progress is slow.
        bound, curvature = _dual_value(merged, y, multipliers), 0.0
        hasty &= violation > VIOLATION and bound <= 2 * n + 1 and number < _HASTY_ROUNDS
        if not hasty:
            curvature, escape = _least_eigenpair(dual(multipliers, y), allowed / (2 * groups))
        bound += groups * curvature
        gap = objective - bound
        if violation <= VIOLATION and abs(gap) <= allowed:
            return merged.expand @ V, max(gap, 0.0)
        if bound > 2 * n + 1:  # the Laplacian's eigenvalues are at most 2, and K has trace n
            raise InfeasibleError(
                "The problem is infeasible: no positive semidefinite kernel meets every "
                "constraint. Try fewer link_neighbors, or a d_cannot nearer to 0"
            )
        if curvature < -max(10 * slope, 10 * accuracy, allowed / (2 * groups)):
            V = _widened(V, escape)
            newton = Newton(merged, V.shape[1])
        elif slope <= accuracy and violation > previous / 10 and (violation > VIOLATION or gap < 0):
            penalty = min(5 * penalty, _MAX_PENALTY)
    raise RuntimeError(
        f"The solver did not converge in {max_rounds} rounds: the gap is {gap:.1e} and the "
        f"violation {violation:.1e}. The constraints may leave no room at all, as three mutual "
        "cannot-links do at d_cannot = -0.5; then move d_cannot a little toward 0"
    )


def _widened(V: Floats, direction: Floats) -> Floats:
    """V with a new column that leads downhill, and without any column that it has no use for."""
    U, sizes, _ = np.linalg.svd(V, full_matrices=False)
    used = (U * sizes)[:, sizes > 1e-3]
    return unit_length(np.column_stack([used, 0.1 * direction / abs(direction).max()]))


def _dual_value(merged: MergedProblem, y: Floats, multipliers: Floats) -> float:
    """With trace(K) times the least eigenvalue of Z added, a lower bound on the objective.

    For any y and multipliers, Z = cost + sum(multiplier * E_ab) - diag(y) gives every feasible K
    cost • K >= Z • K + sum(y) - sum(multiplier * limit), and Z • K >= trace(K) * min eig(Z).
    """
    limits = np.where(multipliers > 0, merged.upper, np.where(multipliers < 0, merged.lower, 0))
    return float(merged.expand.shape[0] + y.sum() - multipliers @ limits)


def _least_eigenpair(Z: Matrix, slack: float) -> tuple[float, Floats]:
    """A floor under Z's eigenvalues, and the least one's vector unless the floor is -slack."""
    from scipy.sparse.linalg import eigsh

    if Z.shape[0] <= (1000 if sparse.issparse(Z) else 4000):
        shifted = dense(Z).copy()
        shifted[np.diag_indices_from(shifted)] += slack
        with suppress(np.linalg.LinAlgError):
            np.linalg.cholesky(shifted.T)  # which succeeds only if no eigenvalue is below -slack
            return -slack, np.empty(0)
    if Z.shape[0] <= 1000:
        values, vectors = np.linalg.eigh(dense(Z))  # SciPy's would wake a second set of threads
        return float(values[0]), vectors[:, 0]
    # Lanczos measures its error relative to the eigenvalue, which here is near 0: shift it to 1.
    start = np.random.default_rng(0).normal(size=Z.shape[0])
    shifted = Z + sparse.eye_array(Z.shape[0])
    vector = eigsh(shifted, 1, which="SA", v0=start, ncv=60, tol=1e-9)[1][:, 0]
    value = vector @ (Z @ vector)
    return float(value - np.linalg.norm(Z @ vector - value * vector)), vector
