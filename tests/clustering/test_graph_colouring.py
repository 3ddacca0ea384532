from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest

from ssl_book.pairs import random_pairs
from ssl_lib.clustering import graph_colouring
from ssl_lib.clustering.assignment import assign_rows
from ssl_lib.clustering.dsatur import backtrack
from ssl_lib.clustering.factor_graph import build_factor_graph
from ssl_lib.clustering.graph_colouring import colour, fewest_clusters
from ssl_lib.constraints import pair_graph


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


def test_tabu_search_alone_finds_a_planted_colouring(rng, monkeypatch):
    """So many edges leave few colourings, and a search that only descends gets stuck."""
    monkeypatch.setattr(graph_colouring, "backtrack", lambda *_: (None, False))
    pairs = random_pairs(60, 330, rng)
    pairs = pairs[pairs[:, 0] % 4 != pairs[:, 1] % 4]
    found = colour(rng.random((60, 4)), pairs, np.arange(60), rng)
    assert np.ptp(found[pairs], axis=1).all()


def test_a_colouring_is_made_to_suit_the_logits(monkeypatch):
    """On the path 0 - 1 - 2, vertices 0 and 1 want one colour, and 1 is the readier to yield."""
    logits = np.array([[9.0, 0, 0], [5, 4, 0], [0, 0, 3]])
    monkeypatch.setattr(graph_colouring, "tabu_search", lambda *_: np.array([1, 0, 1]))
    found = colour(logits, np.array([(0, 1), (1, 2)]), np.arange(3), np.random.default_rng(0))
    assert found.tolist() == [0, 1, 2]


def test_an_empty_cluster_gets_the_document_that_loses_least():
    logits = np.array([[5.0, 0, 0], [5, 0, 4], [5, 0, 1], [0, 5, 4.9]])  # the last is alone
    none = np.empty((0, 2), dtype=int)
    links = build_factor_graph(np.arange(4), none, none, 0)
    labels, _ = assign_rows(logits, links, np.random.default_rng(0))
    assert labels.tolist() == [0, 1, 0, 2]
