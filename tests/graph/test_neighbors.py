import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.neighbors import kneighbors_graph

from ssl_lib import knn_graph
from ssl_lib._utils.linalg import blocks
from ssl_lib.graph import neighbors


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, np.float32, lambda X: 1000 * X])
def test_it_agrees_with_scikit_learn_across_blocks(rng, form, monkeypatch):
    monkeypatch.setattr(neighbors, "blocks", lambda n, size, _: blocks(n, size, 200))
    X, k = rng.normal(size=(30, 4)), int(rng.integers(1, 25))
    theirs = kneighbors_graph(X, k, mode="distance", metric="cosine")
    theirs.data = np.maximum(1 - theirs.data, 0)
    W = knn_graph(form(X), k)
    assert_allclose(W.toarray(), theirs.maximum(theirs.T).toarray(), atol=1e-6)
    assert (W != W.T).nnz == 0
    assert W.data.min() > 0


def test_a_large_k_gives_every_neighbour(awkward):
    cosines = (awkward @ awkward.T).toarray()
    np.fill_diagonal(cosines, 0)
    assert_allclose(knn_graph(awkward, 100).toarray(), cosines)


def test_ties_go_to_the_earlier_row_so_copies_stay_sparse():
    W = knn_graph(np.ones((50, 1)), 2)
    assert W[[49]].indices.tolist() == [0, 1]
    assert W.nnz <= 2 * 50 * 2


def test_one_document():
    assert knn_graph([[1.0]], 3).nnz == 0


def test_scikit_learn_accepts_the_graph():
    from sklearn.manifold import spectral_embedding

    W = knn_graph(np.random.default_rng(0).random((40, 3)), 10)
    assert spectral_embedding(W, n_components=2, random_state=0).shape == (40, 2)


@pytest.mark.parametrize("k", [0, -1, 2.5, True])
def test_a_bad_k_is_refused(k):
    with pytest.raises(ValueError, match="n_neighbors"):
        knn_graph(np.eye(3), k)


def test_an_entry_stored_in_two_parts_counts_as_their_sum():
    X = sparse.csr_array(([1.0, 2, 4, 1], [0, 0, 1, 0], [0, 3, 4]), (2, 2))
    assert knn_graph(X, 1)[0, 1] == pytest.approx(0.6)
    assert X.nnz == 4


@pytest.mark.parametrize("index_type", [np.int32, np.int64])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_queries_may_be_stored_otherwise_than_the_rows(index_type, dtype):
    queries = sparse.csr_array(np.array([[0.6, 0.8]], dtype))
    queries.indices = queries.indices.astype(index_type)
    queries.indptr = queries.indptr.astype(index_type)
    found = neighbors.index(sparse.csr_array(np.eye(2))).search(1, queries)
    assert_allclose(found.toarray(), [[0, 0.8]], rtol=1e-6)
