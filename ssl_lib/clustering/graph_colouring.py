"""Honouring every cannot-link. With three or more clusters, that is graph colouring."""

import numpy as np
from scipy import sparse

from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.constraints import InfeasibleError, groups, pair_graph

MAX_MOVES = 30_000
MAX_TRIES = 30_000
_ADVICE = "Ask for more clusters; or, if some answers may be wrong, set error_rate=0.1"


def colour(logits: Floats, apart: Ints, of_row: Ints, rng: np.random.Generator) -> Ints:
    """A cluster for each unit: its best, unless that puts a pair of `apart` together.

    The search is bounded. If it fails, the InfeasibleError says whether it has shown that there is
    no answer, and names rows: `of_row` holds the unit of each.
    """
    clusters, k = logits.argmax(axis=1), logits.shape[1]
    clashing = apart[clusters[apart[:, 0]] == clusters[apart[:, 1]], 0]
    if not len(clashing):
        return clusters
    edges, piece = _both_ways(apart, len(logits)), groups(apart, len(logits))
    for units in (np.flatnonzero(piece == p) for p in np.unique(piece[clashing])):
        A, wish = edges[units][:, units], logits[units]
        found = _repair(A, wish, 50 + 2 * len(units), rng)
        if found is None:
            found, finished = _backtrack(A, wish)
            if found is None and finished:
                rows = np.flatnonzero(np.isin(of_row, units[_core(A, k)[0]]))
                listed = sorted(rows[np.unique(of_row[rows], return_index=True)[1]].tolist())
                raise InfeasibleError(
                    f"It is impossible to honour the links with {k} cluster{'s' * (k > 1)}: the "
                    f"cannot-links among rows {', '.join(map(str, listed[:12]))}"
                    f"{' and others' * (len(listed) > 12)}, and the rows must-linked to them, need "
                    f"more. {_ADVICE}",
                    rows,
                )
        found = _repair(A, wish, MAX_MOVES, rng) if found is None else found
        if found is None:
            raise InfeasibleError(
                f"A way to honour every cannot-link with {k} clusters was not found in a bounded "
                f"search, though one may exist. {_ADVICE}",
                np.flatnonzero(np.isin(of_row, units)),
            )
        clusters[units] = _polish(A, wish, found)
    return clusters


def fewest_clusters(apart: Ints, n_units: int, rng: np.random.Generator) -> int:
    """The least number of clusters for which `colour` finds an answer."""
    low, high = 1, int(np.bincount(apart.ravel(), minlength=1).max()) + 1
    while low < high:
        k = min(2 * low, (low + high) // 2)
        try:
            colour(np.zeros((n_units, k)), apart, np.arange(n_units), rng)
            high = k
        except InfeasibleError:
            low = k + 1
    return high


def _both_ways(pairs: Ints, n: int) -> sparse.csr_array:
    return pair_graph(np.vstack([pairs, pairs[:, ::-1]]), n)


def _neighbors(A: sparse.csr_array, unit: int | np.intp) -> Ints:
    return A.indices[A.indptr[unit] : A.indptr[unit + 1]]


def _repair(A: sparse.csr_array, wish: Floats, moves: int, rng: np.random.Generator) -> Ints | None:
    """Tabu search: make the move that ends most clashes, and do not undo it for a while."""
    (n, k), clusters = wish.shape, wish.argmax(axis=1)
    clashes, barred = A @ np.eye(k)[clusters], np.zeros((n, k))
    reluctance = 0.4 * (1 - np.exp((wish - wish.max(axis=1, keepdims=True)) / 10))
    for move in range(moves):
        own = clashes[np.arange(n), clusters]
        if not len(units := np.flatnonzero(own)):
            return clusters
        cost = clashes[units] - own[units, None] + n * (barred[units] > move)
        # The wishes guide a short search. In a long one they would keep it from wandering.
        cost += reluctance[units] if move < n else rng.random(cost.shape) / 2
        cost[np.arange(len(units)), clusters[units]] = np.inf
        row, new = divmod(int(cost.argmin()), k)
        unit, old = units[row], clusters[units[row]]
        clashes[_neighbors(A, unit), old] -= 1
        clashes[_neighbors(A, unit), new] += 1
        clusters[unit], barred[unit, old] = new, move + 2 + 0.6 * len(units) + 10 * rng.random()
    return None


def _core(A: sparse.csr_array, k: int) -> tuple[Ints, list[int]]:
    """The units left, and those removed in order, when any with fewer than k neighbours goes."""
    left, removed = np.ones(A.shape[0], dtype=bool), []
    while (easy := left & (A @ left < k)).any():
        removed += np.flatnonzero(easy).tolist()
        left &= ~easy
    return np.flatnonzero(left), removed


def _backtrack(A: sparse.csr_array, wish: Floats) -> tuple[Ints | None, bool]:
    """Try every colouring, the most hemmed-in unit first. Also whether the search was finished."""
    (n, k), (core, easy) = wish.shape, _core(A, wish.shape[1])
    clusters, clashes, used = np.full(n, -1), np.zeros((n, k), int), np.zeros(k, int)
    urgency = np.full(n, -np.inf)
    urgency[core] = np.diff(A.indptr)[core] / n
    choices: list[tuple[int, list[int]]] = []

    def change(unit: int, cluster: int, by: int) -> None:
        near = _neighbors(A, unit)
        urgency[near] += by * (clashes[near, cluster] == (by < 0))
        urgency[unit] -= by * 2 * k
        clashes[near, cluster] += by
        used[cluster] += by
        clusters[unit] = cluster if by > 0 else -1

    for _ in range(MAX_TRIES + len(core)):
        if len(choices) == len(core):
            for unit in reversed(easy):
                change(unit, int(np.where(clashes[unit], -np.inf, wish[unit]).argmax()), 1)
            return clusters, True
        unit = int(urgency.argmax())
        free = [c for c in np.argsort(wish[unit]).tolist() if not clashes[unit, c]]
        # Clusters that no unit is in yet are all alike, so one of them is enough to try.
        spare = [c for c in free if not used[c]][-1:]
        choices.append((unit, [c for c in free if used[c] or c in spare]))
        while not choices[-1][1]:
            choices.pop()
            if not choices:
                return None, True
            change(choices[-1][0], clusters[choices[-1][0]], -1)
        change(choices[-1][0], choices[-1][1].pop(), 1)
    return None, False


def _polish(A: sparse.csr_array, wish: Floats, clusters: Ints) -> Ints:
    """Rename the clusters to suit the wishes, then move each unit to the best one open to it."""
    from scipy.optimize import linear_sum_assignment

    k = wish.shape[1]
    clusters = linear_sum_assignment(np.eye(k)[clusters].T @ wish, maximize=True)[1][clusters]
    for unit in np.flatnonzero(clusters != wish.argmax(axis=1)):
        taken = np.bincount(clusters[_neighbors(A, unit)], minlength=k)
        clusters[unit] = np.where(taken, -np.inf, wish[unit]).argmax()
    return clusters
