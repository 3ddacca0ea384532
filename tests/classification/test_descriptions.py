import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.preprocessing import scale

from ssl_lib import GraphClassifier, TextEncoder, suggest_labels

NAMES = {
    "acq": "takeover, merger",
    "crude": "crude oil",
    "earn": "quarterly profit",
    "grain": "wheat and grain",
    "money-fx": "currency",
    "ship": "ships and ports",
}
NO_LABELS = [None] * 132


@pytest.fixture(scope="module")
def describe(news):
    encoder = TextEncoder().fit(news[0])
    return lambda names: (encoder.transform(list(names.values())), list(names))


def test_names_alone_classify(news, describe):
    _, X, truth = news
    model = GraphClassifier().fit(X, NO_LABELS, descriptions=describe(NAMES))
    nearest_name = model.classes_[(X @ describe(NAMES)[0].T).toarray().argmax(axis=1)]
    assert np.mean(model.transduction_ == truth) > np.mean(nearest_name == truth) + 0.1
    assert model.classes_.tolist() == list(NAMES)
    assert model.kernel_weights_["graph"] == pytest.approx(81 / 83)  # (6 / 2)⁴ to 1 to 1
    assert (model.explain(X)[0] == -1).all()
    for y in (None, np.full(132, -1), np.full(132, np.nan)):
        again = GraphClassifier().fit(X, y, descriptions=describe(NAMES))
        assert_array_equal(again.transduction_, model.transduction_)


def test_new_texts_are_scored_as_the_fitted_ones(news, describe):
    _, X, _ = news
    model = GraphClassifier(kernel="words", trust=0).fit(X, None, descriptions=describe(NAMES))
    nudged = X.copy()
    nudged.data[X.indptr[:-1]] *= 1.001  # no longer copies
    assert np.mean(model.predict(nudged) == model.transduction_) > 0.98


def test_a_vague_name_does_not_lose_its_class(blobs):
    rng = np.random.default_rng(0)
    X, truth = blobs(rng, [60] * 4, 1.5)
    D = np.array([X[truth == c].mean(axis=0) for c in range(4)])
    X = np.column_stack([X, rng.normal(0, 0.1, len(X))])
    D = np.column_stack([D, [60, 0, 0, 0]])  # the first is mostly about something else
    model = GraphClassifier(kernel="embeddings").fit(X, None, descriptions=(D, range(4)))
    assert np.mean(model.transduction_[truth == 0] == 0) > 0.8


def test_labels_outweigh_descriptions_as_they_come(news, describe, reveal):
    _, X, truth = news
    swapped = describe(NAMES | {"crude": NAMES["grain"], "grain": NAMES["crude"]})
    pools = [np.flatnonzero(truth == name) for name in NAMES]
    judged = np.r_[pools[1][12:], pools[3][12:]]

    def right(count):
        y = reveal(truth, np.concatenate([pool[:count] for pool in pools]))
        answers = GraphClassifier().fit(X, y, descriptions=swapped).transduction_
        return np.mean(answers[judged] == truth[judged])

    assert right(0) < 0.2
    assert right(12) > 0.8


def test_classes_may_come_from_labels_or_from_any_number_of_descriptions(news, describe, reveal):
    _, X, truth = news
    y = reveal(truth, np.flatnonzero(truth == "earn")[:2])
    D, names = describe({name: text for name, text in NAMES.items() if name != "earn"})
    more, _ = describe({"ship": "cargo vessel"})
    both = sparse.vstack([more, D]), ["ship", *names]
    answers = GraphClassifier().fit(X, y, descriptions=both).transduction_
    assert min(np.mean(answers[truth == name] == name) for name in NAMES) > 0.5


def test_with_columns_a_description_names_its_column(news, describe, reveal):
    _, X, truth = news
    D, names = describe(NAMES)
    columns = reveal((truth[:, None] == names).astype(int), [0, 1])
    several = GraphClassifier().fit(X, columns, descriptions=(D, range(6)))
    single = GraphClassifier().fit(X, reveal(truth, [0, 1]), descriptions=(D, names))
    assert_allclose(several.label_distributions_, single.label_distributions_)
    with pytest.raises(ValueError, match="number from 0 to 5"):
        GraphClassifier().fit(X, columns, descriptions=(D, names))


def test_a_name_that_no_text_uses_is_reported(news, describe):
    with pytest.warns(UserWarning, match="'music'"):
        model = GraphClassifier().fit(
            news[1], None, descriptions=describe(NAMES | {"music": "xylophones"})
        )
    assert set(model.transduction_) == set(NAMES)


def test_questions_go_where_no_description_reaches(blobs):
    X, truth = blobs(np.random.default_rng(0), [100, 100, 100, 25])
    D = np.array([X[truth == c].mean(axis=0) for c in range(3)])
    assert truth[suggest_labels(X, 1)] != 3
    assert truth[suggest_labels(X, 1, descriptions=(D, range(3)))] == 3


@pytest.mark.parametrize(
    ("descriptions", "cause"),
    [
        (np.eye(3), "a pair"),
        ((["oil", "wheat"], ["a", "b"]), "These are texts"),
        ((np.eye(2), ["a", "b"]), "2 columns, but X has 3"),
        ((np.eye(3), ["a", "b"]), "3 descriptions"),
        ((np.eye(3), ["a", None, "b"]), "Description 1 has no class"),
        ((np.eye(3), [0, 1, 2]), "mix texts and numbers"),
        ((np.eye(3), ["a"] * 3), "only one class"),
    ],
)
def test_bad_descriptions_are_refused(descriptions, cause):
    with pytest.raises(ValueError, match=cause):
        GraphClassifier().fit(np.eye(3) + 1, ["a", None, None], descriptions=descriptions)


def test_the_first_score_is_the_mean_of_three(news, describe, reveal):
    _, X, truth = news
    D, names = describe(NAMES)
    examples = sparse.vstack([X[:9], D])
    F = Ridge(0.3, fit_intercept=False, tol=1e-9).fit(
        examples, np.vstack([truth[:9, None] == names, np.eye(6)])
    )
    F, F0 = F.predict(X), Ridge(0.3, fit_intercept=False, tol=1e-9).fit(D, np.eye(6)).predict(X)
    expected = 1.5 * F + (scale(F) + scale(F0)) * F.std(axis=0).mean()
    model = GraphClassifier(kernel={"words": 1, "constant": 0}, balance=0, trust=0)
    model.fit(X, reveal(truth, np.arange(9)), descriptions=(D, names))
    assert_array_equal(model.label_distributions_[9:].argsort(), expected[9:].argsort())


def test_a_description_must_share_a_column_with_the_texts():
    X, D = np.array([[1, 1, 0, 0], [1, 0, 0, 0]]), np.eye(4)[2:]
    with pytest.warns(UserWarning, match="'a', 'b'"), pytest.raises(ValueError, match="no class"):
        GraphClassifier().fit(X, None, descriptions=(D, ["a", "b"]))
