import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import ssl_lib
from ssl_lib import GraphClassifier, TextEncoder, build_graph, suggest_labels
from ssl_lib.classification import kernel_ridge

NOT_REPEATS = "A row of weight 0 stays in the graph, and copies of a row are one example."
EXCEPTIONS = {
    "check_sample_weight_equivalence_on_dense_data": NOT_REPEATS,
    "check_sample_weight_equivalence_on_sparse_data": NOT_REPEATS,
    "check_classifiers_classes": "It uses -1 as a class, which here means unlabelled.",
    "check_classifiers_multilabel_output_format_predict_proba": (
        "It forbids scores of exactly 0 and 1, which a copy of a labelled document has."
    ),
}


@parametrize_with_checks(
    [GraphClassifier()], expected_failed_checks=lambda _: EXCEPTIONS, xfail_strict=True
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_pipeline_clone_and_pickle_on_new_texts(news, reveal):
    texts, _, truth = news
    picks = suggest_labels(TextEncoder().fit_transform(texts[:100]), 12)
    pipeline = clone(make_pipeline(TextEncoder(), GraphClassifier()))
    pipeline.fit(texts[:100], reveal(truth[:100], picks))
    assert pipeline.score(texts[100:], truth[100:]) > 0.75
    again = pickle.loads(pickle.dumps(pipeline))
    assert_array_equal(again.predict_proba(texts[100:]), pipeline.predict_proba(texts[100:]))
    assert_array_equal(pipeline.predict(texts[:100]), pipeline[-1].transduction_)


def test_a_given_graph_changes_nothing(news, reveal):
    _, X, truth = news
    graph, y = build_graph(X), reveal(truth, np.arange(20))
    fitted = [GraphClassifier().fit(X, y, graph=given) for given in (graph, None)]
    assert_array_equal(*(model.label_distributions_ for model in fitted))
    assert_array_equal(suggest_labels(X, 5, y, graph=graph), suggest_labels(X, 5, y))


@pytest.mark.parametrize("sizes", [[400, 40, 10], [12] * 150], ids=["very uneven", "150 classes"])
def test_no_class_swallows_another(blobs, reveal, sizes):
    X, truth = blobs(np.random.default_rng(0), sizes, 0.7)
    model = GraphClassifier().fit(X, reveal(truth, np.unique(truth, return_index=True)[1]))
    assert np.mean(model.transduction_ == truth) > 0.95


def test_renaming_the_classes_renames_the_answers(news, reveal):
    _, X, truth = news
    picks = suggest_labels(X, 10)
    backwards = np.array([name[::-1] for name in truth], dtype=object)
    first, second = (
        GraphClassifier().fit(X, reveal(y, picks)).transduction_ for y in (truth, backwards)
    )
    assert [name[::-1] for name in first] == second.tolist()


def test_confidence_ranks_and_is_low_for_a_class_without_labels(news, reveal):
    _, X, truth = news
    picks = suggest_labels(X, 14)
    model = GraphClassifier().fit(X, reveal(truth, picks))
    rest = np.setdiff1d(np.arange(len(truth)), picks)
    confidence = model.label_distributions_.max(axis=1)
    assert roc_auc_score((model.transduction_ == truth)[rest], confidence[rest]) > 0.7

    model = GraphClassifier().fit(X, reveal(truth, picks[truth[picks] != "money-fx"]))
    confidence = model.label_distributions_.max(axis=1)
    assert roc_auc_score(truth[rest] != "money-fx", confidence[rest]) > 0.85


def test_the_first_cause_matters_more_than_the_last(news, reveal):
    _, X, truth = news
    graph, picks = build_graph(X), suggest_labels(X, 24)
    model = GraphClassifier().fit(X, reveal(truth, picks), graph=graph)
    examples, pulls = model.explain(X, 3)
    assert_array_equal(examples[picks], np.column_stack([picks, [[-1, -1]] * 24]))
    assert_array_equal(truth[examples[:, 0]], model.transduction_)
    assert (np.diff(pulls) <= 0).all()

    without = {
        p: GraphClassifier().fit(X, reveal(truth, picks[picks != p]), graph=graph) for p in picks
    }
    rows = np.flatnonzero(examples[:, 2] >= 0)
    answer = model.label_distributions_.argmax(axis=1)
    left = np.array(
        [[without[p].label_distributions_[i, answer[i]] for p in examples[i]] for i in rows]
    )
    assert len(rows) > 20
    assert np.mean(left[:, 0] < left[:, 2]) > 0.8
    assert model.explain(0 * X[:1], 30)[0].tolist() == [[-1] * 30]


def test_several_labels_to_a_document(reveal):
    sample = ssl_lib.load_sample()
    truth = np.r_[
        sample.membership(["acq", "crude", "earn", "grain", "money-fx", "ship"]), [[0] * 6]
    ]
    X = TextEncoder().fit_transform([*sample.texts, ""])
    picks = suggest_labels(X, 20)
    model = GraphClassifier().fit(X, reveal(truth, picks))
    assert_array_equal(model.transduction_[picks], truth[picks])
    assert model.transduction_[-1].tolist() == [-1] * 6
    assert np.mean(list(map(ssl_lib.prbep, truth.T, model.label_distributions_.T))) > 0.8
    assert np.mean((model.transduction_ == truth).all(axis=1)) > 0.65
    assert_array_equal(model.predict(X), model.transduction_)
    assert (truth[model.explain(X[picks], 1)[0][:, 0]] == truth[picks]).all()
    assert not set(suggest_labels(X, 10, reveal(truth, picks))) & set(picks)


def test_one_known_word_does_not_make_a_strange_text_sure(news, reveal):
    texts, X, truth = news
    strange = ["Fry the onions in olive oil", "Port goes nicely with blue cheese"]
    encoder, y = TextEncoder().fit(texts), reveal(truth, suggest_labels(X, 10))
    sure = GraphClassifier().fit(X, y).predict_proba(encoder.transform([*strange, "oil"]))
    assert sure[:2].max() < 0.6 < 0.9 < sure[2].max()
    among = GraphClassifier().fit(TextEncoder().fit_transform([*texts, *strange]), [*y, None, None])
    assert among.label_distributions_[-2:].max() < 0.6


def test_a_document_may_have_no_class_only_if_a_labelled_one_has_none(blobs, reveal):
    X, truth = blobs(np.random.default_rng(0), [30, 30, 30])
    Y, picks = np.eye(3, 2, dtype=int)[truth], np.unique(truth, return_index=True)[1]
    assert_array_equal(GraphClassifier().fit(X, reveal(Y, picks)).transduction_, Y)
    assert GraphClassifier().fit(X, reveal(Y, picks[:2])).transduction_.any(axis=1).all()


def test_self_training_does_not_make_an_unseen_class_look_sure(blobs, reveal):
    X, truth = blobs(np.random.default_rng(0), [200] * 8)
    y = reveal(truth, np.unique(truth, return_index=True)[1][:4])
    confidence = GraphClassifier(trust=0.8).fit(X, y).label_distributions_.max(axis=1)
    assert confidence[truth >= 4].mean() < 0.6
    assert confidence[truth < 4].mean() > 0.95


def test_with_many_labels_any_example_can_be_a_cause(news, monkeypatch):
    monkeypatch.setattr(kernel_ridge, "MAX_EXACT", 50)
    monkeypatch.setattr(kernel_ridge, "LANDMARKS", 20)
    _, X, truth = news
    assert_array_equal(GraphClassifier().fit(X, truth).explain(X, 1)[0][:, 0], np.arange(132))
