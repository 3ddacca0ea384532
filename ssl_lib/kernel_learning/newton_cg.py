"""One step of the Newton-CG method, for the augmented Lagrangian over unit rows.

Newton's step s solves H s = -gradient. Here, for a change u to the factor V,

    H u = 2 P(Z u) + penalty * JᵀJ u + damping * u.

Z is the dual matrix (dual_bound.py), J is the Jacobian of the active constraints (woodbury.py),
and P takes from each row its part along the same row of V. The damping shortens the step while V
is far from a minimum. H is never formed: conjugate gradients solve the equations roughly, from
products alone. See Nocedal and Wright, Numerical Optimization (2006), algorithm 7.1.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ssl_lib._utils.linalg import unit_length
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.kernel_learning.dual_bound import DualMatrix
from ssl_lib.kernel_learning.presolve import MergedProblem
from ssl_lib.kernel_learning.sdp import entries
from ssl_lib.kernel_learning.woodbury import Preconditioner, Woodbury

_MAX_ITERATIONS = 300
_REDUCTION = 0.03  # of the residual's squared norm, at which a step is good enough
_TRUST_RADIUS = 0.25  # of a step's entries; farther out, the quadratic model says little
_MAX_DOUBLE_PRECISION = 150  # rows of V; with more, the products with Z take most of the time


@dataclass(frozen=True, eq=False)
class Iterate:
    """A factor V, and the Lagrangian's first derivatives there."""

    V: Floats
    multipliers: Floats  # of the pairs
    y: Floats  # the multipliers of the constraints k_aa = 1
    gradient: Floats  # 2 Z V


@dataclass(frozen=True, eq=False)
class Step:
    """Newton's step from V, along which the line search moves."""

    V: Floats
    direction: Floats
    pairs: Ints
    k: Floats  # each pair's k_ab at V
    k_change: Floats  # J times the direction: what a whole step adds to k, to first order
    preconditioner: Preconditioner

    def moved(self, length: float) -> Floats:
        """V + length * direction, with unit rows and a second-order correction.

        k_ab is not linear in V, so a straight step misses the values that it aimed at. A large
        penalty would reject the step for that, unless the miss is taken back.
        """
        straight = unit_length(self.V + length * self.direction)
        miss = entries(straight, self.pairs) - self.k - length * self.k_change
        correction = self.preconditioner.least_change(miss)
        return unit_length(straight - correction.reshape(self.V.shape))


class NewtonCG:
    """Newton's steps for one problem and one rank."""

    def __init__(self, merged: MergedProblem, rank: int) -> None:
        self.merged = merged
        # A step need not be exact, so in a large problem single precision will do.
        dtype = np.float64 if merged.n_groups <= _MAX_DOUBLE_PRECISION else np.float32
        self.rough_cost = merged.cost.astype(dtype)
        self._dual = DualMatrix(merged, dtype)
        self._woodbury = Woodbury(merged, rank)
        self._is_equality = merged.lower == merged.upper
        self._cost_diagonal = merged.cost.diagonal()
        row_sums = abs(merged.cost) @ np.ones(merged.n_groups)
        self._cost_off_diagonal = row_sums - abs(self._cost_diagonal)

    def step(self, at: Iterate, penalty: float, damping: float) -> Step:
        V, pairs = at.V, self.merged.pairs
        Z = self._dual.at(at.multipliers, at.y)
        active = self._is_equality | (at.multipliers != 0)
        # The preconditioner is H with a diagonal matrix D in place of 2 P Z + damping.
        D = self._absolute_row_sums(at) + (damping + 1e-3)
        M = self._woodbury.at(V, active, D, penalty)
        D_less_damping = 1 / M.D_inverse - damping  # D, repeated for each column of V
        twos = np.full((V.shape[1], V.shape[1]), 2.0)

        def H_minus_M(u: Floats) -> Floats:
            Zu = Z @ u.reshape(V.shape).astype(Z.dtype, copy=False)
            # `@ twos` puts twice a row's sum in each of its columns, faster than `sum` would.
            twice_along_V = (Zu * V) @ twos * V
            return (2 * Zu - twice_along_V).ravel() - D_less_damping * u

        direction = truncated_cg(H_minus_M, M.solve, -at.gradient.ravel())
        return Step(V, direction.reshape(V.shape), pairs, entries(V, pairs), M.J @ direction, M)

    def _absolute_row_sums(self, at: Iterate) -> Floats:
        """At least the sum of |Z_ab| over each row a: a measure of that row's curvature."""
        from_pairs = self.merged.ends.incidence @ abs(at.multipliers / 2).repeat(2)
        return self._cost_off_diagonal + abs(self._cost_diagonal - at.y) + from_pairs


def truncated_cg(
    H_minus_M: Callable[[Floats], Floats], solve_M: Callable[[Floats], Floats], b: Floats
) -> Floats:
    """A rough solution of H x = b, by conjugate gradients with the preconditioner M.

    H may be indefinite. The iteration stops at a direction of negative curvature, so that x
    always leads downhill: b · x > 0.

    Each direction is a sum of vectors M⁻¹ r, so M times it is the same sum of the residuals r.
    That is why only H - M is ever multiplied, in which the large penalty does not appear.
    """
    x = np.zeros_like(b)
    residual = b
    direction = solve_M(residual)
    M_direction = residual
    squared_norm = float(residual @ direction)  # of the residual, as M⁻¹ measures it
    target = _REDUCTION * squared_norm
    for _ in range(_MAX_ITERATIONS):
        H_direction = M_direction + H_minus_M(direction)
        curvature = float(direction @ H_direction)
        if curvature <= 0:
            return x if x.any() else direction
        alpha = squared_norm / curvature
        x = x + alpha * direction
        residual = residual - alpha * H_direction

        preconditioned = solve_M(residual)
        previous, squared_norm = squared_norm, float(residual @ preconditioned)
        if squared_norm <= target or abs(x).max() > _TRUST_RADIUS:
            break
        beta = squared_norm / previous
        direction = preconditioned + beta * direction
        M_direction = residual + beta * M_direction
    return x
