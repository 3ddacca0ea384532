"""Honouring every cannot-link. With three or more clusters, that is graph colouring.

The vertices are variables, the edges are cannot-links, and the colours are clusters. No fast method
is known, so the search is bounded: a short tabu search, which settles nearly every case; then
backtracking, which can prove that there is no answer; then a long tabu search.
"""

import numpy as np
from scipy import sparse

from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.clustering.dsatur import backtrack, k_core
from ssl_lib.clustering.tabu_search import tabu_search
from ssl_lib.constraints import InfeasibleError, groups, neighbors_of, pair_graph

MAX_MOVES = 30_000
MAX_TRIES = 30_000
_MOST_LISTED = 12  # rows in an error message
_ADVICE = "Ask for more clusters; or, if some answers may be wrong, set error_rate=0.1"


def colour(logits: Floats, cannot: Ints, variable_of_row: Ints, rng: np.random.Generator) -> Ints:
    """A cluster for each variable: its best, unless that puts a pair of `cannot` together.

    If the search fails, the InfeasibleError says whether it has shown that there is no answer, and
    names the rows concerned.
    """
    clusters = logits.argmax(axis=1)
    broken = cannot[clusters[cannot[:, 0]] == clusters[cannot[:, 1]]]
    if len(broken) == 0:
        return clusters
    edges = pair_graph(cannot, len(logits))
    component = groups(cannot, len(logits))
    for number in np.unique(component[broken]):
        variables = np.flatnonzero(component == number)
        A = edges[variables][:, variables]
        try:
            found = _search(A, logits[variables], rng)
        except _NoColouring as failure:
            raise _refusal(failure, variables, variable_of_row, logits.shape[1]) from None
        clusters[variables] = _suit_logits(A, logits[variables], found)
    return clusters


def fewest_clusters(cannot: Ints, n_variables: int, rng: np.random.Generator) -> int:
    """The least number of clusters for which `colour` finds an answer, by bisection."""
    highest_degree = int(np.bincount(cannot.ravel(), minlength=1).max())
    low, high = 1, highest_degree + 1  # so many always suffice
    while low < high:
        k = min(2 * low, (low + high) // 2)  # the answer is mostly far below `high`
        try:
            colour(np.zeros((n_variables, k)), cannot, np.arange(n_variables), rng)
            high = k
        except InfeasibleError:
            low = k + 1
    return high


class _NoColouring(Exception):
    """The search failed among these vertices. If `proven`, no search could succeed."""

    def __init__(self, vertices: Ints, *, proven: bool) -> None:
        self.vertices = vertices
        self.proven = proven


def _search(A: sparse.csr_array, logits: Floats, rng: np.random.Generator) -> Ints:
    """A colouring of the connected graph A."""
    n, k = logits.shape
    found = tabu_search(A, logits, 50 + 2 * n, rng)
    if found is not None:
        return found
    found, finished = backtrack(A, logits, MAX_TRIES)
    if found is not None:
        return found
    if finished:
        core, _ = k_core(A, k)
        raise _NoColouring(core, proven=True)
    found = tabu_search(A, logits, MAX_MOVES, rng)
    if found is None:
        raise _NoColouring(np.arange(n), proven=False)
    return found


def _suit_logits(A: sparse.csr_array, logits: Floats, colours: Ints) -> Ints:
    """Rename the colours to suit the logits, then move each vertex to the best one open to it."""
    from scipy.optimize import linear_sum_assignment

    totals = np.eye(logits.shape[1])[colours].T @ logits
    _, new_name = linear_sum_assignment(totals, maximize=True)
    colours = new_name[colours]
    for vertex in np.flatnonzero(colours != logits.argmax(axis=1)):
        open_logits = logits[vertex].copy()
        open_logits[colours[neighbors_of(A, vertex)]] = -np.inf
        colours[vertex] = open_logits.argmax()
    return colours


def _refusal(
    failure: _NoColouring, variables: Ints, variable_of_row: Ints, k: int
) -> InfeasibleError:
    """The failure to colour `variables`, told in terms of rows."""
    rows = np.flatnonzero(np.isin(variable_of_row, variables[failure.vertices]))
    clusters = "1 cluster" if k == 1 else f"{k} clusters"
    if not failure.proven:
        return InfeasibleError(
            f"A way to honour every cannot-link with {clusters} was not found in a bounded "
            f"search, though one may exist. {_ADVICE}",
            rows,
        )
    _, first = np.unique(variable_of_row[rows], return_index=True)
    one_row_each = np.sort(rows[first])
    listed = ", ".join(map(str, one_row_each[:_MOST_LISTED]))
    if len(one_row_each) > _MOST_LISTED:
        listed += " and others"
    return InfeasibleError(
        f"It is impossible to honour the links with {clusters}: the cannot-links among rows "
        f"{listed}, and the rows must-linked to them, need more. {_ADVICE}",
        rows,
    )
