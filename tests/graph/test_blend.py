"""The graph of rows that hold words and an embedding."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.preprocessing import normalize

from ssl_lib import build_graph, knn_graph
from ssl_lib.graph.blend import embedding_columns

ALPHA = 0.7


@pytest.fixture
def halves(rng):
    words = rng.random((40, 150)) * (rng.random((40, 150)) < 0.08)
    words[:, 0] += 0.01  # so that no row is empty
    return normalize(words), normalize(rng.normal(0.3, 1, (40, 12)))


def blended(words, embeddings):
    return sparse.csr_array(np.hstack([(1 - ALPHA) ** 0.5 * words, ALPHA**0.5 * embeddings]))


def test_the_embedding_is_found_wherever_it_stands(halves):
    words, embeddings = halves
    embeddings[:, [0, -1]] = abs(embeddings[:, [0, -1]])  # as happens in a small corpus
    X = blended(words, embeddings)
    assert embedding_columns(X) == embedding_columns(X.toarray()) == slice(150, 162)
    assert embedding_columns(np.hstack([embeddings, words[:, 1:]])) == slice(0, 12)
    assert embedding_columns(np.pad(embeddings, [(0, 0), (1, 1)])) == slice(0, 14)


def test_words_are_no_embedding_even_if_hashed_with_signs(halves, rng):
    words = halves[0]
    assert embedding_columns(words) == slice(0, 0)
    assert embedding_columns(words * rng.choice([-1, 1], words.shape)) == slice(0, 0)


def test_points_hold_the_two_halves(halves):
    words, embeddings = halves
    centred = (embeddings - embeddings.mean(axis=0)) / np.sqrt(embeddings.var(axis=0).sum())
    X = blended(words, embeddings)
    graph = build_graph(X)
    for points, rows in [(graph.points, slice(None)), (graph.place(X[:3]), slice(3))]:
        assert_allclose(points.words.toarray(), words[rows], atol=1e-6)
        assert_allclose(points.embeddings, centred[rows], atol=1e-6)
        assert_allclose(points.Z, graph.points.Z[rows], atol=1e-3)

    of_words, of_embeddings = build_graph(words).points, build_graph(embeddings).points
    assert of_words.embeddings.shape == of_embeddings.words.shape == (40, 0)
    assert_allclose(of_embeddings.embeddings, centred, atol=1e-6)


def test_neighbours_are_by_the_blend_of_each_halfs_own_lsa(halves):
    Z_words, Z = (build_graph(half).points.Z for half in halves)
    S = (1 - ALPHA) * Z_words @ Z_words.T + ALPHA * Z @ Z.T
    graph = build_graph(blended(*halves))
    assert_allclose(graph.points.Z @ graph.points.Z.T, S, atol=1e-4)
    rows, columns = graph.neighbors.nonzero()
    assert_allclose(graph.neighbors[rows, columns], S[rows, columns], atol=1e-4)
    np.fill_diagonal(S, 0)
    assert_array_equal(graph.neighbors.argmax(axis=1), S.argmax(axis=1))


def test_knn_graph_of_a_blend_is_that_of_its_dense_rows(halves):
    X = blended(*halves)
    for queries in (None, X[:5]):
        expected = knn_graph(X.toarray(), 4, queries=queries).toarray()
        assert_allclose(knn_graph(X, 4, queries=queries).toarray(), expected, atol=1e-12)
