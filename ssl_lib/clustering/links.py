"""Must-links and cannot-links."""

from typing import Any

import numpy as np
from scipy import sparse

from ssl_lib.basics.checks import Ints


class InfeasibleError(ValueError):
    """The links, or the bounds drawn from them, contradict each other."""


def check_links(must_link: Any, cannot_link: Any, n: int) -> tuple[Ints, Ints]:
    """Both kinds of link as sorted, distinct pairs with i < j, which do not contradict."""
    from scipy.sparse.csgraph import breadth_first_order, connected_components

    must, cannot = _pairs(must_link, "must_link", n), _pairs(cannot_link, "cannot_link", n)
    graph = pair_graph(must, n)
    group = connected_components(graph, directed=False)[1]
    for i, j in cannot[group[cannot[:, 0]] == group[cannot[:, 1]]]:
        if i == j:
            raise InfeasibleError(f"The cannot-link ({i}, {j}) parts a document from itself")
        parent = breadth_first_order(graph, j, directed=False)[1]
        chain = [i]
        while chain[-1] != j:
            chain.append(parent[chain[-1]])
        raise InfeasibleError(
            f"The cannot-link ({i}, {j}) contradicts the chain of must-links "
            + " - ".join(map(str, chain))
        )
    return must[must[:, 0] != must[:, 1]], cannot


def pair_graph(pairs: Ints, n: int) -> sparse.csr_array:
    """The graph on n nodes with an edge for each pair."""
    return sparse.csr_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(n, n))


def _pairs(links: Any, name: str, n: int) -> Ints:
    pairs = [np.asarray(link) for link in (() if links is None else links)]
    for pair in pairs:
        if pair.shape != (2,) or pair.dtype.kind not in "iu":
            raise ValueError(f"{name} must hold pairs of row numbers, not {pair.tolist()!r}")
        if pair.min() < 0 or pair.max() >= n:
            raise ValueError(f"{name} has {tuple(pair.tolist())}, but rows run from 0 to {n - 1}")
    return np.unique(np.sort(np.array(pairs, dtype=np.intp).reshape(-1, 2)), axis=0)
