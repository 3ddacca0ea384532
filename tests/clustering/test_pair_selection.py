"""Each term of a question's worth, on beliefs written by hand.

Nodes 0 and 1 are sure of the two clusters, so they are the anchors.
"""

from types import SimpleNamespace

import numpy as np
import pytest

from ssl_lib import suggest_pairs
from ssl_lib.clustering.pair_selection import Criteria, OpenQuestions, ranked_pairs
from ssl_lib.constraints import pair_graph

NONE = np.empty((0, 2), dtype=int)


def ask(first, count, *, runs=None, edges=NONE, axes=None, group=None, **terms):
    """The pairs, from each node's belief in the `first` cluster. A term is off unless given."""
    n = len(first)
    beliefs = np.column_stack([first, 1 - np.array(first)]).clip(1e-6)
    H = np.eye(n)[np.arange(n) if axes is None else axes]
    points = SimpleNamespace(H=H, Z=np.zeros_like(H))
    graph = SimpleNamespace(points=points, neighbors=pair_graph(np.array(edges), n))
    questions = OpenQuestions(np.arange(n) if group is None else np.array(group), NONE)
    criteria = Criteria(**{"committee_weight": 0, "density_power": 0, "diversity": 0} | terms)
    embedding = beliefs if runs is None else np.column_stack([runs, 1 - np.array(runs)])
    offers = ranked_pairs(graph, np.log(beliefs), embedding, questions, count, criteria)
    return questions.take(offers, count).tolist()


def asked_about(first, count, **options):
    """The nodes set against an anchor, after the question about the anchors themselves."""
    return [node for node, _ in ask(first, count + 1, **options)[1:]]


def test_the_anchors_are_set_against_each_other_first():
    assert sorted(ask([1, 0, 0.5, 0.6], 1)[0]) == [0, 1]


def test_the_most_uncertain_come_first_and_each_once():
    assert asked_about([1, 0, 0.9, 0.5, 0.3], 3) == [3, 4, 2]


def test_an_anchor_comes_from_the_largest_group_however_typical_another():
    assert sorted(ask([1, 0, 0.9, 0.8], 1, group=[0, 1, 2, 2])[0]) == [1, 2]


def test_the_committee_raises_a_doubt_that_the_consensus_has_lost():
    first, runs = [1, 0, 0.9, 0.99], [1, 0, 0.9, 0.3]
    assert asked_about(first, 1, runs=runs) == [2]
    assert asked_about(first, 1, runs=runs, committee_weight=0.4) == [3]


def test_density_prefers_a_doubt_among_other_doubts():
    first, edges = [1, 0, 0.5, 0.6, 0.7, 0.7], [(2, 0), (2, 1), (3, 4), (3, 5)]
    assert asked_about(first, 1, edges=edges) == [2]
    assert asked_about(first, 1, edges=edges, density_power=0.35) == [3]


def test_density_prefers_an_answer_that_speaks_for_a_group():
    first, group = [1, 0, 0.5, 0.6, 0.65, 0.99, 0.99], [0, 1, 2, 3, 3, 0, 0]
    assert asked_about(first, 1, group=group) == [2]
    assert asked_about(first, 1, group=group, density_power=0.35) == [3]


def test_diversity_passes_over_a_document_like_the_last():
    first, axes = [1, 0, 0.5, 0.55, 0.7], [0, 1, 2, 2, 3]
    assert asked_about(first, 2, axes=axes) == [2, 3]
    assert asked_about(first, 2, axes=axes, diversity=0.9) == [2, 4]


@pytest.mark.parametrize("name", ["committee_weight", "density_power", "diversity"])
def test_each_term_is_a_checked_keyword_of_suggest_pairs(news, name):
    X = news[1]
    assert suggest_pairs(X, 5, 20, **{name: 0}).tolist() != suggest_pairs(X, 5, 20).tolist()
    with pytest.raises(ValueError, match=name):
        suggest_pairs(X, 5, 20, **{name: 1.5})
