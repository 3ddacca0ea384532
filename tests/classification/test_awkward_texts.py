"""Texts that differ in little, and mean something else."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ssl_lib import GraphClassifier, TextEncoder, build_graph, suggest_labels

CONTRASTS = [
    ["good", "not good", "would recommend", "would not recommend"],
    ["error 404", "error 500", "error 403"],
    ["vitamin A", "vitamin C", "vitamin D"],
    ["C++", "C#", "C", "R"],
    [".NET", "net", "> 5", "<5", "5"],
    ["no", "none", "nothing", "n/a"],
    ["-5", "5", "3.5", "5.3", "$5", "€5"],
    ["can", "can't", "año", "ano"],
    ["good, not bad", "bad, not good"],
    ["返金できる", "返金できない"],
]


def answered(X, truth, count):
    y, picks = np.full(len(truth), None), suggest_labels(X, count)
    y[picks] = truth[picks]
    return GraphClassifier().fit(X, y).transduction_


@pytest.mark.parametrize("contrast", CONTRASTS, ids=lambda contrast: ascii(contrast[0]))
@pytest.mark.parametrize("frame", ["{}", "Since Monday the main page of the shop says {} to me"])
def test_each_is_asked_about_and_all_come_out_right(contrast, frame):
    truth = np.random.default_rng(0).choice(np.array(contrast, dtype=object), 150)
    X = TextEncoder().fit_transform(map(frame.format, truth))
    assert sorted(truth[suggest_labels(X, 20)]) == sorted(contrast)
    assert_array_equal(answered(X, truth, 20), truth)


@pytest.mark.parametrize("contrast", CONTRASTS[1:4], ids=lambda contrast: contrast[0])
def test_a_few_answers_settle_rows_that_each_have_a_number_too(contrast):
    truth = np.random.default_rng(0).choice(np.array(contrast, dtype=object), 300)
    texts = [f"Ticket {1000 + i}: please tell me today about {x}" for i, x in enumerate(truth)]
    assert_array_equal(answered(TextEncoder().fit_transform(texts), truth, 10), truth)


def test_a_word_changed_anywhere_in_a_text_makes_it_no_copy(rng, news):
    words = " ".join(rng.choice(news[0], 10)).split()
    place = rng.integers(len(words))
    added = ["", "not", "a", "x", "7", "8"]
    texts = [" ".join([*words[:place], word, *words[place:]]) for word in added]
    assert len(build_graph(TextEncoder().fit_transform(texts)).first_rows) == len(texts)


@pytest.mark.parametrize(
    "copies",
    [
        ["no", "No.", " NO ", "<p>No</p>"],
        ["error 404", "Error\n404.", "ｅｒｒｏｒ　４０４"],
        ["I use C++", "i  use c++."],
        ["返金して", "返金して。"],
    ],
)
def test_case_spacing_and_a_final_full_stop_do_not_count(copies):
    node = build_graph(TextEncoder().fit_transform([*copies, "other words"])).node
    assert node.tolist() == [0] * len(copies) + [1]


@pytest.mark.parametrize(
    "forms", ["card cards", "fee fees", "café cafe", "city cities", "day days", "pay paying"]
)
def test_forms_of_a_word_are_alike(forms):
    X = TextEncoder().fit_transform([*forms.split(), "car", "feed"])
    cosines = (X @ X.T).toarray()[0]
    assert 0.2 < cosines[1] < 1
    assert not cosines[2:].any()


def test_a_common_answer_that_shares_no_word_is_asked_about_early(news):
    texts, _, truth = news
    X = TextEncoder().fit_transform([*texts, *["Nope."] * 40])
    truth = np.array([*truth, *["no answer"] * 40], dtype=object)
    assert set(answered(X, truth, 12)[-40:]) == {"no answer"}


def test_no_number_of_texts_is_a_cliff():
    texts = [f"why was my {i % 7} card not {['used', 'sent'][i % 2]}" for i in range(206)]
    cosines = []
    for count in range(194, 206):
        X = TextEncoder().fit(texts[:count]).transform(["why not card", "my card was sent"])
        cosines.append((X @ X.T)[0, 1])
    assert_allclose(cosines, cosines[0], atol=0.01)


def test_a_stop_word_fades_evenly_as_its_text_grows():
    texts = [" ".join(["not", *map(str, range(count))]) for count in range(1, 80)]
    encoder = TextEncoder(keep_boilerplate=True)
    X = encoder.fit_transform(texts).toarray()
    weights = X[:, encoder.vocabulary_["not"]] / X[:, encoder.vocabulary_["0"]]
    steps = weights[1:] / weights[:-1]
    assert weights[0] > 1 > 0.1 > weights[-1] > 0
    assert ((steps > 0.9) & (steps < 1)).all()
