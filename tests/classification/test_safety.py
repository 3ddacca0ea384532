"""Unlabelled documents should help where classes follow the subject, and do no harm elsewhere."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from ssl_lib import GraphClassifier, TextEncoder, build_graph, suggest_labels
from ssl_lib.classification import leave_one_out


def accuracy(X, truth, y, **options):
    return np.mean((GraphClassifier(**options).fit(X, y).transduction_ == truth)[y < 0])


def test_classes_told_apart_by_a_function_word(news, reveal):
    truth = np.random.default_rng(0).integers(2, size=132)
    texts = [f"{text} {['perhaps', 'never'][c]}" for text, c in zip(news[0], truth, strict=True)]
    X, y = TextEncoder().fit_transform(texts), reveal(truth, np.arange(100))
    pairs = TfidfVectorizer(ngram_range=(1, 2)).fit_transform(texts)
    svm = LinearSVC().fit(pairs[:100], truth[:100]).score(pairs[100:], truth[100:])
    assert GraphClassifier().fit(X, y).kernel_weights_["words"] > 0.5
    assert accuracy(X, truth, y) >= max(svm, accuracy(X, truth, y, kernel="graph") + 0.1)


def test_classes_that_cut_across_the_clusters_of_embeddings(blobs, reveal):
    rng = np.random.default_rng(0)
    X, _ = blobs(rng, [15] * 40)
    truth = rng.integers(2, size=600)
    X[:, 0] = 0.8 * (2 * truth - 1) + rng.normal(0, 0.3, 600)
    y, unit = reveal(truth, np.arange(80)), normalize(X)
    svm = LinearSVC().fit(unit[:80], truth[:80]).score(unit[80:], truth[80:])
    assert GraphClassifier().fit(X, y).kernel_weights_["embeddings"] > 0.9
    assert accuracy(X, truth, y) >= max(svm, accuracy(X, truth, y, kernel="graph") + 0.1)
    assert accuracy(X, truth, y) == accuracy(X, truth, y, trust=0)


def test_subjects_keep_their_trust_in_the_graph(news, reveal):
    _, X, truth = news
    weights = GraphClassifier().fit(X, reveal(truth, suggest_labels(X, 18))).kernel_weights_
    assert weights["graph"] > 0.8
    one_each = reveal(truth, np.unique(truth, return_index=True)[1])
    prior = {"graph": 0.6, "mixed": 0.2, "words": 0.2}  # six classes: 3 to 1 to 1
    assert GraphClassifier().fit(X, one_each).kernel_weights_ == pytest.approx(prior)


def test_a_small_sample_of_many_labels_cannot_choose_the_graph(news, monkeypatch):
    _, X, truth = news
    monkeypatch.setattr(leave_one_out, "MAX_JUDGED", 12)
    assert GraphClassifier().fit(X, truth).kernel_weights_["graph"] == 0


def test_one_class_at_95_percent(blobs, reveal):
    X, truth = blobs(np.random.default_rng(0), [1900, 50, 50], 2)
    y = reveal(truth, np.arange(200))
    answers = GraphClassifier().fit(X, y).transduction_
    assert np.mean(answers == truth) > 0.96
    unbalanced = GraphClassifier(balance=0).fit(X, y).transduction_
    recall, recall_unbalanced = (np.mean((a == truth)[truth > 0]) for a in (answers, unbalanced))
    assert recall > max(0.8, recall_unbalanced + 0.05)
    without = {"smoothed": 0.5, "smoothed_cubed": 1, "embeddings": 0.5, "constant": 0}
    assert accuracy(X, truth, y, kernel=without) < 0.95


def test_self_training_gains_on_subjects(blobs, reveal):
    X, truth = blobs(np.random.default_rng(0), [100] * 10, 2)
    y = reveal(truth, np.unique(truth, return_index=True)[1])
    assert accuracy(X, truth, y) > accuracy(X, truth, y, trust=0) + 0.03


def test_a_label_counts_as_far_as_its_weight(blobs, reveal):
    X, truth = blobs(np.random.default_rng(0), [60, 60], 1)
    graph, y = build_graph(X), reveal(truth, np.arange(40))
    wrong = np.arange(10, 40)
    y[wrong] = 1 - truth[wrong]

    def fitted(y, weight=1):
        weights = np.where(np.isin(np.arange(120), wrong), weight, 1)
        return GraphClassifier().fit(X, y, sample_weight=weights, graph=graph)

    assert np.mean(fitted(y).transduction_[40:] == truth[40:]) < 0.5
    assert np.mean(fitted(y, 0.005).transduction_[40:] == truth[40:]) > 0.95
    scaled = GraphClassifier().fit(X, y, sample_weight=np.where(np.arange(120) < 10, 1e6, 5e3))
    assert_allclose(scaled.label_distributions_, fitted(y, 0.005).label_distributions_, atol=1e-6)
    ignored, absent = fitted(y, 0), fitted(reveal(truth, np.arange(10)))
    assert_allclose(ignored.label_distributions_[40:], absent.label_distributions_[40:])
    assert_array_equal(ignored.transduction_[:40], y[:40])


@pytest.mark.parametrize(
    ("options", "weights", "cause"),
    [
        ({"kernel": "embeddings"}, None, "one of .*'words'"),
        ({"kernel": {"word": 1}}, None, "some of .*'words'"),
        ({"kernel": {"words": -1}}, None, "0 or more"),
        ({"kernel": {"embeddings_cubed": 1}}, None, "embeddings, which this X lacks"),
        ({}, [1, 0, 1], "leaves only one class"),
        ({"ridge": 0}, None, "ridge"),
        ({"balance": -1}, None, "balance"),
        ({"trust": 2}, None, "trust"),
        ({}, [1, -1, 1], "row 1"),
        ({}, [1, 1, np.nan], "row 2"),
        ({}, [0, 0, 1], "weight 0"),
    ],
)
def test_bad_options_and_weights_are_refused(options, weights, cause):
    with pytest.raises(ValueError, match=cause):
        GraphClassifier(**options).fit(np.eye(3) + 1, [0, 1, -1], sample_weight=weights)


def test_a_class_whose_only_example_is_empty_is_reported():
    X = np.vstack([np.eye(3) + 1, np.zeros(3)])
    with pytest.warns(UserWarning, match="'lost'"):
        GraphClassifier().fit(X, ["a", "b", None, "lost"])
