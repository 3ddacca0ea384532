"""The preconditioner of Newton's equations, M = D + penalty * JᵀJ, and its inverse.

D is diagonal, and J is the Jacobian of the constraints. A large penalty makes the equations
ill-conditioned, so M holds that term exactly. By the Woodbury identity,

    M⁻¹ = D⁻¹ - D⁻¹ Jᵀ C⁻¹ J D⁻¹,    where C = I / penalty + J D⁻¹ Jᵀ.

C, the capacitance matrix, is sparse and has only a row for each constraint, so it is cheap to
factorise. Vectors here are changes to the factor V, flattened row by row.

A solve takes dozens of steps, in which the values of J and C change and their patterns do not.
Building a sparse matrix costs more than using it, so each is built once and then overwritten.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_lib._utils.validation import Floats
from ssl_lib.kernel_learning.presolve import MergedProblem


@dataclass(frozen=True, eq=False)
class Preconditioner:
    """M at one V."""

    J: sparse.csr_array
    J_transposed: sparse.csc_array
    D_inverse: Floats
    solve_C: Callable[[Floats], Floats]

    def solve(self, residual: Floats) -> Floats:
        """M⁻¹ residual."""
        through_C = self.solve_C(self.J @ (self.D_inverse * residual))
        return self.D_inverse * (residual - self.J_transposed @ through_C)

    def least_change(self, amounts: Floats) -> Floats:
        """About the smallest change to V that moves each active constraint's k_ab by its amount."""
        return self.D_inverse * (self.J_transposed @ self.solve_C(amounts))


class Woodbury:
    """The patterns of J and C, for one problem and one rank.

    J has a row for each pair (a, b): the gradient of k_ab = v_a · v_b. That has a block of `rank`
    entries for each of the pair's two ends, and is 0 elsewhere.
    """

    def __init__(self, merged: MergedProblem, rank: int) -> None:
        self._ends = ends = merged.ends
        n_pairs = len(merged.pairs)

        columns = (rank * ends.row[:, None] + np.arange(rank)).ravel()
        starts = 2 * rank * np.arange(n_pairs + 1)
        shape = n_pairs, merged.n_groups * rank
        self._J = sparse.csr_array((np.zeros(len(columns)), columns, starts), shape)
        self._J_transposed = self._J.T

        # J D⁻¹ Jᵀ has a term for every two ends at the same row of V. The term belongs to the
        # entry of their two pairs, and `_entry` is that entry's place among those stored.
        self._first, self._second = (ends.incidence.T @ ends.incidence).nonzero()
        first_pair, second_pair = self._first.astype(np.int64) // 2, self._second // 2
        cells, self._entry = np.unique(first_pair * n_pairs + second_pair, return_inverse=True)
        places = np.divmod(cells, max(n_pairs, 1))
        self._C = sparse.csc_array((np.ones(len(cells)), places), (n_pairs, n_pairs))
        self._diagonal = np.flatnonzero(places[0] == places[1])

    def at(self, V: Floats, active: NDArray[np.bool_], D: Floats, penalty: float) -> Preconditioner:
        """M, which is valid until the next call. D has one number for each row of V."""
        from scipy.sparse.linalg import splu

        blocks = self._jacobian_blocks(V, active)
        self._J.data = self._J_transposed.data = blocks.ravel()

        terms = np.vecdot(blocks.take(self._first, axis=0), blocks.take(self._second, axis=0))
        terms /= D[self._ends.row[self._first]]
        self._C.data[:] = np.bincount(self._entry, terms)
        self._C.data[self._diagonal] += 1 / penalty

        D_inverse = (1 / D).repeat(V.shape[1])
        return Preconditioner(self._J, self._J_transposed, D_inverse, splu(self._C).solve)

    def _jacobian_blocks(self, V: Floats, active: NDArray[np.bool_]) -> Floats:
        """For the end a of (a, b): v_b, less its part along v_a, since v_a keeps its length."""
        own = V.take(self._ends.row, axis=0)
        partner = V.take(self._ends.partner, axis=0)
        blocks = partner - np.vecdot(own, partner)[:, None] * own
        blocks[~active.repeat(2)] = 0
        return blocks
