import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from ssl_lib import GraphClassifier, LabelledKFold, TextEncoder


def test_each_labelled_row_is_tested_once_and_classes_are_spread_evenly(rng):
    y = rng.choice([-1, -1, 0, 1, 2], 90)
    folds = list(LabelledKFold(4).split(np.zeros((90, 1)), y))
    assert_array_equal(np.sort(np.concatenate([test for _, test in folds])), np.flatnonzero(y >= 0))
    assert all(sorted([*train, *test]) == list(range(90)) for train, test in folds)
    assert np.ptp([np.bincount(y[test], minlength=3) for _, test in folds], axis=0).max() <= 1


def test_a_group_stays_in_one_fold(rng):
    y, groups = rng.integers(2, size=40), rng.integers(10, size=40)
    for train, test in LabelledKFold(3).split(y, y, groups):
        assert not set(groups[train]) & set(groups[test])


def test_every_way_to_write_no_label_gives_the_scores_of_a_plain_loop(news, reveal):
    _, X, truth = news
    codes, cv = np.unique(truth, return_inverse=True)[1], LabelledKFold(3)
    names, numbers = reveal(truth, np.arange(30)), reveal(codes, np.arange(30))
    expected = [
        np.mean(GraphClassifier().fit(X[train], names[train]).predict(X[test]) == truth[test])
        for train, test in cv.split(X, names)
    ]
    assert np.mean(expected) > 0.7
    for y in (names, list(names), numbers, np.where(numbers < 0, np.nan, numbers)):
        for scoring in (None, "accuracy"):
            scores = cross_val_score(GraphClassifier(), X, y, cv=cv, scoring=scoring)
            assert_allclose(scores, expected)


def test_a_grid_search_from_texts(news, reveal):
    texts, _, truth = news
    pipeline = make_pipeline(TextEncoder(), GraphClassifier())
    grid = {"graphclassifier__kernel": ["words", "graph"]}
    search = GridSearchCV(pipeline, grid, cv=LabelledKFold(2), error_score="raise")
    search.fit(texts, reveal(truth, np.arange(16)))
    assert search.best_params_ == {"graphclassifier__kernel": "graph"}


def test_too_few_labels_are_refused():
    with pytest.raises(ValueError, match="2 labelled rows"):
        next(LabelledKFold().split(np.eye(6), [0, 1, -1, -1, -1, -1]))
