"""Must-links and cannot-links."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from ssl_lib._utils.validation import Ints


class InfeasibleError(ValueError):
    """The links, or the bounds drawn from them, contradict each other.

    `documents` lists the rows among whose links the trouble lies, where that is known.
    """

    def __init__(self, message: str, documents: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.documents = sorted(map(int, documents))


def check_links(must_link: Any, cannot_link: Any, n: int) -> tuple[Ints, Ints]:
    """Both kinds of link as sorted, distinct pairs with i < j, which do not contradict."""
    must, cannot = read_links(must_link, cannot_link, n)
    refuse_contradiction(must, cannot, n)
    return must, cannot


def refuse_contradiction(must: Ints, cannot: Ints, n: int) -> None:
    """Raise InfeasibleError if a chain of must-links joins the ends of a cannot-link."""
    from scipy.sparse.csgraph import breadth_first_order

    group = groups(must, n)
    contradicted = cannot[group[cannot[:, 0]] == group[cannot[:, 1]]]
    if len(contradicted) == 0:
        return
    i, j = contradicted[0]
    _, toward_j = breadth_first_order(pair_graph(must, n), j)
    chain = [i]
    while chain[-1] != j:
        chain.append(toward_j[chain[-1]])
    listed = " - ".join(map(str, chain))
    raise InfeasibleError(
        f"The cannot-link ({i}, {j}) contradicts the chain of must-links {listed}", chain
    )


def read_links(must_link: Any, cannot_link: Any, n: int) -> tuple[Ints, Ints]:
    """Both kinds of link as sorted, distinct pairs with i < j. They may contradict each other."""
    must = read_pairs(must_link, "must_link", n)
    cannot = read_pairs(cannot_link, "cannot_link", n)
    loops = cannot[cannot[:, 0] == cannot[:, 1]]
    if len(loops):
        i, j = loops[0]
        raise InfeasibleError(f"The cannot-link ({i}, {j}) parts a document from itself")
    return must[must[:, 0] != must[:, 1]], cannot


def read_pairs(links: Any, name: str, n: int) -> Ints:
    """Pairs of row numbers, sorted and distinct."""
    pairs = _as_array(links, name)
    outside = pairs[((pairs < 0) | (pairs >= n)).any(axis=1)]
    if len(outside):
        i, j = outside[0]
        raise ValueError(f"{name} has ({i}, {j}), but rows run from 0 to {n - 1}")
    # One number for each pair sorts far more quickly than the rows of an array do.
    codes = np.unique(n * pairs.min(axis=1) + pairs.max(axis=1))
    return np.column_stack(np.divmod(codes, n))


def _as_array(links: Any, name: str) -> Ints:
    """Any collection of pairs of whole numbers, or None, as an array with two columns."""
    if links is None:
        links = ()
    if hasattr(links, "shape"):
        links = np.asarray(links)  # a table would iterate over its columns
        if links.shape[1:] == (2,) and links.dtype.kind in "iu":
            return links.astype(np.intp)
    pairs = [np.asarray(link) for link in links]
    wrong = [pair for pair in pairs if pair.shape != (2,) or pair.dtype.kind not in "iu"]
    if wrong:
        raise ValueError(f"{name} must hold pairs of row numbers, not {wrong[0].tolist()!r}")
    return np.array(pairs, dtype=np.intp).reshape(-1, 2)


def groups(pairs: Ints, n: int) -> Ints:
    """A number for each of n things, shared by those that a chain of pairs joins."""
    from scipy.sparse.csgraph import connected_components

    return connected_components(pair_graph(pairs, n), directed=False)[1]


def pair_graph(pairs: Ints, n: int) -> sparse.csr_array:
    """The symmetric adjacency matrix of n vertices, with an edge for each pair."""
    tails, heads = np.vstack([pairs, pairs[:, ::-1]]).T
    return sparse.csr_array((np.ones(len(tails)), (tails, heads)), shape=(n, n))


def neighbors_of(A: sparse.csr_array, vertex: int | np.intp) -> Ints:
    """The vertices that share an edge with this one."""
    return A.indices[A.indptr[vertex] : A.indptr[vertex + 1]]
