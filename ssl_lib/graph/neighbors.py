"""Nearest-neighbour graphs."""

from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import LARGE, blocks, dense_product, unit_length
from ssl_lib._utils.threads import in_threads
from ssl_lib._utils.validation import Floats, Matrix, check_count, check_matrix, dense
from ssl_lib.graph import ivf_index
from ssl_lib.graph.blend import embedding_columns
from ssl_lib.graph.top_k import largest

if TYPE_CHECKING:
    from ssl_lib.graph.inverted_index import InvertedIndex

RECALL = 0.9
EFFORTS = (1, 2, 4, 8)  # multiples of an approximate index's least work for a query
_TRIAL_ROWS = 128
_TRIAL_NEIGHBORS = 11  # a row itself, and ten others


class Index(Protocol):
    """The unit rows of a matrix, made ready to be searched."""

    def search(self, n_neighbors: int, queries: Matrix | None = None) -> sparse.csr_array:
        """The cosines of each query's nearest rows; by default, of each row's nearest others.

        No cosine of 0 or less is kept. A query's answer does not depend on the other queries.
        """


def index(X: Matrix, exact: bool = False) -> Index:
    """An index of the unit rows X: approximate if X is large and a trial finds that good enough.

    The trial searches for a sample of the rows, at one effort after another. The first effort
    that finds `RECALL` of their true neighbours is kept.
    """
    exact_index = ExactIndex(X)
    max_exact_rows = LARGE if sparse.issparse(X) else ivf_index.CANDIDATES
    if exact or X.shape[0] <= max_exact_rows:
        return exact_index

    sample = X[np.random.default_rng(1).permutation(X.shape[0])[:_TRIAL_ROWS]]
    true = exact_index.search(_TRIAL_NEIGHBORS, sample)
    approximate = _approximate_index(X)
    for effort in EFFORTS:
        candidate = replace(approximate, effort=effort)
        if recall(candidate.search(_TRIAL_NEIGHBORS, sample), true) >= RECALL:
            return candidate
    return exact_index


def _approximate_index(X: Matrix) -> "InvertedIndex | ivf_index.IVFIndex":
    if not sparse.issparse(X):
        return ivf_index.IVFIndex.build(X)
    from ssl_lib.graph.inverted_index import InvertedIndex  # numba is slow to load

    return InvertedIndex.build(X)


def recall(found: sparse.csr_array, true: sparse.csr_array) -> float:
    """The share of the true neighbours that were found. One that is just as near will do."""
    if true.nnz == 0:
        return 1.0
    farthest = np.full(true.shape[0], np.inf)  # the least cosine of each row's true neighbours
    np.minimum.at(farthest, true.tocoo().row, true.data)
    rows = found.tocoo().row
    near_enough = found.data >= farthest[rows] - 1e-6
    hits = np.bincount(rows[near_enough], minlength=true.shape[0])
    return float(np.minimum(hits, np.diff(true.indptr)).sum() / true.nnz)


class ExactIndex:
    """Compares each query with every row. Ties go to the earlier row."""

    def __init__(self, X: Matrix) -> None:
        self.X = X
        # A blend is stored as sparse, but its embeddings are many times quicker as dense rows.
        self._dense_columns = embedding_columns(X) if sparse.issparse(X) else slice(0, 0)
        rest, self._embeddings = self._parts(X)
        self._transposed = rest.T.tocsr() if sparse.issparse(X) else X.T

    def _parts(self, X: Matrix) -> tuple[Matrix, Floats | None]:
        columns = self._dense_columns
        if columns.start == columns.stop:
            return X, None
        return X[:, np.delete(np.arange(X.shape[1]), columns)], dense(X[:, columns])

    def search(self, n_neighbors: int, queries: Matrix | None = None) -> sparse.csr_array:
        rows, embeddings = self._parts(self.X if queries is None else queries)

        def search_block(some: slice) -> sparse.csr_array:
            S = dense_product(rows[some], self._transposed)
            if embeddings is not None and self._embeddings is not None:
                S += embeddings[some] @ self._embeddings.T
            if queries is None:
                np.fill_diagonal(S[:, some.start :], 0)
            return largest(S, n_neighbors)

        pieces = blocks(rows.shape[0], self.X.shape[0], 1_000_000)
        return sparse.vstack(in_threads(search_block, pieces, "Neighbours"), format="csr")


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
