"""The graph that the suggesters and estimators share, and each document's place in it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import blocks, unit_length
from ssl_lib._utils.validation import Floats, Ints, Matrix, check_matrix, dense
from ssl_lib.graph.blend import BlendLSA, Centring, embedding_columns, fit_blend_lsa, split
from ssl_lib.graph.feature_propagation import PropagatedFeatures, propagate_features
from ssl_lib.graph.lsa import LSA, fit_lsa
from ssl_lib.graph.neighbors import Index, index
from ssl_lib.graph.top_k import strongest

WIDER = 3  # times as many neighbours for clustering as for smoothing


@dataclass(frozen=True, eq=False)
class Points:
    """Unit vectors for each document.

    `X` is the document as given, `Z` its LSA vector, and `H` that after feature propagation.
    `familiar` is the share of its squared length that lies in columns that documents share,
    relative to the median document's, and at most 1.

    `words` and `embeddings` are the two halves of `X`. The embeddings are dense, and centred on the
    corpus's mean, so their length is 1 only on average. A half that `X` lacks has no columns.
    """

    X: Matrix
    Z: Floats
    H: Floats
    familiar: Floats
    words: Matrix
    embeddings: Floats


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
    _lsa: LSA | BlendLSA
    _features: PropagatedFeatures
    _embedding_columns: slice
    _centring: Centring

    @property
    def first_rows(self) -> Ints:
        """The first row of each node."""
        return _first_rows(self.node)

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
        halves = split(X, self._embedding_columns)
        if isinstance(self._lsa, BlendLSA):
            Z, familiar = self._lsa.transform(halves)
            neighbors = self._index.search(self.n_neighbors, Z)
        else:
            Z, familiar = self._lsa.transform(X)
            neighbors = self._index.search(self.n_neighbors, X)
        H = unit_length(self._features.extend(Z, neighbors))
        embeddings = self._centring.apply(halves.embeddings)
        return Points(X, Z, H, familiar, halves.words, embeddings)

    def _like_mine(self, X: Matrix) -> Matrix:
        return _unit_rows(X, sparse.issparse(self.points.X))


def build_graph(X: Matrix, *, exact: bool = False, smoothing: float = 0.8) -> Graph:
    """What the suggesters and the estimators need to know about X.

    Rows are compared by their cosine, as suits texts: a row and its multiples are one document.
    Each function builds it by default. To build it once, pass the result to them as `graph=`.
    A document is smoothed over log2(n) neighbours. Time and memory grow about as n, since a large
    corpus's neighbours are approximate: see `knn_graph`, which also explains `exact`.
    `smoothing` is the share of a document's vector that comes from its neighbours; 0 is none.
    If X is a blend of words and embeddings, the two are reduced separately, and a document's
    neighbours are those of its reduced vector.

    Three attributes of the result are promised. `node` holds each row's node: copies share one,
    and an empty row has -1. `first_rows` holds the first row of each node, and `embedding` its
    smoothed vector.
    """
    if not 0 <= smoothing < 1:
        raise ValueError(f"smoothing must lie in [0, 1), not {smoothing}")
    X = _unit_rows(X)
    node, keys = _number_nodes(X)
    if len(keys) < len(node):
        X = X[_first_rows(node)]
    n_neighbors = max(2, round(np.log2(len(keys))))

    columns = embedding_columns(X)
    halves = split(X, columns)
    lsa, Z, familiar = fit_blend_lsa(halves) if halves.is_blend else fit_lsa(X)
    search_index = index(Z if halves.is_blend else X, exact)
    neighbors = search_index.search(WIDER * n_neighbors)
    features = propagate_features(Z, strongest(neighbors, n_neighbors), smoothing)
    centring = Centring.of(halves.embeddings)
    embeddings = centring.apply(halves.embeddings)
    return Graph(
        node=node,
        points=Points(X, Z, unit_length(features.H), familiar, halves.words, embeddings),
        component=_components(X, neighbors),
        n_neighbors=n_neighbors,
        neighbors=neighbors,
        _keys=keys,
        _index=search_index,
        _lsa=lsa,
        _features=features,
        _embedding_columns=columns,
        _centring=centring,
    )


def graph_for(X: Matrix, graph: Graph | None) -> Graph:
    """The graph of X: the one given, if it really is that."""
    if graph is None:
        return build_graph(X)
    if not isinstance(graph, Graph) or not np.array_equal(graph.find(X), graph.node):
        raise ValueError("graph must be the result of build_graph for this same X")
    return graph


def _number_nodes(X: Matrix) -> tuple[Ints, dict[bytes, int]]:
    """Each row's node, numbered as they first appear, and the node of each key."""
    row_keys = _keys(X)
    nodes: dict[bytes, int] = {}
    for key in row_keys:
        if key:
            nodes.setdefault(key, len(nodes))
    if not nodes:
        raise ValueError("Every row of X is zero: no document has a word")
    return np.array([nodes.get(key, -1) for key in row_keys]), nodes


def _first_rows(node: Ints) -> Ints:
    nodes, rows = np.unique(node, return_index=True)
    return rows[nodes >= 0]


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
        # Adding 0 turns -0.0, which has other bytes, into 0.0.
        return [hashlib.sha256(row + 0).digest() if row.any() else b"" for row in X]
    entries = np.column_stack([X.data.view(np.int32), X.indices.astype(np.int32)])
    rows = pairwise(X.indptr.tolist())
    return [hashlib.sha256(entries[a:b].data).digest() if a < b else b"" for a, b in rows]


def _components(X: Matrix, neighbors: sparse.csr_array) -> Ints:
    """The connected components of the graph in which rows that share a column are joined.

    That graph is too large to build. But neighbours share a column, so it is enough to join up
    the pieces of the neighbour graph.
    """
    from scipy.sparse.csgraph import connected_components

    if not sparse.issparse(X) and X.all(axis=0).any():  # every row has some one column
        return np.zeros(len(X), dtype=np.intp)
    n_pieces, piece = connected_components(neighbors, directed=False)
    X = sparse.csr_array(X)
    piece_of_entry = piece.repeat(np.diff(X.indptr))
    # Each column picks any one of the pieces that use it, and the others are joined to that.
    picked = np.zeros(X.shape[1], piece.dtype)
    picked[X.indices] = piece_of_entry
    partner = picked[X.indices]
    differs = piece_of_entry != partner
    ends = piece_of_entry[differs], partner[differs]
    joins = sparse.coo_array((np.ones(differs.sum()), ends), (n_pieces, n_pieces))
    _, component_of_piece = connected_components(joins, directed=False)
    return component_of_piece[piece]
