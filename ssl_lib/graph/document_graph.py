"""The graph that the suggesters and estimators share, and each document's place in it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import blocks, product, ratio, unit_length
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats, Ints, Matrix, check_matrix, dense
from ssl_lib.graph.laplacian import degrees
from ssl_lib.graph.lsa import Projection, fit_projection
from ssl_lib.graph.neighbors import Index, index
from ssl_lib.graph.top_k import strongest

STEPS = 6
WIDER = 3  # times as many neighbours for clustering as for smoothing


@dataclass(frozen=True, eq=False)
class Points:
    """Three unit vectors for each document.

    `X` is the document as given, `Z` its main directions, and `H` those smoothed over the graph.
    `familiar` is the share of its squared length that lies in columns that documents share,
    relative to the median document's, and at most 1.
    """

    X: Matrix
    Z: Floats
    H: Floats
    familiar: Floats


@dataclass(frozen=True, eq=False)
class Graph:
    """The result of `build_graph`. Copies of a document share a node, and an empty one has none.

    `node` gives each row's node, or -1. Two nodes have the same connected `component` if a chain
    of shared columns joins them. Row i of `neighbors` holds the cosines of node i's nearest nodes:
    `WIDER` times the `n_neighbors` that smoothing uses.
    """

    node: Ints
    points: Points
    component: Ints
    n_neighbors: int
    neighbors: sparse.csr_array
    _keys: dict[bytes, int]
    _index: Index
    _projection: Projection
    _smoothed: Floats
    _hubness: Floats
    _smoothing: float

    @property
    def first_rows(self) -> Ints:
        """The first row of each node."""
        nodes, rows = np.unique(self.node, return_index=True)
        return rows[nodes >= 0]

    @property
    def embedding(self) -> Floats:
        """A short unit vector for each node, smoothed over the graph."""
        return self.points.H

    def find(self, X: Matrix) -> Ints:
        """The node of which each row is a copy, or -1."""
        return np.array([self._keys.get(key, -1) for key in _keys(self._like_mine(X))])

    def touched(self, X: Matrix) -> sparse.csr_array:
        """Rows by components: above 0 where the row shares a column with that component."""
        return sparse.csr_array(abs(self._like_mine(X)) @ self._columns_by_components)

    @cached_property
    def _columns_by_components(self) -> sparse.csr_array:
        nodes = np.arange(len(self.component))
        member = sparse.csr_array((np.ones(len(nodes), np.float32), (self.component, nodes)))
        return sparse.csr_array((member @ abs(self.points.X)).T)

    def place(self, X: Matrix) -> Points:
        """New documents, each smoothed by one step into the graph. The graph does not change."""
        X = self._like_mine(X)
        Z, familiar = self._projection(X)
        walk = _walk(self._index.search(self.n_neighbors, X), self._hubness)
        return Points(
            X, Z, unit_length(_smooth(Z, walk, self._smoothed, self._smoothing)), familiar
        )

    def _like_mine(self, X: Matrix) -> Matrix:
        return _unit_rows(X, sparse.issparse(self.points.X))


def build_graph(X: Matrix, *, exact: bool = False, smoothing: float = 0.8) -> Graph:
    """What the suggesters and the estimators need to know about X.

    Rows are compared by their cosine, as suits texts: a row and its multiples are one document.
    Each function builds it by default. To build it once, pass the result to them as `graph=`.
    A document is smoothed over log2(n) neighbours. Time and memory grow about as n, since a large
    corpus's neighbours are approximate: see `knn_graph`, which also explains `exact`.
    `smoothing` is the share of a document's vector that comes from its neighbours; 0 is none.

    Three attributes of the result are promised. `node` holds each row's node: copies share one,
    and an empty row has -1. `first_rows` holds the first row of each node, and `embedding` its
    smoothed vector.
    """
    if not 0 <= smoothing < 1:
        raise ValueError(f"smoothing must lie in [0, 1), not {smoothing}")
    X = _unit_rows(X)
    found = _keys(X)
    keys = {key: number for number, key in enumerate(dict.fromkeys(filter(None, found)))}
    if not keys:
        raise ValueError("Every row of X is zero: no document has a word")
    node = np.array([keys.get(key, -1) for key in found])
    if len(keys) < len(node):
        X = X[np.unique(node, return_index=True)[1][-len(keys) :]]
    k = max(2, round(np.log2(len(keys))))

    rows = index(X, exact)
    neighbors = rows.search(WIDER * k)
    chosen = strongest(neighbors, k)
    W = (chosen + chosen.T) / 2
    hubness = np.sqrt(degrees(W))
    projection, Z, familiar = fit_projection(X)
    walk, smoothed = _walk(W, hubness), Z
    for _ in progress(range(STEPS), "Smoothing"):
        smoothed = _smooth(Z, walk, smoothed, smoothing)
    points = Points(X, Z, unit_length(smoothed), familiar)
    component = _components(X, neighbors)
    return Graph(
        node, points, component, k, neighbors, keys, rows, projection, smoothed, hubness, smoothing
    )


def graph_for(X: Matrix, graph: Graph | None) -> Graph:
    """The graph of X: the one given, if it really is that."""
    if graph is None:
        return build_graph(X)
    if not isinstance(graph, Graph) or not np.array_equal(graph.find(X), graph.node):
        raise ValueError("graph must be the result of build_graph for this same X")
    return graph


def _smooth(own: Floats, walk: sparse.csr_array, theirs: Floats, smoothing: float) -> Floats:
    """Part of a document's own vector, and the rest from its neighbours' weighted mean."""
    smoothed = product(smoothing * walk, theirs)
    smoothed += (1 - smoothing) * own
    return smoothed


def _walk(W: sparse.csr_array, hubness: Floats) -> sparse.csr_array:
    """Rows that sum to 1, in which a document that is everyone's neighbour counts for less."""
    W = W @ sparse.diags_array(ratio(1, hubness))
    return (sparse.diags_array(ratio(1, degrees(W))) @ W).astype(np.float32).tocsr()


def _unit_rows(X: Matrix, as_sparse: bool | None = None) -> Matrix:
    """In float32, and stored as its density suggests, so that the form given cannot matter."""
    X = check_matrix(X, "X", single=True).astype(np.float32)
    if as_sparse is None:
        entries = np.count_nonzero(X.data if sparse.issparse(X) else X)
        as_sparse = bool(entries < X.shape[0] * X.shape[1] / 4)
    if as_sparse:
        X = sparse.csr_array(X)
        X.eliminate_zeros()
        X.data = X.data.astype(np.float64)
        X.data = unit_length(X).data.astype(np.float32)
        return X
    X = np.ascontiguousarray(dense(X))
    for some in blocks(*X.shape):
        X[some] = unit_length(X[some].astype(np.float64))
    return X


def _keys(X: Matrix) -> list[bytes]:
    """The same bytes for equal rows, and none for a row of zeros."""
    if not sparse.issparse(X):
        return [hashlib.sha256(row + 0).digest() if row.any() else b"" for row in X]
    entries = np.column_stack([X.data.view(np.int32), X.indices.astype(np.int32)])
    rows = pairwise(X.indptr.tolist())
    return [hashlib.sha256(entries[a:b].data).digest() if a < b else b"" for a, b in rows]


def _components(X: Matrix, neighbors: sparse.csr_array) -> Ints:
    """Neighbours share a column, so only the pieces of their graph are left to join."""
    from scipy.sparse.csgraph import connected_components

    if not sparse.issparse(X) and X.all(axis=0).any():
        return np.zeros(len(X), dtype=np.intp)
    count, piece = connected_components(neighbors, directed=False)
    X, last = sparse.csr_array(X), np.zeros(X.shape[1], piece.dtype)
    last[X.indices] = user = piece.repeat(np.diff(X.indptr))
    joins = user != (other := last[X.indices])
    edges = sparse.coo_array((np.ones(joins.sum()), (user[joins], other[joins])), (count, count))
    return connected_components(edges, directed=False)[1][piece]
