"""The default solver: Burer and Monteiro's factorisation K = V Vᵀ, proved by a dual bound.

V has unit rows and few columns, so K is positive semidefinite and has a unit diagonal. Each round

1. minimises the augmented Lagrangian over V, and updates the multipliers;
2. compares the objective with the dual bound, and stops if V is feasible and the gap is closed;
3. otherwise adds a column to V if the rank is too low, or raises the penalty if that is.

The problem is not convex in V, so only the bound shows that a minimum is the global one. Wang and
Hu, Solving Low-Rank Semidefinite Programs via Manifold Optimization (2023), solve such programs
over unit rows too.
"""

from dataclasses import dataclass, replace

import numpy as np

from ssl_lib._utils.linalg import unit_length
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats
from ssl_lib.constraints import InfeasibleError
from ssl_lib.kernel_learning.augmented_lagrangian import AugmentedLagrangian, iterate_at
from ssl_lib.kernel_learning.dual_bound import DualMatrix, dual_value, least_eigenvalue
from ssl_lib.kernel_learning.newton_cg import NewtonCG
from ssl_lib.kernel_learning.presolve import MergedProblem, merge
from ssl_lib.kernel_learning.sdp import KernelProblem, entries

GAP = 1e-5  # relative to max(1, |objective|)
VIOLATION = 5e-7
_WARM_UP_ROUNDS = 12
_FIRST_PENALTY, _MAX_PENALTY = 2.0, 1e11


@dataclass(frozen=True, eq=False)
class _Evidence:
    """How far a round's V is from the optimum.

    The dual matrix's least eigenvalue is costly, so the warm-up rounds take it as 0. Until
    `proved`, the dual bound is therefore only an estimate.
    """

    objective: float
    violation: float
    dual_bound: float
    proved: bool = False
    eigenvalue: float = 0.0
    eigenvector: Floats | None = None

    @property
    def gap(self) -> float:
        return self.objective - self.dual_bound

    @property
    def allowed_gap(self) -> float:
        return GAP * max(1, abs(self.objective))


def solve_low_rank(problem: KernelProblem, *, max_rounds: int = 80) -> tuple[Floats, float]:
    """A factor of the optimal K, and the most by which any feasible K could be better."""
    merged = merge(problem)
    V = _first_factor(merged)
    newton, dual = NewtonCG(merged, V.shape[1]), DualMatrix(merged)
    multipliers: Floats = np.zeros(len(merged.pairs))
    penalty = _FIRST_PENALTY
    evidence = _Evidence(objective=np.inf, violation=np.inf, dual_bound=-np.inf)
    for number in progress(iter(range(max_rounds)), "Kernel"):
        previous = evidence
        tolerance = _gradient_tolerance(merged, previous, penalty)
        lagrangian = AugmentedLagrangian(newton, multipliers, penalty)
        V, gradient_norm = lagrangian.minimize(V, tolerance)
        multipliers = lagrangian.next_multipliers(V)

        warming_up = number < _WARM_UP_ROUNDS and not previous.proved
        evidence = _examine(merged, dual, V, multipliers, warming_up)
        if evidence.violation <= VIOLATION and abs(evidence.gap) <= evidence.allowed_gap:
            return merged.expand @ V, max(evidence.gap, 0.0)
        if _is_above_every_objective(merged, evidence.dual_bound):
            raise InfeasibleError(
                "The problem is infeasible: no positive semidefinite kernel meets every "
                "constraint. Try fewer link_neighbors, or a d_cannot nearer to 0"
            )

        # An unfinished minimisation alone can make the eigenvalue about as negative as this.
        noise = 10 * max(gradient_norm, tolerance)
        if evidence.eigenvector is not None and evidence.eigenvalue < -noise:
            V = _with_new_column(V, evidence.eigenvector)
            newton = NewtonCG(merged, V.shape[1])
        elif gradient_norm <= tolerance and _penalty_is_too_low(previous, evidence):
            penalty = min(5 * penalty, _MAX_PENALTY)
    raise RuntimeError(
        f"The solver did not converge in {max_rounds} rounds: the gap is {evidence.gap:.1e} and "
        f"the violation {evidence.violation:.1e}. The constraints may leave no room at all, as "
        "three mutual cannot-links do at d_cannot = -0.5; then move d_cannot a little toward 0"
    )


def _first_factor(merged: MergedProblem) -> Floats:
    """Rows scattered round one direction, since without links the optimum is all ones."""
    guess = len(merged.pairs) ** 0.3 + 1
    rank = 4 * max(1, round(guess / 4))  # BLAS multiplies by four columns at a time
    rows = np.random.default_rng(0).normal(np.eye(1, rank), 0.3, (merged.n_groups, rank))
    return unit_length(rows)


def _gradient_tolerance(merged: MergedProblem, last: _Evidence, penalty: float) -> float:
    """A round minimises only as exactly as the last one's errors warrant.

    Loose rounds are enough for most problems. Once a proof has failed, they are stricter.
    """
    gap_per_row = abs(last.gap) / merged.n_groups
    if not last.proved:
        return max(5e-6, min(0.3, 0.3 * last.violation, 30 * gap_per_row))
    rounding = max(1e-9, 1e-15 * penalty)
    return max(rounding, min(0.003, 0.03 * last.violation, 0.1 * gap_per_row))


def _examine(
    merged: MergedProblem, dual: DualMatrix, V: Floats, multipliers: Floats, warming_up: bool
) -> _Evidence:
    """The evidence for V. It is always proved if it could end the solve."""
    cost_V = merged.cost @ V
    y = iterate_at(merged, V, cost_V, multipliers).y
    k = entries(V, merged.pairs)
    estimate = _Evidence(
        objective=merged.n_documents + float(np.vdot(V, cost_V)),
        violation=abs(k - k.clip(merged.lower, merged.upper)).max(initial=0),
        dual_bound=dual_value(merged, multipliers, y),
    )
    seems_infeasible = _is_above_every_objective(merged, estimate.dual_bound)
    if warming_up and estimate.violation > VIOLATION and not seems_infeasible:
        return estimate

    trace = merged.n_groups
    slack = estimate.allowed_gap / (2 * trace)  # which uses up half of the gap
    least = least_eigenvalue(dual.at(multipliers, y), slack)
    return replace(
        estimate,
        dual_bound=estimate.dual_bound + trace * least.bound,
        proved=True,
        eigenvalue=least.bound,
        eigenvector=least.vector if least.bound < -slack else None,
    )


def _is_above_every_objective(merged: MergedProblem, value: float) -> bool:
    """The Laplacian's eigenvalues are at most 2 and K has trace n, so no objective is above 2n."""
    return value > 2 * merged.n_documents + 1


def _penalty_is_too_low(previous: _Evidence, evidence: _Evidence) -> bool:
    """Whether the violation shrinks slowly, and still matters.

    Even a small one matters if it lets the objective fall below the dual bound.
    """
    shrinks_slowly = evidence.violation > previous.violation / 10
    matters = evidence.violation > VIOLATION or evidence.gap < 0
    return shrinks_slowly and matters


def _with_new_column(V: Floats, eigenvector: Floats) -> Floats:
    """V without its unused columns, and with one along which the Lagrangian curves downward."""
    U, singular_values, _ = np.linalg.svd(V, full_matrices=False)
    used = (U * singular_values)[:, singular_values > 1e-3]
    return unit_length(np.column_stack([used, 0.1 * eigenvector / abs(eigenvector).max()]))
