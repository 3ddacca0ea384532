"""The augmented Lagrangian of a merged problem, minimised over unit rows by Newton's method."""

from dataclasses import dataclass

import numpy as np

from ssl_lib._utils.validation import Floats
from ssl_lib.kernel_learning.newton_cg import Newton
from ssl_lib.kernel_learning.sdp import entries

_MAX_STEPS = 100


@dataclass(frozen=True, eq=False)
class Lagrangian:
    """cost • V Vᵀ + |forces(V)|² / (2 * penalty), whose gradient on unit rows is 2 Z V."""

    newton: Newton
    multipliers: Floats
    penalty: float

    def forces(self, V: Floats) -> Floats:
        """The next multipliers: positive against an upper limit, negative against a lower one."""
        merged = self.newton.merged
        shifted = entries(V, merged.pairs) + self.multipliers / self.penalty
        return self.penalty * (
            shifted - np.minimum(np.maximum(shifted, merged.lower), merged.upper)
        )

    def minimize(self, V: Floats, accuracy: float) -> tuple[Floats, float]:
        """V moved until the gradient is below `accuracy`, if it can be, and that gradient."""
        cost, damping = self.newton.rough_cost, 1.0
        forces, pull = self.forces(V), self.newton.merged.cost @ V
        for _ in range(_MAX_STEPS):
            gradient, y = self.newton.gradient(V, pull, forces)
            slope = float(abs(gradient).max())
            if slope <= accuracy:
                break
            step, move = self.newton.step(
                V, forces, y, gradient, self.penalty, damping * min(slope, 1)
            )
            length, descent = 1.0, 1e-4 * np.vdot(gradient, step)
            while True:
                moved = move(length)
                # Products of differences, so that a small change is not lost in rounding.
                after, change = self.forces(moved), moved - V
                pulled = pull + cost @ change.astype(cost.dtype, copy=False)
                rise = (after - forces) @ (after + forces) / (2 * self.penalty)
                if rise + np.vdot(change, pulled + pull) <= length * descent + 1e-13:
                    break
                if (length := length / 2) < 1e-9:
                    return V, slope
            V, forces, pull = moved, after, pulled
            damping = damping / 3 if length == 1 else damping * 2
        return V, slope
