"""The inverted index and the IVF index, each against a plain dense computation."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.preprocessing import normalize

from ssl_lib import GraphClassifier, build_graph, knn_graph
from ssl_lib._utils.sparse_product import rows_of
from ssl_lib._utils.validation import dense
from ssl_lib.graph import inverted_index, ivf_index, neighbors
from ssl_lib.graph.inverted_index import InvertedIndex
from ssl_lib.graph.ivf_index import IVFIndex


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
    found = InvertedIndex.build(X).search(k).toarray()
    S, best = true_cosines(X, k)
    assert_allclose(np.sort(found, axis=1)[:, -k:], best, atol=1e-6)
    assert_allclose(found[found != 0], S[found != 0], atol=1e-6)


@pytest.mark.parametrize("form", ["sparse", "dense"])
def test_a_bounded_search_finds_most_and_gives_true_cosines(rng, form, monkeypatch):
    monkeypatch.setattr(inverted_index, "READS", 1)
    monkeypatch.setattr(ivf_index, "CANDIDATES", 150)
    X = topical(rng, 2000, width=60, topics=4)[0]
    if form == "sparse":
        index = InvertedIndex.build(X)
    else:
        X = X.toarray()
        index = IVFIndex.build(X)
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
    assert isinstance(build_graph(X)._index, InvertedIndex)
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


def test_the_effort_rises_until_the_trial_passes_and_else_the_search_is_exact(monkeypatch):
    monkeypatch.setattr(ivf_index, "CANDIDATES", 100)
    rng = np.random.default_rng(0)
    easy, harder, hopeless = (normalize(rng.normal(size=(2000, width))) for width in (3, 9, 200))
    assert neighbors.index(easy).effort == 1
    assert isinstance(neighbors.index(hopeless), neighbors.ExactIndex)

    index = neighbors.index(harder)
    assert index.effort > 1
    best = true_cosines(harder, 10)[1]
    assert (index.search(10).toarray() >= best[:, :1] - 1e-12).sum() > 0.88 * best.size


def test_more_effort_reads_more_postings(monkeypatch):
    monkeypatch.setattr(inverted_index, "READS", 1)
    X = topical(np.random.default_rng(0), 2000, width=60, topics=4)[0]
    index, true = InvertedIndex.build(X), neighbors.ExactIndex(X).search(5)
    assert neighbors.recall(index.search(5), true) < 0.99
    assert neighbors.recall(replace(index, effort=8).search(5), true) == 1


def test_postings_come_heaviest_first_and_equal_ones_in_no_order():
    X = np.column_stack([np.linspace(0.1, 0.9, 100), np.full(100, 0.3)])
    starts, documents, weights = InvertedIndex.build(sparse.csr_array(X)).postings
    assert starts.tolist() == [0, 100, 200]
    assert_array_equal(documents[:100], np.arange(100)[::-1])
    assert_array_equal(weights[:100], X[::-1, 0])
    assert documents[100:110].max() > 50


def test_the_budget_by_hand():
    X = np.ones((1000, 3))
    X[10:, 2] = 0  # a rare term, with 10 postings
    index = InvertedIndex.build(sparse.csr_array(normalize(X)))
    queries = sparse.csr_array([[0.4, 0.8, 0], [0, 0.5, 0.5]])
    assert_allclose(index._share_out(queries, 170), [10, 160, 160, 10], atol=1)


def test_the_shortlist_holds_the_best_scores(rng):
    """One term, so that a document's score is its weight. Its postings are in no order."""
    n, length = int(rng.integers(1, 500)), int(rng.integers(1, 60))
    scores = (rng.integers(-5, rng.choice([3, 999]), n) + 0.5) / 999
    postings = sparse.csr_array(scores[None])
    index = InvertedIndex(postings.T.tocsr(), rows_of(postings))
    best = np.argsort(-scores, kind="stable")[: min(length, (scores > 0).sum())]
    expected = sorted(best) + [n] * (length - len(best))
    twice = sparse.csr_array(np.ones((2, 1)))  # the first query must leave nothing behind
    assert index._shortlists(twice, length).tolist() == [expected, expected]
