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
    for i, j in cannot[group[cannot[:, 0]] == group[cannot[:, 1]]]:
        parent = breadth_first_order(pair_graph(must, n), j, directed=False)[1]
        chain = [i]
        while chain[-1] != j:
            chain.append(parent[chain[-1]])
        raise InfeasibleError(
            f"The cannot-link ({i}, {j}) contradicts the chain of must-links "
            + " - ".join(map(str, chain)),
            chain,
        )


def read_links(must_link: Any, cannot_link: Any, n: int) -> tuple[Ints, Ints]:
    """Both kinds of link as sorted, distinct pairs with i < j. They may contradict each other."""
    must, cannot = read_pairs(must_link, "must_link", n), read_pairs(cannot_link, "cannot_link", n)
    for i, j in cannot[cannot[:, 0] == cannot[:, 1]]:
        raise InfeasibleError(f"The cannot-link ({i}, {j}) parts a document from itself")
    return must[must[:, 0] != must[:, 1]], cannot


def groups(pairs: Ints, n: int) -> Ints:
    """A number for each of n things, shared by those that a chain of pairs joins."""
    from scipy.sparse.csgraph import connected_components

    return connected_components(pair_graph(pairs, n), directed=False)[1]


def pair_graph(pairs: Ints, n: int) -> sparse.csr_array:
    """The graph on n nodes with an edge for each pair."""
    return sparse.csr_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(n, n))


def read_pairs(links: Any, name: str, n: int) -> Ints:
    """Pairs of row numbers, sorted and distinct."""
    rows = np.asarray(links) if hasattr(links, "shape") else links  # a table iterates its columns
    whole = isinstance(rows, np.ndarray) and rows.dtype.kind in "iu"  # then all rows are alike
    listed = rows if whole else [np.asarray(link) for link in (() if links is None else rows)]
    for pair in listed[:1] if whole else listed:
        if pair.shape != (2,) or pair.dtype.kind not in "iu":
            raise ValueError(f"{name} must hold pairs of row numbers, not {pair.tolist()!r}")
    pairs = np.array(listed, dtype=np.intp).reshape(-1, 2)
    for i, j in pairs[((pairs < 0) | (pairs >= n)).any(axis=1)]:
        raise ValueError(f"{name} has ({i}, {j}), but rows run from 0 to {n - 1}")
    return np.column_stack(np.divmod(np.unique(np.sort(pairs) @ [n, 1]), n))
