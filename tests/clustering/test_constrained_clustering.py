import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import ssl_lib
from ssl_book.pairs import Person, random_pairs
from ssl_lib import ConstrainedClustering, TextEncoder, nmi, suggest_pairs


def corners(rng, sizes, noise, width=30):
    """Groups in order, each round an axis of its own."""
    truth = np.arange(len(sizes)).repeat(sizes)
    return np.eye(width)[truth] + rng.normal(0, noise, (len(truth), width)), truth


@parametrize_with_checks([ConstrainedClustering(3)])
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


def test_plain_groups_are_found_and_numbered_from_the_largest(rng):
    X, truth = corners(rng, [90, 50, 30, 15], 0.08)
    assert_array_equal(ConstrainedClustering(4, int(rng.integers(99))).fit_predict(X), truth)


def test_the_proposed_count_is_that_of_plain_groups(rng):
    X, truth = corners(rng, [40] * 6, 0.1)
    model = ConstrainedClustering().fit(X)
    assert model.coarser_n_clusters_ < model.n_clusters_ == 6 < model.finer_n_clusters_
    assert nmi(truth, model.labels_) == pytest.approx(1)
    assert_array_equal(model.labels_, ConstrainedClustering(6).fit_predict(X))


def test_the_proposed_count_leaves_room_for_the_cannot_links(rng):
    X = corners(rng, [10, 10], 0.1)[0]
    clique = [(i, j) for i in range(14) for j in range(i)]
    model = ConstrainedClustering().fit(X, cannot_link=clique)
    assert model.coarser_n_clusters_ == model.n_clusters_ == len(set(model.labels_[:14])) == 14


def test_a_few_links_choose_between_two_ways_to_split(rng):
    """The documents differ in subject and in language alike. Six answers say which matters."""
    subject, language = np.arange(200) % 2, np.arange(200) // 100
    X = np.eye(12)[subject] + np.eye(12)[2 + language] + rng.normal(0, 0.15, (200, 12))
    pairs = np.array([(0, 100), (1, 101), (2, 3), (102, 103), (4, 104), (5, 6)])
    for truth in (subject, language):
        labels = ConstrainedClustering(2).fit_predict(X, **Person(truth).links(pairs))
        assert nmi(truth, labels) > 0.9


@pytest.mark.parametrize("n_links", [30, 300, 1500])
def test_every_true_link_is_honoured_whatever_the_vectors_say(rng, n_links):
    X, truth = rng.normal(size=(150, 10)), rng.integers(4, size=150)
    links = Person(truth).links(random_pairs(150, n_links, rng))
    model = ConstrainedClustering(4).fit(X, **links)
    assert not np.ptp(model.labels_[links["must_link"]], axis=1).any()
    assert np.ptp(model.labels_[links["cannot_link"]], axis=1).all()
    assert set(model.labels_) == {0, 1, 2, 3}
    assert model.overruled_.shape == (0, 2)


def test_answers_help_and_chosen_ones_help_more():
    scores = []
    for rng in map(np.random.default_rng, range(4)):
        X, truth = corners(rng, [60] * 4, 0.42)
        graph = ssl_lib.build_graph(X)

        def ask(count, X=X, graph=graph, **links):
            return suggest_pairs(X, 4, count, **links, graph=graph)

        asked = random_pairs(240, 80, rng), Person(truth).interview(ask, 80, 10)
        fits = (Person(truth).links(pairs) for pairs in (asked[0][:0], *asked))
        scores.append([nmi(truth, ConstrainedClustering(4).fit_predict(X, **f)) for f in fits])
    none, random, chosen = np.mean(scores, axis=0)
    assert none + 0.02 < random < chosen - 0.05


def test_wrong_answers_are_overruled_and_listed(rng):
    X, truth = corners(rng, [40] * 3, 0.1)
    must, cannot = [(0, 1), (1, 2), (41, 3), (50, 51)], [(0, 2), (5, 90), (51, 50)]
    model = ConstrainedClustering(3, error_rate=0.1).fit(X, must_link=must, cannot_link=cannot)
    assert nmi(truth, model.labels_) == pytest.approx(1)
    assert model.overruled_.tolist() == [[0, 2], [3, 41], [50, 51]]


def test_answers_of_which_a_tenth_are_wrong_still_help():
    gains = []
    for rng in map(np.random.default_rng, range(4)):
        X, truth = corners(rng, [60] * 4, 0.42)
        links = Person(truth, 0.1).links(random_pairs(240, 300, rng))
        model = ConstrainedClustering(4, error_rate=0.1)
        gains.append(nmi(truth, model.fit_predict(X, **links)) - nmi(truth, model.fit_predict(X)))
    assert np.mean(gains) > 0.02


def test_a_document_between_two_groups_is_the_least_sure(rng):
    X = corners(rng, [30, 30], 0.05)[0]
    X[7] = (X[:30].mean(axis=0) + X[30:].mean(axis=0)) / 2
    assert ConstrainedClustering(2).fit(X).confidence_.argmin() == 7


def test_a_pipeline_passes_the_links_on_and_can_be_pickled(news):
    texts, X, truth = news
    pair = [(np.argmax(truth == "acq"), np.argmax(truth == "earn"))]
    pipeline = make_pipeline(TextEncoder(), ConstrainedClustering(4))
    labels = pipeline.fit_predict(texts, constrainedclustering__must_link=pair)
    assert_array_equal(labels, ConstrainedClustering(4).fit_predict(X, must_link=pair))
    assert_array_equal(pickle.loads(pickle.dumps(pipeline))[-1].labels_, labels)


@pytest.mark.parametrize("y", [[(0, 1)], [(0, 1)] * 6, np.eye(6, 2, dtype=int), [], {(0, 1)}])
def test_pairs_passed_as_y_are_refused(y):
    for fit in (ConstrainedClustering(2).fit, ConstrainedClustering(2).fit_predict):
        with pytest.raises(ValueError, match="must_link="):
            fit(np.eye(6) + 1, y)


def test_links_may_come_in_any_container(news):
    pairs = [(0, 60), (3, 90)]
    forms = [pairs, set(pairs), np.array(pairs), pd.DataFrame(pairs), iter(pairs)]
    found = {tuple(ConstrainedClustering(3).fit_predict(news[1], must_link=f)) for f in forms}
    assert len(found) == 1


def test_each_cluster_has_its_words_and_typical_documents():
    grain = ["wheat harvest price", "wheat corn harvest price", "corn harvest", "wheat harvest"]
    oil = ["oil barrel price", "oil barrel pipeline price", "the oil barrel", "oil pipeline"]
    texts = [*grain, grain[0], *oil, ""]
    model = ConstrainedClustering(2).fit(TextEncoder().fit_transform(texts))
    table = model.describe(texts, n_words=2, n_documents=9)
    assert table["size"].tolist() == [5, 4]
    assert table["words"].tolist() == [["harvest", "wheat"], ["oil", "barrel"]]
    assert list(map(sorted, table["typical"])) == [[0, 1, 2, 3], [5, 6, 7, 8]]
    with pytest.raises(ValueError, match="9 texts, but X had 10"):
        model.describe(texts[1:])


def test_the_most_typical_document_is_the_one_at_the_centre(rng):
    X = corners(rng, [30, 20], 0.15)[0]
    X[4], X[44] = X[:30].mean(axis=0), X[30:].mean(axis=0)
    table = ConstrainedClustering(2).fit(X).describe(["word"] * 50, n_documents=1)
    assert table["typical"].tolist() == [[4], [44]]


def test_japanese_clusters_are_described_by_whole_words():
    texts = [
        "サッカーの試合で勝った",
        "サッカーの試合を見た",
        "新しい映画が公開された",
        "映画の公開は明日だ",
    ]
    table = ConstrainedClustering(2).fit(TextEncoder().fit_transform(texts)).describe(texts, 2)
    assert sorted(map(sorted, table["words"])) == [["サッカー", "試合"], ["公開", "映画"]]


def test_an_earlier_clustering_is_kept_until_the_links_tell_against_it(rng):
    subject, language = np.arange(200) % 2, np.arange(200) // 100
    X = np.eye(12)[subject] + np.eye(12)[2 + language] + rng.normal(0, 0.15, (200, 12))
    for start in (subject, language):
        assert nmi(start, ConstrainedClustering(2).fit_predict(X, start=start)) > 0.9
    links = Person(language).links(random_pairs(200, 30, rng))
    assert nmi(language, ConstrainedClustering(2).fit_predict(X, start=subject, **links)) > 0.9
    with pytest.raises(ValueError, match="start has 2 clusters, and 3"):
        ConstrainedClustering(3).fit(X, start=subject)
