"""`build_graph`, against its formulas in dense NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from ssl_lib import build_graph


def nearest(S, k):
    return S * (np.sort(S, axis=1)[:, [-k]] <= S)


def test_lsa_keeps_the_shared_columns_and_centres_them(rng):
    """With few columns the projection is only a rotation, which the cosines do not see."""
    shared = rng.random((32, 6))
    X = normalize(np.hstack([shared, np.diag(rng.random(32))]))
    points = build_graph(X).points
    expected = normalize(normalize(shared) - normalize(shared).mean(axis=0))
    assert_allclose(points.Z @ points.Z.T, expected @ expected.T, atol=1e-5)
    shares = np.square(X[:, :6]).sum(axis=1)
    assert_allclose(points.familiar, np.minimum(shares / np.median(shares), 1), atol=1e-5)


@pytest.mark.parametrize(("options", "smoothing"), [({}, 0.8), ({"smoothing": 0.3}, 0.3)])
def test_feature_propagation_for_old_and_new_documents(rng, options, smoothing):
    X, new = normalize(rng.random((32, 6))), normalize(rng.random((4, 6)))
    graph = build_graph(X, **options)
    directed = nearest(X @ X.T - np.eye(32), 5)  # log2(32) neighbours
    W = (directed + directed.T) / 2
    hubness = np.sqrt(W.sum(axis=1))
    H = Z = graph.points.Z
    for _ in range(6):
        H = smoothing * normalize(W / hubness, "l1") @ H + (1 - smoothing) * Z
    assert_allclose(graph.points.H, normalize(H), atol=1e-5)

    placed = graph.place(new)
    P = normalize(nearest(new @ X.T, 5) / hubness, "l1")
    assert_allclose(placed.H, normalize(smoothing * P @ H + (1 - smoothing) * placed.Z), atol=1e-5)
    assert_allclose(graph.place(X).Z, Z, atol=1e-5)


def test_without_smoothing_the_vectors_stay(awkward):
    points = build_graph(awkward, smoothing=0).points
    assert_allclose(points.H, points.Z, atol=1e-6)


@pytest.mark.parametrize("smoothing", [-0.1, 1, np.nan])
def test_a_bad_smoothing_is_refused(smoothing):
    with pytest.raises(ValueError, match="smoothing"):
        build_graph(np.eye(3), smoothing=smoothing)


def test_copies_share_a_node_and_an_empty_row_has_none():
    graph = build_graph([[0, 0], [1, 2], [1, 0], [2, 4], [1, -0.0]])
    assert graph.node.tolist() == [-1, 0, 1, 0, 1]
    assert graph.first_rows.tolist() == [1, 2]


def test_components_are_the_pieces_that_shared_columns_join(rng):
    X = sparse.random_array((150, 200), density=0.008, rng=rng).tocsr()
    graph = build_graph(X)
    piece = connected_components(X[graph.first_rows] @ X[graph.first_rows].T)[1]
    assert_array_equal(graph.component[:, None] == graph.component, piece[:, None] == piece)


def test_a_shared_column_joins_groups_that_are_not_neighbours(rng):
    X = sparse.block_diag([1 + rng.random((40, 4)) for _ in range(3)]).toarray()
    X[0, 4] = 0.01
    component = build_graph(X).component
    assert component[0] == component[40] != component[80]
