"""Keeping the largest similarities of each row."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_lib._utils.validation import Floats, Ints


def nearest(S: Floats, n_neighbors: int, documents: Ints | None = None) -> sparse.csr_array:
    """Each row's `n_neighbors` largest similarities, as a directed graph.

    Row i of S belongs to `documents[i]` (by default to document i), which is not its own
    neighbour. Nor is a document of similarity 0 or less. Ties go to the earlier document.
    """
    S = S.copy()
    S[np.arange(len(S)), np.arange(len(S)) if documents is None else documents] = 0
    return largest(S, n_neighbors)


def among_largest(S: Floats, count: int) -> NDArray[np.bool_]:
    """Where each row has its `count` largest entries above 0. Ties go to the earlier column."""
    k = min(count, S.shape[1])
    cut = np.maximum(np.partition(S, -k, axis=1)[:, -k], np.finfo(S.dtype).tiny)
    keep = cut[:, None] <= S
    excess = keep.view(np.uint8).sum(axis=1, dtype=np.int32) - k
    for row in np.flatnonzero(excess > 0):
        keep[row, np.flatnonzero(S[row] == cut[row])[-excess[row] :]] = False
    return keep


def largest(S: Floats, count: int) -> sparse.csr_array:
    """S with only the entries that are `among_largest`."""
    kept, n = np.flatnonzero(among_largest(S, count)), S.shape[1]
    index = sparse.get_index_dtype(maxval=S.size)
    starts = np.searchsorted(kept, n * np.arange(len(S) + 1)).astype(index)
    return sparse.csr_array((S.ravel()[kept], kept.astype(index) % n, starts), shape=S.shape)


def largest_of(S: Floats, columns: NDArray[np.integer], count: int, width: int) -> sparse.csr_array:
    """As `largest`, where S[i, j] stands in the column `columns[i, j]` of a wider matrix."""
    kept = largest(S, count)
    found = np.broadcast_to(columns, S.shape)[kept.nonzero()].astype(kept.indices.dtype)
    return sparse.csr_array((kept.data, found, kept.indptr), (len(S), width))


def strongest(W: sparse.csr_array, count: int) -> sparse.csr_array:
    """As `largest`, for a sparse matrix whose rows are all short."""
    counts = np.diff(W.indptr)
    stored = np.arange(max(counts.max(), 1)) < counts[:, None]
    weights, columns = np.zeros(stored.shape, W.dtype), np.zeros(stored.shape, W.indices.dtype)
    weights[stored], columns[stored] = W.data, W.indices
    return largest_of(weights, columns, count, W.shape[1])
