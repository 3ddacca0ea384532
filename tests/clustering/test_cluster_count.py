import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from ssl_lib import build_graph
from ssl_lib.clustering.cluster_count import joining_path


def test_coverage_less_expected_is_the_modularity_of_networkx(rng):
    graph, cluster = build_graph(rng.random((40, 6))), rng.integers(3, size=40)
    coverage, expected = joining_path(graph.neighbors, cluster, 3)[2]
    network = nx.from_scipy_sparse_array(graph.neighbors + graph.neighbors.T)
    parts = [np.flatnonzero(cluster == c) for c in range(3)]
    assert coverage - expected == pytest.approx(nx.community.modularity(network, parts), abs=1e-6)


def test_the_pieces_whose_edges_most_exceed_chance_are_joined_first():
    """On a path with the weights 4, 3 and 2, the lightest edge has the greatest lift: 18 / 5."""
    W = sparse.csr_array(sparse.diags_array([4.0, 3, 2], offsets=1))
    coverage = joining_path(W, np.arange(4), 4)[:, 0]
    assert_allclose(coverage, [1, 6 / 9, 2 / 9, 0])
