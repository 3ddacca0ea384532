import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ssl_lib import ConstrainedClustering, build_graph, nmi
from ssl_lib.clustering import consensus
from ssl_lib.clustering.factor_graph import build_factor_graph
from ssl_lib.clustering.k_means import k_means_starts


def groups_in_order(rng, count, size=20):
    truth = np.arange(count).repeat(size)
    return np.eye(12)[truth] + rng.normal(0, 0.05, (len(truth), 12)), truth


def start_from(monkeypatch, partitions):
    """Give the runs these starts, in place of their own."""
    partitions = np.array(partitions)
    stack = np.eye(partitions.max() + 1, dtype=np.float32)[partitions].mT
    monkeypatch.setattr(consensus, "_starts", lambda *_: stack)
    return len(stack)


def test_the_consensus_is_right_though_every_run_is_wrong(rng, monkeypatch):
    """Each run puts another of the six groups on the wrong side, where it stays."""
    X, group = groups_in_order(rng, 6, size=30)
    truth = group // 3
    n_init = start_from(monkeypatch, [truth ^ (group == wrong) for wrong in range(6)])
    assert_array_equal(ConstrainedClustering(2, n_init=n_init).fit_predict(X), truth)


def test_the_run_that_foresees_the_answers_outweighs_the_majority(rng, monkeypatch):
    X, group = groups_in_order(rng, 4, size=40)
    usual, right = group // 2, group % 2
    n_init = start_from(monkeypatch, [usual, usual, right])
    must = [(0, 80), (1, 81), (40, 120), (41, 121)]
    for power, expected in [(0, usual), (0.3, right)]:
        model = ConstrainedClustering(
            2, error_rate=0.1, n_init=n_init, link_spread=0, likelihood_power=power
        )
        assert nmi(expected, model.fit_predict(X, must_link=must)) == pytest.approx(1)


def test_many_runs_find_groups_that_one_run_misses():
    X, truth = groups_in_order(np.random.default_rng(0), 8)
    graph = build_graph(X)

    def score(**keywords):
        models = [ConstrainedClustering(8, seed, **keywords) for seed in range(4)]
        return np.mean([nmi(truth, model.fit_predict(X, graph=graph)) for model in models])

    assert score() == pytest.approx(1)
    assert score(n_init=1) < 0.98


def test_agglomerative_starts_keep_a_large_class_whole_beside_small_ones():
    """k-means spends most of its centres on the large class, and so splits it."""
    truth = np.arange(4).repeat([120, 15, 15, 15])
    scores = []
    for rng in map(np.random.default_rng, range(6)):
        X = np.eye(12)[truth] + rng.normal(0, 0.15, (len(truth), 12))
        models = ConstrainedClustering(4), ConstrainedClustering(4, agglomerative_starts=False)
        scores.append([nmi(truth, model.fit_predict(X)) for model in models])
    both, k_means_only = np.mean(scores, axis=0)
    assert both > 0.9
    assert both > k_means_only + 0.1


def test_the_starts_heed_the_links(rng):
    """Two close documents are said to differ."""
    X, _ = groups_in_order(rng, 2)
    graph = build_graph(X)
    links = build_factor_graph(graph.node, np.empty((0, 2), int), np.array([(0, 1)]), 0)
    Q = k_means_starts(graph.points.Z / 10, links, 2, 6, rng)
    together = (Q[:, :, 0] * Q[:, :, 1]).sum(axis=1)
    unlinked = (Q[:, :, 2] * Q[:, :, 3]).sum(axis=1)
    assert together.mean() < unlinked.mean() - 0.2


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_init", 0),
        ("n_init", 2.5),
        ("agglomerative_starts", "no"),
        ("global_weight", -1),
        ("balance", 1.1),
        ("balance", "0.4"),
        ("link_spread", -1),
        ("likelihood_power", float("nan")),
    ],
)
def test_a_bad_constant_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=name):
        ConstrainedClustering(2, **{name: value}).fit(np.eye(4) + 1)


@pytest.mark.parametrize("name", ["global_weight", "balance", "link_spread", "likelihood_power"])
def test_each_constant_reaches_the_fit(news, name):
    """There are more clusters than classes, so that the runs disagree and their weights matter."""
    links = {"must_link": [(0, 60), (5, 99)], "cannot_link": [(3, 90)]}
    model = ConstrainedClustering(12)
    default = model.fit(news[1], **links).confidence_
    changed = model.set_params(**{name: 0}).fit(news[1], **links).confidence_
    assert np.abs(default - changed).max() > 0.01
