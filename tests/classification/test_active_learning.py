import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ssl_lib import GraphClassifier, build_graph, prbep, select_examples, suggest_labels
from ssl_lib._utils.linalg import unit_length
from ssl_lib.classification import exchange
from ssl_lib.classification.exchange import _Search
from ssl_lib.classification.facility_location import facility_location
from ssl_lib.classification.kernel_ridge import fit_kernel_ridge
from ssl_lib.classification.kernels import Features, Kernel


def test_one_question_for_each_clear_group(rng, blobs):
    X, truth = blobs(rng, [60, 40, 30, 30, 20])
    assert sorted(truth[suggest_labels(X, 5, random_state=int(rng.integers(99)))]) == list(range(5))


def test_further_questions_find_the_classes_not_yet_seen(rng, blobs, reveal):
    X, truth = blobs(rng, [100, 100, 100, 15, 15])
    y = reveal(truth, np.unique(truth, return_index=True)[1][:3])
    assert sorted(truth[suggest_labels(X, 2, y)]) == [3, 4]
    assert suggest_labels(X, 0, y).size == 0
    assert_array_equal(suggest_labels(X, 3, [None] * len(X)), suggest_labels(X, 3))


def test_the_lazy_greedy_choice_is_the_plain_one(rng):
    H, need = unit_length(rng.normal(size=(40, 5))), rng.random(40)
    offers, chosen = (H @ H.T).clip(0) ** 2 * need, [0]
    for _ in range(6):
        chosen.append(np.maximum(offers, offers[chosen].max(axis=0)).sum(axis=1).argmax())
    assert facility_location(H, 6, np.array([0]), need, rng).tolist() == chosen[1:]


def test_the_shortlist_is_in_the_order_of_refitted_correlations(news):
    points, Y = (
        Features.of(build_graph(news[1]).points),
        (news[2][:, None] == np.unique(news[2])).astype(float),
    )
    kernel = Kernel(smoothed_cubed=1, words=1)
    K, rest = kernel.between(points, points), np.argmax(Y, axis=0).tolist()

    def correlation(option):
        rows = [*rest, option]
        F = fit_kernel_ridge(kernel, points[rows], Y[rows], np.full(len(rows), 0.3)).scores(points)
        return np.mean([np.corrcoef(f, y)[0, 1] for f, y in zip(F.T, Y.T, strict=True)])

    values = list(map(correlation, _Search.of(K, K, Y, Y).shortlist(rest, 2, 99)))
    assert len(values) == 21
    assert_allclose(values, sorted(values, reverse=True), atol=1e-5)


def test_examples_keep_their_quotas_and_beat_random_ones(news, reveal):
    _, X, truth = news
    graph, names = build_graph(X), np.unique(truth)
    picks = select_examples(X, truth, [2, 1, 0, 3, 1, 1], graph=graph)
    assert truth[picks].tolist() == names.repeat([2, 1, 0, 3, 1, 1]).tolist()

    def accuracy(picks):
        model = GraphClassifier().fit(X, reveal(truth, picks), graph=graph)
        return np.mean(model.transduction_ == truth)

    pools = [np.flatnonzero(truth == name) for name in names]
    chance = [accuracy([pool[i] for pool in pools]) for i in range(10)]
    assert accuracy(select_examples(X, truth, 1, graph=graph)) > np.mean(chance)


def test_a_rare_class_gets_the_document_that_it_shares():
    X, y = np.eye(4) + 0.1, np.array([[1, 1], [1, 0], [1, 0], [-1, -1]])
    picks = select_examples(X, y, 1)
    assert picks[1] == 0
    assert picks[0] in (1, 2)
    assert select_examples(X, y, 0).size == 0


@pytest.mark.parametrize(
    ("per_class", "cause"), [([1, 2, 3], "one count or 2"), (-1, "at least 0"), (1.5, "whole")]
)
def test_bad_quotas_are_refused(per_class, cause):
    with pytest.raises(ValueError, match=cause):
        select_examples(np.eye(4), [0, 0, 1, 1], per_class)


def test_too_many_examples_are_refused():
    X = np.random.default_rng(0).random((1200, 5))
    with pytest.raises(ValueError, match="limit"):
        select_examples(X, np.arange(1200) % 2, 600)


def test_quotas_by_name_go_to_their_classes():
    y = np.array(list("pppfff"), dtype=object)
    picks = select_examples(np.eye(6) + 0.1, y, pd.Series({"p": 1, "f": 3}))
    assert y[picks].tolist() == ["f", "f", "f", "p"]
    with pytest.raises(ValueError, match="name exactly"):
        select_examples(np.eye(6), y, {"p": 1})


def test_exchanges_improve_on_the_greedy_choice(blobs):
    X, truth = blobs(np.random.default_rng(0), [40] * 8, 2.5)
    graph, Y = build_graph(X), np.eye(8)[truth]
    points = Features.of(graph.points)
    kernel = Kernel(smoothed=0.5, smoothed_cubed=1, embeddings=0.5)

    def macro_prbep(**options):
        rows = select_examples(X, truth, 2, graph=graph, **options)
        F = fit_kernel_ridge(kernel, points[rows], Y[rows], np.full(16, 0.3)).scores(points)
        return np.mean(list(map(prbep, Y.T, F.T)))

    assert macro_prbep() > macro_prbep(n_sweeps=0) + 0.01


def test_questions_go_where_the_labels_disagree(rng, blobs):
    X, group = blobs(rng, [60, 45, 60])
    y = np.full(len(X), -1)
    for number, answers in enumerate([[0, 0], [0, 1], [1, 1]]):
        y[np.flatnonzero(group == number)[:2]] = answers
    assert group[suggest_labels(X, 1, y)] == 1


def test_many_classes_do_not_multiply_the_candidates(blobs, monkeypatch):
    monkeypatch.setattr(exchange, "_CANDIDATES", 60)
    sizes, of = [], _Search.of
    monkeypatch.setattr(_Search, "of", lambda K, *rest: sizes.append(len(K)) or of(K, *rest))
    X, truth = blobs(np.random.default_rng(0), [30] * 20)
    assert np.bincount(truth[select_examples(X, truth, 2)]).tolist() == [2] * 20
    assert sizes == [60]
