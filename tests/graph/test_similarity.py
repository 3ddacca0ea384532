import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist, jensenshannon

from ssl_lib import blend_similarity


def test_the_blend_agrees_with_scipy(rng):
    X, alpha = rng.random((9, 5)), rng.random()
    P = rng.random((9, 4)) * (rng.random((9, 4)) < 0.6) + np.eye(4)[rng.integers(4, size=9)]
    P /= P.sum(axis=1, keepdims=True)
    latent = 1 - cdist(P, P, lambda p, q: jensenshannon(p, q, base=2) ** 2)
    expected = alpha * latent + (1 - alpha) * (1 - cdist(X, X, "cosine"))
    assert_allclose(blend_similarity(X, P, alpha), expected, atol=1e-12)
    assert_allclose(blend_similarity(sparse.csr_matrix(1000 * X), P, alpha), expected, atol=1e-12)


def test_the_blend_is_exactly_symmetric_across_blocks():
    rng = np.random.default_rng(0)
    X = sparse.random_array((300, 40), density=0.3, rng=rng) + sparse.eye_array(300, 40)
    P = rng.dirichlet(np.ones(20), 300)
    S = blend_similarity(X, P, 0.5)
    assert (S == S.T).all()
    latent = 1 - cdist(P, P, "jensenshannon") ** 2 / np.log(2)
    assert_allclose(blend_similarity(X, P, 1), latent, atol=1e-12)


def test_no_shared_topic_and_opposite_vectors_give_zero():
    assert_allclose(blend_similarity([[1, 0], [-1, 0]], np.eye(2), 0.5), np.eye(2), atol=1e-15)


def test_awkward_documents(awkward):
    S = blend_similarity(awkward, np.full((6, 2), 0.5), 0.25)
    assert_allclose(S, 0.25 + 0.75 * (awkward @ awkward.T).toarray())


@pytest.mark.parametrize(
    ("X", "P", "alpha", "cause"),
    [
        (np.eye(2), np.eye(2), 1.1, "alpha"),
        (np.eye(2), np.eye(2), np.nan, "alpha"),
        ([[1, 0], [0, np.nan]], np.eye(2), 0.5, "tfidf has NaN or infinity in row 1"),
        (np.eye(3), np.eye(2), 0.5, "3 rows"),
        (np.eye(2), [[1, 0], [2, 1]], 0.5, "Row 1 of topics sums to 3"),
        (np.eye(2), [[1, 0], [2, -1]], 0.5, r"negative entry at \(1, 1\)"),
        (sparse.eye_array(200_000), np.ones((200_000, 1)), 0.5, "320.0 GB.*knn_graph"),
    ],
)
def test_refusals(X, P, alpha, cause):
    with pytest.raises(ValueError, match=cause):
        blend_similarity(X, P, alpha)
