"""Small inputs on which similar libraries go wrong."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from ssl_lib import GraphClassifier, TextEncoder, build_graph, select_examples, suggest_labels

FOUR = ["refund my money", "money refund late", "card was stolen", "stolen card blocked"]


def fitted(texts, y):
    encoder = TextEncoder()
    return encoder, GraphClassifier().fit(encoder.fit_transform(texts), y)


@pytest.mark.parametrize(("a", "b", "nobody"), [("refund", "card", None), (3, 7, -1)])
def test_an_island_stays_unlabelled(a, b, nobody):
    encoder, model = fitted(
        [*FOUR, "zebra giraffe", "giraffe zebra lion"], [a, nobody, b] + [nobody] * 3
    )
    assert model.transduction_.tolist() == [a, a, b, b, nobody, nobody]
    assert model.classes_.tolist() == sorted([a, b])
    assert_allclose(model.label_distributions_[4:], 0.5)
    assert model.predict(encoder.transform(["a lion"])).tolist() == [nobody]


@pytest.mark.parametrize("empty", ["", "  ", "<p> </p>", "?!", None, np.nan])
def test_an_empty_document_keeps_its_row_and_is_never_suggested(empty):
    encoder, model = fitted([empty, *FOUR], [None, "refund", None, "card", None])
    assert model.transduction_.tolist() == [None, "refund", "refund", "card", "card"]
    assert sorted(suggest_labels(encoder.transform([empty, *FOUR]), 99)) == [1, 2, 3, 4]


def test_a_new_text_with_no_known_word_is_unlabelled_and_scores_as_wrong():
    encoder, model = fitted(FOUR, ["refund", None, "card", None])
    X = encoder.transform(["xylophone quartz", "late again", "blocked"])
    assert model.predict(X).tolist() == [None, "refund", "card"]
    assert_allclose(model.predict_proba(X)[0], 0.5)
    assert model.score(X, ["card", "refund", "card"]) == pytest.approx(2 / 3)
    assert model.score(X, [None, "refund", "refund"]) == 0.5


@pytest.mark.parametrize(
    "y",
    [
        ["refund", None, "card", None],
        ["refund", np.nan, "card", np.nan],
        ["refund", -1, "card", -1],
        ("refund", pd.NA, "card", None),
        pd.Series(["refund", np.nan, "card", np.nan], index=[9, 8, 7, 6]),
        pd.Series(["refund", None, "card", None], dtype="string"),
        pd.Series(["refund", None, "card", None], dtype="category"),
    ],
)
def test_every_way_of_leaving_a_text_label_out(y):
    assert fitted(FOUR, y)[1].transduction_.tolist() == ["refund", "refund", "card", "card"]


@pytest.mark.parametrize(
    "y", [[3, -1, 7, -1], [3, None, 7, np.nan], pd.Series([3, None, 7, None], dtype="Int64")]
)
def test_every_way_of_leaving_a_number_out(y):
    assert fitted(FOUR, y)[1].transduction_.tolist() == [3, 3, 7, 7]


def test_true_and_false_are_classes():
    model = fitted([*FOUR, ""], [True, None, False, None, None])[1]
    assert model.transduction_.tolist() == [True, True, False, False, None]


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (["a", None, "a", None], "one class"),
        ([None] * 4, "no class"),
        ([-1] * 4, "no class"),
        (np.full((4, 3), -1), "no class"),
        (["a", "b"], "4 rows"),
        (["a", "", "b", None], "row 1"),
        (np.array(["a", -1, "b", -1]), "row 1"),
        (["a", 2, "b", None], "mixes"),
        ([0.5, 1, 2, -1], "row 0"),
        ([[1, 0], [0, 1], [1, -1], [-1, -1]], "Row 2"),
    ],
)
def test_labels_that_are_refused(y, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(FOUR, y)


@pytest.mark.filterwarnings("ignore:Every document of the classes")
def test_a_given_label_wins_over_neighbours_copies_and_emptiness():
    texts = [*["refund my money"] * 4, "money refund late", "card stolen", "", "zebra"]
    y = ["refund", "refund", "card", None, "card", "card", "rare", "refund"]
    model = fitted(texts, y)[1]
    assert model.transduction_.tolist() == ["refund", "refund", "card", "refund", *y[4:]]
    assert_array_equal(model.label_distributions_[[0, 2, 4, 6]].max(axis=1), 1)


def test_negative_cosines_give_no_nan(rng, blobs, reveal):
    X, truth = blobs(rng, [20, 20])
    X[truth == 1] = -X[truth == 0]
    model = GraphClassifier().fit(X, reveal(truth, suggest_labels(X, 2)))
    assert_array_equal(model.transduction_, truth)
    assert model.label_distributions_.min() >= 0
    assert_allclose(model.label_distributions_.sum(axis=1), 1)


FORMS = {
    "times 1000": lambda X: 1000 * X,
    "sparse": sparse.coo_matrix,
    "32 bits": np.float32,
    "a table": pd.DataFrame,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", ["words", "dense"])
def test_the_form_of_the_vectors_does_not_matter(news, blobs, reveal, form, kind):
    X, truth = (
        (news[1].toarray(), news[2])
        if kind == "words"
        else blobs(np.random.default_rng(0), [40] * 4, 2)
    )
    other = FORMS[form](X)
    picks = suggest_labels(X, 10)
    assert_array_equal(suggest_labels(other, 10), picks)
    assert_array_equal(select_examples(other, truth, 1), select_examples(X, truth, 1))
    first, second = (GraphClassifier().fit(M, reveal(truth, picks)) for M in (X, other))
    assert_array_equal(first.transduction_, second.transduction_)
    assert_allclose(first.label_distributions_, second.label_distributions_, atol=1e-4)


def test_fifty_copies_get_one_label_and_at_most_one_question(news, reveal):
    texts, _, truth = news
    X = TextEncoder().fit_transform([*texts, *[texts[5].upper()] * 50])
    truth, copies = np.r_[truth, [truth[5]] * 50], [5, *range(len(texts), len(texts) + 50)]
    picks = suggest_labels(X, 40)
    assert np.isin(picks, copies).sum() <= 1
    assert np.isin(select_examples(X, truth, 5), copies).sum() <= 1
    y = reveal(truth, picks[~np.isin(picks, copies)])
    assert len(set(GraphClassifier().fit(X, y).transduction_[copies])) == 1
    assert not np.isin(suggest_labels(X, 999, reveal(truth, [copies[-1]])), copies).any()


def test_a_budget_larger_than_the_corpus_gives_every_distinct_document(awkward):
    distinct = {tuple(row) for row in awkward.toarray() if row.any()}
    for picks in (suggest_labels(awkward, 99), select_examples(awkward, [0, 1] * 3, 99)):
        assert sorted(map(tuple, awkward[picks].toarray())) == sorted(distinct)


def test_awkward_graphs_give_proper_probabilities(awkward):
    model = GraphClassifier().fit(awkward, [0, -1, -1, -1, -1, 1])
    assert_allclose(model.label_distributions_.sum(axis=1), 1)
    assert_array_equal(model.predict(awkward), model.transduction_)


def test_two_documents_that_share_nothing():
    encoder, model = fitted(["refund money", "stolen card"], ["a", "b"])
    assert model.predict(encoder.transform(["card", "refunds"])).tolist() == ["b", "a"]


@pytest.mark.parametrize(
    "call",
    [
        build_graph,
        lambda X: suggest_labels(X, 1),
        lambda X: select_examples(X, [0, 1, 0], 1),
        lambda X: GraphClassifier().fit(X, [0, 1, -1]),
        lambda X: GraphClassifier().fit(np.eye(3), [0, 1, -1]).predict(X),
    ],
)
def test_nan_is_refused_by_row(call):
    with pytest.raises(ValueError, match="NaN or infinity in row 2"):
        call(np.diag([1, 1, np.nan]))


@pytest.mark.parametrize("other", [np.eye(3), np.eye(4)[::-1], np.eye(4) + 1])
def test_the_graph_of_other_vectors_is_refused(other):
    with pytest.raises(ValueError, match="same X"):
        suggest_labels(np.eye(4), 1, graph=build_graph(other))


@pytest.mark.filterwarnings("ignore:Every document of the classes")
def test_a_class_given_only_to_an_empty_document_is_never_inferred(rng, blobs):
    X, truth = blobs(rng, [30, 30, 30, 30], 2)
    X[0], y = 0, np.full(len(X), -1)
    y[:7] = 9, *truth[1:7]
    answers = GraphClassifier().fit(X, y).transduction_
    assert np.flatnonzero(answers == 9).tolist() == [0]


def test_no_class_crosses_to_an_island_that_has_no_example_of_it():
    texts = ["apple banana", "banana cherry", "cherry grape", "grape melon", "melon kiwi"]
    y = ["fruit", None, None, None, None, "car", "pet", None]
    encoder, model = fitted([*texts, "car truck", "dog cat", "cat mouse"], y)
    assert model.transduction_.tolist() == [*["fruit"] * 5, "car", "pet", "pet"]
    assert model.predict(encoder.transform(["kiwi", "mouse"])).tolist() == ["fruit", "pet"]


def test_32_bit_rows_are_copies_of_their_64_bit_selves(rng, blobs):
    X, _ = blobs(rng, [20, 20])
    y = rng.integers(2, size=40)
    model = GraphClassifier().fit(np.float32(X), y, graph=build_graph(X))
    assert_array_equal(model.predict(X), y)


@pytest.mark.parametrize("texts", [FOUR, pd.Series(FOUR)])
def test_texts_in_place_of_vectors_are_named(texts):
    for call in (build_graph, lambda X: GraphClassifier().fit(X, [0, 0, 1, 1])):
        with pytest.raises(ValueError, match="TextEncoder"):
            call(texts)
