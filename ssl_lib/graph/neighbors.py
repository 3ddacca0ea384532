"""Nearest-neighbour graphs."""

from typing import Protocol

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import LARGE, blocks, unit_length
from ssl_lib._utils.threads import in_threads
from ssl_lib._utils.validation import Floats, Matrix, check_count, check_matrix, dense
from ssl_lib.graph import ivf_index
from ssl_lib.graph.top_k import largest

RECALL = 0.9
_SAMPLE, _NEAREST = 128, 11  # rows, and the neighbours of each: itself and ten others


class Index(Protocol):
    """The unit rows of a matrix, made ready to be searched."""

    def search(self, n_neighbors: int, queries: Matrix | None = None) -> sparse.csr_array:
        """The cosines of each query's nearest rows; by default, of each row's nearest others.

        No cosine of 0 or less is kept. A query's answer does not depend on the other queries.
        """


def index(X: Matrix, exact: bool = False) -> Index:
    """A search whose work for a row is bounded, if that is quicker and does well on a sample."""
    if exact or X.shape[0] <= (LARGE if sparse.issparse(X) else ivf_index.CANDIDATES):
        return Exact(X)
    sample = X[np.random.default_rng(1).permutation(X.shape[0])[:_SAMPLE]]
    if sparse.issparse(X):
        from ssl_lib.graph.inverted_index import Postings  # numba is slow to load

        bounded: Postings | ivf_index.Cells = Postings(X)
        bounded.effort = 10**12  # every posting
        true = bounded.search(_NEAREST, sample)
    else:
        bounded, true = ivf_index.Cells(X), Exact(X).search(_NEAREST, sample)
    for bounded.effort in (1, 2, 4, 8):
        if recall(bounded.search(_NEAREST, sample), true) >= RECALL:
            return bounded
    return Exact(X)


def recall(found: sparse.csr_array, true: sparse.csr_array) -> float:
    """The share of the true neighbours that were found. One that is just as near will do."""
    counts, cut = np.diff(true.indptr), np.full(true.shape[0], np.inf)
    np.minimum.at(cut, true.tocoo().row, true.data)
    rows = found.tocoo().row
    hits = np.bincount(rows[found.data >= cut[rows] - 1e-6], minlength=len(cut))
    return float(np.minimum(hits, counts).sum() / true.nnz) if true.nnz else 1.0


class Exact:
    """Compares each query with every row. Ties go to the earlier row."""

    def __init__(self, X: Matrix) -> None:
        self.X = X
        if sparse.issparse(X):
            # A sparse product pays for every pair of documents that share a word. For the
            # commonest words a dense product is the cheaper.
            self.common = np.bincount(X.indices, minlength=X.shape[1]) > 0.07 * X.shape[0]
            self.head, self.tail = X[:, self.common].toarray(), X[:, ~self.common].T.tocsr()

    def products(self, queries: Matrix, start: int = 0) -> Floats:
        """queries @ X[start:].T, as a dense array."""
        if not sparse.issparse(self.X):
            return queries @ self.X[start:].T
        S = queries[:, self.common].toarray() @ self.head[start:].T
        S += (queries[:, ~self.common] @ (self.tail[:, start:] if start else self.tail)).toarray()
        return S

    def search(self, n_neighbors: int, queries: Matrix | None = None) -> sparse.csr_array:
        rows = self.X if queries is None else queries

        def block(some: slice) -> sparse.csr_array:
            S = self.products(rows[some])
            if queries is None:
                np.fill_diagonal(S[:, some.start :], 0)
            return largest(S, n_neighbors)

        pieces = blocks(rows.shape[0], self.X.shape[0], 1_000_000)
        return sparse.vstack(in_threads(block, pieces, "Neighbours"), format="csr")


def undirected(W: sparse.csr_array) -> sparse.csr_array:
    """Keep an edge if either end has it."""
    return W.maximum(W.T)


def knn_graph(
    X: Matrix, n_neighbors: int, *, exact: bool = False, queries: Matrix | None = None
) -> sparse.csr_array:
    """The graph of Eriguchi and Kobayashi, section 2.1: sparse, symmetric, with cosine weights.

    w_ij is the cosine of rows i and j if either is among the other's `n_neighbors` nearest, and
    otherwise 0. There are no loops and no edges of cosine 0 or less, so a document may have
    fewer neighbours, or none. Ties go to the earlier row.

    Past 8,000 sparse rows or 16,000 dense ones, a few of the nearest are missed and the next
    take their places, so that time grows about as n. The search works harder until it finds nine
    in ten on a sample of the rows; if it cannot, or with `exact=True`, it compares every pair.

    With `queries`, the result has a row for each query instead: its cosines with its
    `n_neighbors` nearest rows of X.
    """
    check_count(n_neighbors, "n_neighbors")
    X = unit_length(check_matrix(X, "X"))
    if queries is None:
        return undirected(index(X, exact).search(n_neighbors))
    queries = unit_length(check_matrix(queries, "queries"))
    if queries.shape[1] != X.shape[1]:
        raise ValueError(f"queries has {queries.shape[1]} columns, but X has {X.shape[1]}")
    queries = sparse.csr_array(queries) if sparse.issparse(X) else dense(queries)
    return index(X, exact).search(n_neighbors, queries)
