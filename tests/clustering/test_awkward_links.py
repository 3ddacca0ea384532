"""Small inputs that break other packages, each with its right answer."""

from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import ssl_lib
from ssl_book.toys import HEADLINES
from ssl_lib import ConstrainedClustering, InfeasibleError, TextEncoder, suggest_pairs
from ssl_lib.clustering import graph_colouring

SIX = TextEncoder().fit_transform(HEADLINES)


def cluster(X, k, **links):
    return ConstrainedClustering(k).fit_predict(X, **links)


def suggest(X, k, **links):
    return suggest_pairs(X, k, 3, **links)


both = pytest.mark.parametrize("call", [cluster, suggest])


@pytest.mark.parametrize("X", [np.eye(3), np.ones((3, 2)), [[1, 0], [0, 1], [1, 0.1]], SIX[:3]])
def test_two_cannot_links_leave_one_answer_for_every_seed(X):
    for seed in range(15):
        labels = ConstrainedClustering(2, seed).fit_predict(X, cannot_link=[(0, 2), (1, 2)])
        assert labels.tolist() == [0, 0, 1]


@both
def test_a_contradiction_is_refused_with_its_chain(call):
    with pytest.raises(InfeasibleError, match=r"\(0, 2\).* 0 - 1 - 2.*error_rate"):
        call(SIX, 2, must_link=[(0, 1), (1, 2)], cannot_link=[(0, 2)])


@both
def test_three_that_all_differ_do_not_fit_in_two_clusters(call):
    with pytest.raises(InfeasibleError, match=r"impossible.*rows 1, 3, 4,.*error_rate"):
        call(SIX, 2, cannot_link=[(1, 3), (3, 4), (1, 4), (0, 1)])


@both
def test_one_cluster_cannot_hold_a_cannot_link(call):
    with pytest.raises(InfeasibleError, match="impossible"):
        call(SIX, 1, cannot_link=[(1, 3)])


@both
def test_must_links_that_leave_too_few_groups_are_refused(call):
    with pytest.raises(InfeasibleError, match="only 2 groups for 3 clusters"):
        call(SIX, 3, must_link=[(0, 1), (1, 2), (3, 4), (4, 5)])


def test_a_search_that_runs_out_says_not_found(monkeypatch):
    monkeypatch.setattr(graph_colouring, "MAX_MOVES", 200)
    monkeypatch.setattr(graph_colouring, "MAX_TRIES", 200)
    rng = np.random.default_rng(0)
    X, tangle = (
        rng.normal(size=(80, 5)),
        [p for p in combinations(range(80), 2) if rng.random() < 0.5],
    )
    with pytest.raises(InfeasibleError, match=r"not found.*may exist.*error_rate") as refusal:
        cluster(X, 12, cannot_link=tangle)
    assert "impossible" not in str(refusal.value)
    model = ConstrainedClustering(12, error_rate=0.1).fit(X, cannot_link=tangle)
    assert 0 < len(model.overruled_) < len(tangle) / 4


def test_links_are_refused_exactly_when_no_partition_honours_them(rng):
    """Against every partition, on tiny inputs with copies and empty documents."""
    for _ in range(25):
        n, k = 7, int(rng.integers(2, 4))
        X = np.vstack([rng.random((4, 3)), np.zeros(3)])[[0, 1, 2, 3, *rng.integers(5, size=3)]]
        pairs = rng.permutation(list(combinations(range(n), 2)))
        must, cannot = pairs[: rng.integers(2)], pairs[2 : rng.integers(3, 13)]
        every = np.array(list(product(range(k), repeat=n)))
        kept = ~np.ptp(every[:, must], axis=2).any(axis=1) & np.ptp(every[:, cannot], axis=2).all(
            axis=1
        )
        if kept.any():
            labels = cluster(X, k, must_link=must, cannot_link=cannot)
            assert (every[kept] == labels.clip(0)).all(axis=1).any()
            assert set(labels) - {-1} == set(range(k))
        else:
            with pytest.raises(InfeasibleError, match="impossible"):
                cluster(X, k, must_link=must, cannot_link=cannot)


@both
def test_repeated_reversed_and_trivial_links_change_nothing(call):
    once = call(SIX, 2, must_link=[(0, 4)], cannot_link=[(1, 2)])
    again = call(SIX, 2, must_link=[(0, 4), (4, 0), (3, 3)], cannot_link=[(2, 1), (1, 2), (1, 2)])
    assert_array_equal(once, again)


@both
@pytest.mark.parametrize(
    ("k", "links", "cause"),
    [
        (2, {"cannot_link": [(2, 2)]}, r"\(2, 2\) parts a document from itself"),
        (2, {"must_link": [(0, 6)]}, r"\(0, 6\), but rows run from 0 to 5"),
        (2, {"cannot_link": [(-1, 2)]}, r"\(-1, 2\)"),
        (2, {"must_link": (0, 1)}, "pairs of row numbers"),
        (2, {"must_link": [(0.5, 1)]}, "pairs of row numbers"),
        (7, {}, "6 documents cannot form 7 clusters"),
        (0, {}, "n_clusters"),
        (2.5, {}, "n_clusters"),
    ],
)
def test_bad_input_is_refused(call, k, links, cause):
    with pytest.raises(ValueError, match=cause):
        call(SIX, k, **links)


@pytest.mark.parametrize("rate", [-0.1, 0.5, 10, float("nan"), True, "0.1"])
def test_a_bad_error_rate_is_refused(rate):
    with pytest.raises(ValueError, match="error_rate"):
        ConstrainedClustering(2, error_rate=rate).fit(SIX)


def test_copies_stay_together_unless_a_link_parts_them():
    X = TextEncoder().fit_transform([*HEADLINES, *[HEADLINES[0]] * 50])
    copies = [0, *range(6, 56)]
    assert len(set(cluster(X, 2)[copies])) == 1
    labels = cluster(X, 2, must_link=[(9, 5)], cannot_link=[(20, 1)])
    assert set(labels[copies]) == {labels[5]} != {labels[1]}
    labels = cluster(X, 2, cannot_link=[(0, 6)])
    assert labels[0] != labels[6]


def test_no_links_is_plain_clustering():
    assert cluster(SIX, 2).tolist() == [0, 0, 0, 1, 1, 1]
    assert cluster(SIX, 1).tolist() == [0] * 6
    assert sorted(cluster(SIX, 6)) == [0, 1, 2, 3, 4, 5]


def test_an_empty_document_has_no_cluster_unless_a_link_gives_it_one():
    X = TextEncoder().fit_transform(["", *HEADLINES, "..."])
    assert cluster(X, 2).tolist() == [-1, 0, 0, 0, 1, 1, 1, -1]
    labels = cluster(X, 2, must_link=[(0, 6)])
    assert (labels[0], labels[7]) == (labels[6], -1)


def test_bounds_that_contradict_the_links_stop_only_the_papers_method():
    links = {"must_link": [(3, 4), (4, 5)], "cannot_link": [(2, 5)]}
    S = ssl_lib.cosine_similarity(ssl_lib.tfidf(ssl_lib.tokenize(HEADLINES))[0])
    with pytest.raises(InfeasibleError, match="infeasible"):
        ssl_lib.learn_kernel(S, **links)
    assert cluster(SIX, 2, **links).tolist() == [0, 0, 0, 1, 1, 1]


def test_a_dense_solver_or_matrix_that_is_too_large_names_the_way_that_scales():
    ring = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(200_000, 200_000))
    with pytest.raises(ValueError, match="low_rank"):
        ssl_lib.learn_kernel(ring, [], [(0, 9)], link_neighbors=0, solver="cvxpy")
    with pytest.raises(ValueError, match="knn_graph"):
        ssl_lib.cosine_similarity(ring)


@pytest.mark.parametrize("k", [None, 2, 3])
def test_awkward_graphs_give_finite_answers(awkward, k):
    model = ConstrainedClustering(k).fit(awkward, cannot_link=[(0, 5)])
    assert set(model.labels_) - {-1} == set(range(model.n_clusters_))
    assert_array_equal(model.labels_ < 0, awkward.sum(axis=1) == 0)
    assert np.isfinite(model.confidence_).all()
    assert (model.labels_[suggest(awkward, k)] >= 0).all()


def test_the_form_of_the_vectors_does_not_matter(rng):
    X = np.eye(20)[np.arange(90) % 3] + rng.normal(0, 0.25, (90, 20))
    forms = [X, 1000 * X, sparse.csr_matrix(X), X.astype(np.float32)]
    assert len({tuple(cluster(form, 3, must_link=[(0, 3)])) for form in forms}) == 1
