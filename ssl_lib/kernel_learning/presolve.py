"""Merging the documents that a constraint ties together.

k_ij = 1 forces two rows of the factor to be equal, and k_ij = -1 to be opposite. Such a problem
has no interior and its dual bound closes only slowly, so each tied group becomes one row.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ssl_lib._utils.validation import Floats, Ints, Matrix
from ssl_lib.constraints import InfeasibleError, groups
from ssl_lib.kernel_learning.sdp import KernelProblem

_ROUNDING = 1e-12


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
    for clash in np.flatnonzero(low > high + _ROUNDING):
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
