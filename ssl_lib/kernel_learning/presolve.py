"""Merging the documents that a constraint ties together.

k_ij = 1 forces two rows of the factor to be equal, and k_ij = -1 to be opposite. Such a problem
has no interior and its dual bound closes only slowly, so each tied group becomes one row.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ssl_lib._utils.validation import Floats, Ints, Matrix
from ssl_lib.constraints import InfeasibleError, groups
from ssl_lib.kernel_learning.sdp import KernelProblem

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Ends:
    """Pair number p, (a, b), has two ends: number 2p at the row a, and 2p + 1 at the row b."""

    row: Ints
    partner: Ints  # the row of the pair's other end
    incidence: sparse.csc_array  # rows by ends, so that a product sums over each row's ends


@dataclass(frozen=True, eq=False)
class MergedProblem:
    """Minimise n + cost • K over the groups, with lower <= k_ab <= upper on distinct `pairs`.

    `expand` is documents by groups: it turns a factor for the groups into one for the documents.
    """

    expand: sparse.csr_array
    cost: Matrix
    pairs: Ints
    lower: Floats
    upper: Floats

    @property
    def n_documents(self) -> int:
        return self.expand.shape[0]

    @property
    def n_groups(self) -> int:
        return self.expand.shape[1]

    @cached_property
    def ends(self) -> Ends:
        row, partner = self.pairs.ravel(), self.pairs[:, ::-1].ravel()
        arrays = np.ones(len(row)), row, np.arange(len(row) + 1)
        return Ends(row, partner, sparse.csc_array(arrays, (self.n_groups, len(row))))


def merge(problem: KernelProblem) -> MergedProblem:
    """The same problem on groups. Raises InfeasibleError where constraints meet head on."""
    n = problem.similarity.shape[0]
    pairs, lower, upper = problem.intervals()
    group, sign = _signed_groups(n, pairs[lower >= 1 - _ROUNDING], pairs[upper <= -1 + _ROUNDING])
    flipped = sign[pairs].prod(axis=1) < 0
    lower, upper = np.where(flipped, -upper, lower), np.where(flipped, -lower, upper)

    merged, slot = np.unique(np.sort(group[pairs]), axis=0, return_inverse=True)
    within = merged[:, 0] == merged[:, 1]
    low, high = np.where(within, 1.0, -np.inf), np.where(within, 1.0, np.inf)
    np.maximum.at(low, slot, lower)
    np.minimum.at(high, slot, upper)
    clashes = np.flatnonzero(low > high + _ROUNDING)
    if len(clashes):
        clash = clashes[0]
        above = np.flatnonzero(slot == clash)[upper[slot == clash].argmin()]
        below = np.flatnonzero(slot == clash)[lower[slot == clash].argmax()]
        if within[clash]:
            conflict = f"ties the pair {_named(pairs[above])} together, and also holds it apart"
        else:
            conflict = (
                f"makes the pairs {_named(pairs[below])} and {_named(pairs[above])} alike, yet "
                f"holds the one above {low[clash]:.3g} and the other below {high[clash]:.3g}"
            )
        raise InfeasibleError(
            f"The problem is infeasible: with its links and neighbour bounds, it {conflict}. "
            "link_neighbors=0 drops the bounds"
        )
    expand = sparse.csr_array((sign, (np.arange(n), group)))
    cost = -(expand.T @ problem.similarity @ expand)
    return MergedProblem(expand, cost, merged[~within], low[~within], high[~within])


def _named(pair: Ints) -> str:
    return f"({pair[0]}, {pair[1]})"


def _signed_groups(n: int, equal: Ints, opposite: Ints) -> tuple[Ints, Floats]:
    """Each document's group and its sign there. Node i is row i, and node n + i its opposite."""
    shift = np.array([0, n])
    edges = np.vstack([equal, equal + n, opposite + shift, opposite + shift[::-1]])
    plus, minus = groups(edges, 2 * n).reshape(2, n)
    group = np.unique(np.minimum(plus, minus), return_inverse=True)[1]
    return group, np.where(plus <= minus, 1.0, -1.0)
