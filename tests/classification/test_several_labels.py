"""One model serves for one label to a document and for several."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ssl_lib import GraphClassifier, TextEncoder, build_graph, prbep, suggest_labels
from ssl_lib.classification import model as model_steps


@pytest.fixture(scope="module")
def case(blobs):
    """Overlapping blobs, their graph, their classes as columns, and 80 examples."""
    X, truth = blobs(np.random.default_rng(0), [50] * 20, 2)
    graph = build_graph(X)
    return X, graph, np.eye(20, dtype=int)[truth], suggest_labels(X, 80, graph=graph)


def fitted(case, reveal, Y):
    X, graph, _, picks = case
    return GraphClassifier().fit(X, reveal(Y, picks), graph=graph)


def test_columns_with_one_class_each_give_what_a_list_of_classes_gives(case, reveal):
    X, graph, Y, picks = case
    columns, listed = fitted(case, reveal, Y), fitted(case, reveal, Y.argmax(axis=1))
    assert_array_equal(columns.transduction_, np.eye(20)[listed.transduction_])
    assert_allclose(columns.label_distributions_, listed.label_distributions_)
    assert_array_equal(
        *(suggest_labels(X, 10, reveal(y, picks), graph=graph) for y in (Y, Y.argmax(axis=1)))
    )


@pytest.mark.parametrize("change", ["a second class", "no class"])
def test_one_changed_answer_changes_little(case, reveal, change):
    _, _, Y, picks = case
    changed = Y.copy()
    changed[picks[-1]] = Y[picks[-1]] | np.roll(Y[picks[-1]], 1) if "second" in change else 0
    before, after = fitted(case, reveal, Y), fitted(case, reveal, changed)
    assert (before.transduction_ == after.transduction_).all(axis=1).mean() > 0.95
    assert abs(before.label_distributions_ - after.label_distributions_).max(axis=1).mean() < 0.05


@pytest.mark.parametrize("count", [1, 4, 12])
def test_rows_get_several_labels_about_as_often_as_examples_do(case, reveal, count):
    _, _, Y, picks = case
    changed = Y.copy()
    changed[picks[:count]] |= np.roll(Y[picks[:count]], 1, axis=1)
    model = fitted(case, reveal, changed)
    several = np.delete(model.transduction_.sum(axis=1) > 1, picks)
    assert several.mean() == pytest.approx(count / len(picks), rel=0.4)
    assert model.transduction_[model.label_distributions_ > 0.5].all()


def test_a_class_that_overlaps_the_others_is_found_better_for_the_shift(news, reveal, monkeypatch):
    texts, _, subject = news
    urgent = np.random.default_rng(0).random(132) < 0.3
    X = TextEncoder().fit_transform(
        [f"{t} urgent" if urgent[i] else t for i, t in enumerate(texts)]
    )
    Y = np.column_stack([subject[:, None] == np.unique(subject), urgent]).astype(int)

    def break_even():
        scores = GraphClassifier().fit(X, reveal(Y, np.arange(70))).label_distributions_
        return prbep(urgent[70:], scores[70:, -1])

    shifted = break_even()
    monkeypatch.setattr(model_steps, "class_overlap", lambda Y: 0)
    assert shifted > break_even() + 0.05
