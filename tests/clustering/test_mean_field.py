import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import softmax

from ssl_book.toys import HEADLINES
from ssl_lib import ConstrainedClustering, TextEncoder, build_graph
from ssl_lib.clustering.factor_graph import build_factor_graph
from ssl_lib.clustering.hyperparameters import DEFAULTS, Hyperparameters
from ssl_lib.clustering.mean_field import LinkSpreading, MeanField

NONE = np.empty((0, 2), dtype=int)


def dense_field(graph, Q, balance=0.4, global_weight=0.3):
    """The field as the book writes it, for Q of documents by clusters."""
    W = (graph.neighbors + graph.neighbors.T).toarray()
    local = W / np.sqrt(np.outer(W.sum(1), W.sum(1)))
    everyone = graph.points.H @ graph.points.H.T * (1 - np.eye(len(W)))
    A = local + global_weight * everyone * np.linalg.norm(local) / np.linalg.norm(everyone)
    f = A @ Q / (Q.mean(axis=0) + 0.001) ** balance
    f -= f.mean(axis=1, keepdims=True)
    return f * 2 * (1 + np.log(Q.shape[1])) / (f.max(axis=1).mean() + 1e-4)


@pytest.mark.parametrize("keywords", [{}, {"balance": 0}, {"balance": 1}, {"global_weight": 0}])
def test_two_steps_of_each_run_are_those_of_the_dense_formula(rng, keywords):
    graph = build_graph(rng.random((30, 6)))
    links = build_factor_graph(graph.node, NONE, NONE, 0)
    runs = rng.dirichlet([3, 1, 0.5], size=(2, 30))
    found, _ = MeanField(graph, links, Hyperparameters(**keywords)).iterate(runs.mT, 2)
    for Q, result in zip(runs, found, strict=True):
        for _ in range(2):
            Q = 0.3 * Q + 0.7 * softmax(dense_field(graph, Q, **keywords), axis=1)
        assert_allclose(result.T, Q, atol=1e-4)


def test_the_estimators_beliefs_are_a_fixed_point():
    X = TextEncoder().fit_transform(HEADLINES)
    model = ConstrainedClustering(2).fit(X)
    first = np.where(model.labels_ == 0, model.confidence_, 1 - model.confidence_)
    Q = np.column_stack([first, 1 - first])
    assert_allclose(softmax(dense_field(build_graph(X), Q), axis=1), Q, atol=2e-3)


def test_a_group_with_no_edge_to_the_rest_joins_the_cluster_that_it_resembles(rng):
    """The third group has no leaning, and only the global similarity can give it one."""
    start = np.hstack([np.eye(2)[:, np.arange(80) // 40], np.full((2, 40), 0.5)])[None]
    for side in (0, 1):
        centres = np.eye(3, 8)
        centres[2, side] = 1
        graph = build_graph(centres.repeat(40, axis=0) + rng.normal(0, 0.02, (120, 8)))
        links = build_factor_graph(graph.node, NONE, NONE, 0)
        fields = [MeanField(graph, links, s) for s in (Hyperparameters(global_weight=0), DEFAULTS)]
        local, both = (f.iterate(start, 2)[0][0, side, 80:] for f in fields)
        assert_allclose(local, 0.5, atol=0.01)
        assert both.min() > 0.6


def test_link_spreading_reaches_the_optimum_of_a_ridge_logistic_regression(rng):
    """Here the links have settled the clusters of all 40 nodes, so they act as labels."""
    H = build_graph(rng.normal(size=(40, 4))).points.H
    Y = np.eye(2)[rng.integers(2, size=40)]
    links = build_factor_graph(np.arange(40), NONE, np.arange(40).reshape(20, 2), 0)
    spreading = LinkSpreading(H, links, strength=2, n_runs=1, n_clusters=2)
    for _ in range(200):
        field = np.zeros((1, 2, 40))
        spreading.add_to(field)
        spreading.learn(field, Y.T[None])

    def loss(b):
        return b @ b / 4 - (Y * np.log(softmax(H @ b.reshape(-1, 2), axis=1))).sum()

    best = minimize(loss, np.zeros(2 * H.shape[1])).x.reshape(-1, 2)
    assert_allclose(field[0].T, H @ best, atol=1e-3)


def test_a_surprising_link_moves_the_documents_like_its_ends(rng):
    """A third group lies between two others. One of its 20 is linked to the first or the second."""
    X = np.eye(8)[np.arange(100) // 40] + rng.normal(0, 0.05, (100, 8))
    graph = build_graph(X)
    start = np.hstack([np.eye(2)[:, np.arange(80) // 40], np.full((2, 20), 0.5)])[None]
    for side in (0, 1):
        links = build_factor_graph(graph.node, np.array([(40 * side, 80)]), NONE, 0)
        fields = [MeanField(graph, links, Hyperparameters(link_spread=s)) for s in (0, 2)]
        without, spread = (f.iterate(start, 2)[0][0, side, 81:].mean() for f in fields)
        assert spread > without + 0.1
