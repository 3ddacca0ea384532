from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ssl_lib
from ssl_lib import ConstrainedClustering, nmi, suggest_pairs


def open_questions(n, must, cannot):
    """Each row's group, and the pairs of groups that the answers leave open."""
    graph = nx.empty_graph(n)
    graph.add_edges_from(must)
    group = {i: min(part) for part in nx.connected_components(graph) for i in part}
    every = set(map(frozenset, combinations(set(group.values()), 2)))
    return group, every - {frozenset((group[i], group[j])) for i, j in cannot}


@pytest.mark.parametrize("error_rate", [0, 0.1])
def test_nothing_is_asked_that_follows_and_the_questions_run_out_only_at_the_end(rng, error_rate):
    X, truth, must, cannot = rng.random((14, 6)), rng.permutation(14) % 3, [], []
    while True:
        group, left = open_questions(14, must, cannot)
        pairs = suggest_pairs(X, 3, 4, must, cannot, error_rate=error_rate)
        asked = {frozenset((group[i], group[j])) for i, j in pairs}
        assert len(asked) == len(pairs) == min(4, len(left))
        assert asked <= left
        if not left:
            break
        for i, j in pairs:
            (must if truth[i] == truth[j] else cannot).append((i, j))
    labels = ConstrainedClustering(3).fit_predict(X, must_link=must, cannot_link=cannot)
    assert nmi(truth, labels) == pytest.approx(1)


def test_a_huge_budget_gives_every_pair_of_distinct_documents():
    texts = ["wheat corn", "", "corn oil", "wheat corn", "oil gas", "gas wheat"]
    X = ssl_lib.TextEncoder().fit_transform(texts)
    pairs = suggest_pairs(X, 2, 10**9)
    assert sorted(map(sorted, pairs.tolist())) == list(map(list, combinations([0, 2, 4, 5], 2)))
    assert suggest_pairs(X, 2, 0).shape == suggest_pairs(X, 1, 5).shape == (0, 2)


def test_an_answer_about_a_copy_settles_the_original():
    X = np.random.default_rng(0).random((4, 3))[[0, 1, 2, 3, 0, 1]]
    pairs = suggest_pairs(X, 2, 99, cannot_link=[(4, 5)])
    assert len(pairs) == 5
    assert not any({i % 4, j % 4} == {0, 1} for i, j in pairs)


def test_the_clusters_are_told_apart_and_then_the_doubtful_document_is_placed(rng):
    X = np.eye(10)[np.arange(60) // 30] + rng.normal(0, 0.05, (60, 10))
    X[7] = (X[:30].mean(axis=0) + X[30:].mean(axis=0)) / 2
    first, second = suggest_pairs(X, 2, 2)
    assert sorted(first // 30) == [0, 1]
    assert 7 in second
    assert 7 not in first


def test_a_seed_repeats_and_a_graph_can_be_shared(rng):
    X = rng.random((50, 8))
    graph = ssl_lib.build_graph(X)
    assert_array_equal(suggest_pairs(X, 3, 9), suggest_pairs(X, 3, 9, graph=graph))
    with pytest.raises(ValueError, match="same X"):
        suggest_pairs(X[::-1], 3, 9, graph=graph)


def test_it_works_where_another_package_has_made_underflow_an_error(rng):
    X = np.eye(10)[np.arange(200) % 4] + rng.normal(0, 0.1, (200, 10))
    must = [(i, i + 4) for i in range(60)] + [(i, i + 1) for i in range(100, 180, 2)]
    with np.errstate(all="raise"):
        assert len(suggest_pairs(X, 4, 5, must)) == 5
        assert len(set(ConstrainedClustering(4).fit_predict(X, must_link=must))) == 4
