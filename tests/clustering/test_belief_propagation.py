from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from ssl_book.pairs import random_pairs
from ssl_lib.clustering.belief_propagation import BeliefPropagation
from ssl_lib.clustering.cluster_count import joining_path
from ssl_lib.clustering.dsatur import backtrack
from ssl_lib.clustering.factor_graph import build_factor_graph
from ssl_lib.clustering.graph_colouring import fewest_clusters
from ssl_lib.constraints import pair_graph
from ssl_lib.graph.document_graph import build_graph
from ssl_lib.graph.neighbors import index
from ssl_lib.graph.top_k import strongest


@pytest.mark.parametrize("error_rate", [0, 0.1])
def test_on_a_tree_the_beliefs_are_the_exact_posterior(rng, error_rate):
    n, k = 7, 3
    pairs = np.array([(rng.integers(i), i) for i in range(1, n)])
    same, field = rng.random(n - 1) < 0.4, rng.normal(size=(n, k))
    links = build_factor_graph(np.arange(n), pairs[same], pairs[~same], error_rate)
    stack = BeliefPropagation(links, 1, k).logits(field.T[None], sweeps=40)
    logits = stack[0].T[links.variable_of_node]

    every = np.array(list(product(range(k), repeat=n)))
    agrees = (every[:, pairs[:, 0]] == every[:, pairs[:, 1]]) == same
    weight = np.exp(field[np.arange(n), every].sum(axis=1))
    weight *= np.where(agrees, 1 - error_rate, error_rate).prod(axis=1)
    exact = np.einsum("p,pnk->nk", weight, np.eye(k)[every]) / weight.sum()
    assert_allclose(softmax(logits, axis=1), exact, atol=1e-4)


def test_backtracking_agrees_with_trying_everything(rng):
    every = np.array(list(product(range(3), repeat=8)))
    for _ in range(20):
        pairs = random_pairs(8, rng.integers(10, 19), rng)
        found, finished = backtrack(pair_graph(pairs, 8), rng.random((8, 3)), max_tries=10_000)
        assert finished
        assert (found is not None) == np.ptp(every[:, pairs], axis=2).all(axis=1).any()
        assert found is None or np.ptp(found[pairs], axis=1).all()


@pytest.mark.parametrize(
    ("graph", "chromatic_number"),
    [
        (nx.empty_graph(3), 1),
        (nx.cycle_graph(40), 2),
        (nx.petersen_graph(), 3),
        (nx.mycielski_graph(4), 4),
        (nx.Graph(combinations(range(9), 2)), 9),
    ],
)
def test_the_fewest_clusters_of_well_known_graphs(graph, chromatic_number):
    pairs = np.array(graph.edges, dtype=int).reshape(-1, 2)
    assert fewest_clusters(pairs, len(graph), np.random.default_rng(0)) == chromatic_number


def test_inside_less_chance_is_the_modularity_of_networkx(rng):
    graph, cluster = build_graph(rng.random((40, 6))), rng.integers(3, size=40)
    inside, chance = joining_path(graph.neighbors, cluster, 3)[2]
    network = nx.from_scipy_sparse_array(graph.neighbors + graph.neighbors.T)
    parts = [np.flatnonzero(cluster == c) for c in range(3)]
    assert inside - chance == pytest.approx(nx.community.modularity(network, parts), abs=1e-6)


def test_a_wide_search_cut_down_is_the_narrow_search(rng):
    X = rng.integers(2, size=(30, 5)) * 1.0  # many ties, and some rows with few neighbours
    assert (strongest(index(X).search(9), 3) != index(X).search(3)).nnz == 0


def test_random_pairs_reach_every_pair_once(rng):
    assert sorted(map(tuple, random_pairs(9, 99, rng))) == list(combinations(range(9), 2))
