"""The augmented Lagrangian of a merged problem, minimised over a factor V with unit rows.

In place of the constraints lower <= k_ab <= upper, it charges for missing them:

    L(V) = cost • V Vᵀ + |λ(V)|² / (2 * penalty),

    λ(V) = penalty * (t - clip(t, lower, upper)),    t = k(V) + multipliers / penalty.

For an equality k_ab = b, that is λ = multiplier + penalty * (k_ab - b). At the minimum, λ(V) is a
better estimate of the Lagrange multipliers, and the next round starts from it.
"""

from dataclasses import dataclass

import numpy as np

from ssl_lib._utils.validation import Floats
from ssl_lib.kernel_learning.newton_cg import Iterate, NewtonCG, Step
from ssl_lib.kernel_learning.presolve import MergedProblem
from ssl_lib.kernel_learning.sdp import entries

_MAX_STEPS = 100
_ARMIJO = 1e-4  # the share of the decrease that the gradient promises which a step must achieve
_SHORTEST_STEP = 1e-9
_ROUNDING = 1e-13


def iterate_at(merged: MergedProblem, V: Floats, cost_V: Floats, multipliers: Floats) -> Iterate:
    """The gradient 2 Z V, with the y that puts each of its rows at a right angle to V's."""
    ends = merged.ends
    from_partners = V.take(ends.partner, axis=0) * (multipliers / 2).repeat(2)[:, None]
    half_gradient = cost_V + ends.incidence @ from_partners  # if the rows' lengths were free
    y = np.vecdot(V, half_gradient)
    return Iterate(V, multipliers, y, 2 * (half_gradient - y[:, None] * V))


@dataclass(frozen=True, eq=False)
class _Accepted:
    """Where a line search ended."""

    length: float
    V: Floats
    cost_V: Floats
    multipliers: Floats


@dataclass(frozen=True, eq=False)
class AugmentedLagrangian:
    newton: NewtonCG
    multipliers: Floats
    penalty: float

    def next_multipliers(self, V: Floats) -> Floats:
        """λ(V): positive against an upper limit, negative against a lower, and 0 if slack."""
        merged = self.newton.merged
        t = entries(V, merged.pairs) + self.multipliers / self.penalty
        clipped = np.minimum(np.maximum(t, merged.lower), merged.upper)
        return self.penalty * (t - clipped)

    def minimize(self, V: Floats, tolerance: float) -> tuple[Floats, float]:
        """V moved until no entry of the gradient is above `tolerance`, and the largest entry.

        It may stop short of that. The caller's dual bound decides whether V is an answer.
        """
        merged = self.newton.merged
        cost_V, multipliers = merged.cost @ V, self.next_multipliers(V)
        damping = 1.0
        for _ in range(_MAX_STEPS):
            at = iterate_at(merged, V, cost_V, multipliers)
            gradient_norm = float(abs(at.gradient).max())
            if gradient_norm <= tolerance:
                break
            step = self.newton.step(at, self.penalty, damping * min(gradient_norm, 1))
            accepted = self._line_search(at, cost_V, step)
            if accepted is None:
                break
            V, cost_V, multipliers = accepted.V, accepted.cost_V, accepted.multipliers
            if accepted.length == 1:
                damping /= 3
            else:
                damping *= 2
        return V, gradient_norm

    def _line_search(self, at: Iterate, cost_V: Floats, step: Step) -> _Accepted | None:
        """Halve the step until L falls by enough: Armijo's rule."""
        cost = self.newton.rough_cost
        required = _ARMIJO * np.vdot(at.gradient, step.direction)  # negative
        length = 1.0
        while length >= _SHORTEST_STEP:
            V = step.moved(length)
            change = V - at.V
            new_cost_V = cost_V + cost @ change.astype(cost.dtype, copy=False)
            old, new = at.multipliers, self.next_multipliers(V)
            # Each a² - b² is written (a - b)(a + b), so that a small one is not lost in rounding.
            penalty_rise = (new - old) @ (new + old) / (2 * self.penalty)
            cost_rise = np.vdot(change, new_cost_V + cost_V)
            if penalty_rise + cost_rise <= length * required + _ROUNDING:
                return _Accepted(length, V, new_cost_V, new)
            length /= 2
        return None
