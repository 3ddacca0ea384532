"""The pieces that make a large graph quick, each against a plain dense computation."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from ssl_lib import GraphClassifier, build_graph, knn_graph
from ssl_lib._utils.linalg import product
from ssl_lib._utils.sparse_product import compiled, large_product
from ssl_lib._utils.validation import dense
from ssl_lib.graph import inverted_index, ivf_index, lsa, neighbors


def topical(rng, n, width=400, topics=12, length=12):
    """Unit rows whose terms come mostly from one topic's part of the columns, and the topics."""
    truth, own = rng.integers(topics, size=n), width // topics
    terms = truth[:, None] * own + rng.integers(own, size=(n, length))
    terms[:, 0] = rng.integers(width, size=n)
    entries = rng.random(terms.size) + 0.1, (np.arange(n).repeat(length), terms.ravel())
    return normalize(sparse.csr_array(entries, (n, width))), truth


def true_cosines(X, k):
    S = dense(X @ X.T)
    np.fill_diagonal(S, 0)
    return S, np.sort(S.clip(0), axis=1)[:, -k:]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_with_every_posting_read_the_search_is_exact(rng, dtype):
    X, k = topical(rng, 300)[0].astype(dtype), int(rng.integers(1, 40))
    X.data *= rng.choice([1, 1, 1, -1], X.nnz)
    X = sparse.csr_array(X * (np.arange(300) > 2)[:, None])  # and some empty rows
    found = inverted_index.Postings(X).search(k).toarray()
    S, best = true_cosines(X, k)
    assert_allclose(np.sort(found, axis=1)[:, -k:], best, atol=1e-6)
    assert_allclose(found[found != 0], S[found != 0], atol=1e-6)


@pytest.mark.parametrize("form", ["sparse", "dense"])
def test_a_bounded_search_finds_most_and_gives_true_cosines(rng, form, monkeypatch):
    monkeypatch.setattr(inverted_index, "READS", 1)
    monkeypatch.setattr(ivf_index, "CANDIDATES", 150)
    X = topical(rng, 2000, width=60, topics=4)[0]
    X, Index = (X, inverted_index.Postings) if form == "sparse" else (X.toarray(), ivf_index.Cells)
    index = Index(X)
    found, (S, best) = index.search(5).toarray(), true_cosines(X, 5)
    assert_array_equal(np.count_nonzero(found, axis=1), 5)
    assert_allclose(found[found != 0], S[found != 0])
    assert 0.8 < (found >= best[:, :1] - 1e-12).sum() / best.size < 1

    rows = rng.permutation(2000)[:30]
    together = index.search(5, X[rows]).toarray()
    assert_allclose(together[np.arange(30), rows], 1)
    assert_allclose(together[7:8], index.search(5, X[rows[7:8]]).toarray())


def test_past_the_limit_a_graph_keeps_its_neighbours_and_its_labels():
    X, truth = topical(np.random.default_rng(0), 9000)
    found, exact = knn_graph(X, 5), knn_graph(X, 5, exact=True)
    assert (found * exact).nnz > 0.99 * exact.nnz
    assert isinstance(build_graph(X)._index, inverted_index.Postings)
    model = GraphClassifier().fit(X[:8500], np.where(np.arange(8500) < 100, truth[:8500], -1))
    assert (model.transduction_ == truth[:8500]).mean() > 0.99
    assert pickle.loads(pickle.dumps(model)).score(X[8500:], truth[8500:]) > 0.99


def test_texts_made_from_a_template_still_find_their_twins(monkeypatch):
    """No term is rare and all weigh alike, so a few postings say nothing."""
    values = np.random.default_rng(0).integers(4, size=(4100, 40))
    twins = np.column_stack([(values[:, :1] + 1) % 4, values[:, 1:]])
    columns = (np.vstack([values, twins]) + 4 * np.arange(40)).ravel()
    X = sparse.csr_array((np.ones(len(columns)), columns, 40 * np.arange(8201)))
    assert np.mean(knn_graph(X, 3).diagonal(4100) > 0) > 0.95
    monkeypatch.setattr(neighbors, "RECALL", 0)
    assert np.mean(knn_graph(X, 3).diagonal(4100) > 0) < 0.7


def test_recall_by_hand():
    true = sparse.csr_array([[0, 0.5, 0.9, 0], [0, 0, 0, 0], [0.3, 0, 0, 0.2]])
    found = sparse.csr_array([[0, 0, 0.9, 0.5], [0, 0, 0, 0], [0.3, 0.1, 0, 0]])
    assert neighbors.recall(found, true) == 0.75


def test_a_loop_is_compiled_even_if_it_cannot_be_kept():
    assert compiled(eval("lambda x: x + 1"))(1) == 2  # it has no file, and so no folder


def test_an_entry_stored_in_two_parts_counts_as_their_sum():
    X = sparse.csr_array(([1.0, 2, 4, 1], [0, 0, 1, 0], [0, 3, 4]), (2, 2))
    assert knn_graph(X, 1)[0, 1] == pytest.approx(0.6)
    assert X.nnz == 4


def test_the_compiled_product(rng):
    A = sparse.random_array((rng.integers(1, 60), 30), density=rng.random() ** 2, rng=rng).tocsr()
    B = rng.normal(size=(30, rng.integers(1, 40)))
    assert_allclose(large_product(A, np.asfortranarray(B)), A.toarray() @ B, atol=1e-12)


@pytest.mark.parametrize("shape", [(3001, 200), (200, 3001), (701, 800)])
def test_a_dense_product_in_pieces_is_the_same_on_any_cores(shape):
    rng = np.random.default_rng(0)
    A, B = rng.random(shape[::-1], np.float32).T, rng.random((shape[1], 190), np.float32)
    with threadpool_limits(1):
        alone = product(A, B)
    assert_allclose(alone, A.astype(float) @ B, rtol=1e-5)
    assert alone.dtype == np.float32
    with threadpool_limits(2):
        assert_array_equal(product(A, B), alone)


def test_the_shortlist_holds_the_best_scores(rng):
    """One term, so that a document's score is its weight. The lists are in no order."""
    n, kept = int(rng.integers(1, 500)), int(rng.integers(1, 60))
    scores = (rng.integers(-5, rng.choice([3, 999]), n) + 0.5) / 999
    whole = [np.array(values, np.uint32) for values in ([0, 1], [0], [n], [0, n], range(n))]
    scratch = np.zeros(n), np.zeros((n, 2), np.uint32), np.zeros(1000, np.int64)
    found = np.zeros((1, kept), np.uint32)
    inverted_index._shortlist(*whole[:2], np.ones(1), *whole[2:], scores, *scratch, found)
    best = np.argsort(-scores, kind="stable")[: min(kept, (scores > 0).sum())]
    assert sorted(found[0]) == sorted(best) + [n] * (kept - len(best))
    assert not scratch[0].any()


@pytest.mark.parametrize("shape", [(60, 90), (90, 60)])
@pytest.mark.parametrize("form", [np.array, lambda X: sparse.csr_array(X, dtype=np.float32)])
def test_the_main_directions_are_the_singular_vectors(rng, shape, form, monkeypatch):
    monkeypatch.setattr(lsa, "DIMENSIONS", 5)
    X = rng.normal(size=(shape[0], 12)) * 0.8 ** np.arange(12) @ rng.normal(size=(12, shape[1]))
    span, mix, Z = lsa.main_directions(form(X))
    V, true = span @ mix, np.linalg.svd(X)[2][:5]
    assert_allclose(V @ V.T, true.T @ true, atol=1e-3)
    assert_allclose(Z, X @ V, atol=1e-3)


def test_islands_are_the_pieces_that_shared_columns_join(rng):
    X = sparse.random_array((150, 200), density=0.008, rng=rng).tocsr()
    graph = build_graph(X)
    piece = connected_components(X[graph.first_rows] @ X[graph.first_rows].T)[1]
    assert_array_equal(graph.component[:, None] == graph.component, piece[:, None] == piece)
