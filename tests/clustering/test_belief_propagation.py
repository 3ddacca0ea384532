from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from ssl_book.pairs import random_pairs
from ssl_lib.clustering.belief_propagation import BeliefPropagation
from ssl_lib.clustering.factor_graph import build_factor_graph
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


def test_rows_nodes_and_variables_of_a_small_case():
    """Rows 0 and 2 are copies, and rows 4 and 5 are empty."""
    node = np.array([0, 1, 0, 2, -1, -1])
    links = build_factor_graph(node, np.array([(1, 3)]), np.array([(3, 4)]), 0)
    assert links.variable_of_row.tolist() == [0, 1, 0, 1, 2, -1]
    assert links.members.toarray().tolist() == [[1, 0, 0], [0, 1, 1], [0, 0, 0]]
    assert links.hard_cannot_links.tolist() == [[1, 2]]


def test_a_large_group_yields_to_a_cannot_link():
    """Two groups of 50 lean the same way. Their summed logits would drown any finite message."""
    must = np.array([(i, i + 1) for i in range(99) if i != 49])
    links = build_factor_graph(np.arange(100), must, np.array([(0, 50)]), 0)
    field = np.tile([[3.0], [0]], 100)
    field[0, 50:] = 1
    logits = BeliefPropagation(links, 1, 2).logits(field[None], sweeps=40)
    assert softmax(logits[0], axis=0)[0].sum() == pytest.approx(1, abs=0.01)


def test_a_wide_search_cut_down_is_the_narrow_search(rng):
    X = rng.integers(2, size=(30, 5)) * 1.0  # many ties, and some rows with few neighbours
    assert (strongest(index(X).search(9), 3) != index(X).search(3)).nnz == 0


def test_random_pairs_reach_every_pair_once(rng):
    assert sorted(map(tuple, random_pairs(9, 99, rng))) == list(combinations(range(9), 2))
