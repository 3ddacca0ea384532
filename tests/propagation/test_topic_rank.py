import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from ssl_lib import cosine_similarity, topic_rank


def pagerank(S, damping):
    graph = nx.from_numpy_array(S - np.diag(S.diagonal()))
    return list(nx.pagerank(graph, damping, tol=1e-14, max_iter=10_000).values())


@pytest.mark.parametrize("form", [np.array, sparse.coo_matrix])
def test_it_agrees_with_networkx(rng, form):
    S, damping = cosine_similarity(rng.normal(size=(15, 4))), rng.uniform(0, 0.95)
    assert_allclose(topic_rank(form(S), damping), pagerank(S, damping), atol=1e-10)


def test_awkward_graphs_and_the_input_is_left_alone(awkward):
    S = cosine_similarity(awkward)
    before = S.copy()
    r = topic_rank(S)
    assert_allclose(r, pagerank(S, 0.85), atol=1e-10)
    assert r.sum() == pytest.approx(1)
    assert_array_equal(S, before)


def test_one_document():
    assert_allclose(topic_rank([[1.0]]), [1])


def test_an_unfinished_walk_is_not_an_answer():
    with pytest.raises(RuntimeError, match="damping"):
        topic_rank([[0, 1, 0], [1, 0, 1], [0, 1, 0]], damping=1 - 1e-9)


@pytest.mark.parametrize("damping", [-0.1, 1, np.nan])
def test_a_bad_damping_is_refused(damping):
    with pytest.raises(ValueError, match="damping"):
        topic_rank(np.ones((2, 2)), damping)
