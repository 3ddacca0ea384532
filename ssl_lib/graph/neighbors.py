"""Nearest-neighbour graphs."""

import numpy as np
from scipy import sparse

from ssl_lib.basics.checks import Floats, Ints, Matrix, check_count, dense
from ssl_lib.graph.similarity import unit_rows

_BLOCK_ENTRIES = 4_000_000


def nearest(S: Floats, n_neighbors: int, documents: Ints | None = None) -> sparse.csr_array:
    """Each row's `n_neighbors` largest similarities, as a directed graph.

    Row i of S belongs to `documents[i]` (by default to document i), which is not its own
    neighbour. Nor is a document of similarity 0 or less. Ties go to the earlier document.
    """
    S = S.copy()
    m, n = S.shape
    S[np.arange(m), np.arange(m) if documents is None else documents] = 0
    k = min(n_neighbors, n)
    cut = np.maximum(np.partition(S, n - k, axis=1)[:, n - k], np.finfo(float).tiny)
    keep = cut[:, None] <= S
    counts = keep.sum(axis=1)
    for row in np.flatnonzero(counts > k):
        keep[row, np.flatnonzero(S[row] == cut[row])[k - counts[row] :]] = False
    index = sparse.get_index_dtype(maxval=S.size)
    starts = np.concatenate([[0], np.minimum(counts, k).cumsum()]).astype(index)
    kept = np.flatnonzero(keep)
    return sparse.csr_array((S.ravel()[kept], kept.astype(index) % n, starts), shape=S.shape)


def undirected(W: sparse.csr_array) -> sparse.csr_array:
    """Keep an edge if either end has it."""
    return W.maximum(W.T)


def knn_graph(X: Matrix, n_neighbors: int) -> sparse.csr_array:
    """The graph of Eriguchi and Kobayashi, section 2.1: sparse, symmetric, with cosine weights.

    w_ij is the cosine of rows i and j if either is among the other's `n_neighbors` nearest, and
    otherwise 0. There are no loops and no edges of cosine 0 or less, so a document may have
    fewer neighbours, or none. Ties go to the earlier row. Time grows as n², memory as n.
    """
    check_count(n_neighbors, "n_neighbors")
    X = unit_rows(X)
    n = X.shape[0]
    columns = X.T.tocsr() if sparse.issparse(X) else X.T
    blocks = np.array_split(np.arange(n), min(n, 1 + n * n // _BLOCK_ENTRIES))
    rows = [nearest(dense(X[block] @ columns), n_neighbors, block) for block in blocks]
    return undirected(sparse.vstack(rows, format="csr"))
