import numpy as np
import pytest
from numpy.testing import assert_allclose

from ssl_lib import load_sample, tfidf, tokenize


def test_stems_without_stop_words_or_numbers():
    texts = ["The Banks RAISED interest rates by 0.5%", "", "and the of", "a naïve x-ray"]
    assert tokenize(texts) == [["bank", "rais", "interest", "rate"], [], [], ["naïv", "ray"]]


def test_an_accent_is_the_same_however_it_is_encoded():
    assert tokenize(["cafe\u0301 prices"]) == tokenize(["caf\u00e9 prices"])


def test_tfidf_by_hand():
    X, stems = tfidf([["oil", "oil", "gas"], ["gas"], []])
    first = np.array([1 + np.log(3 / 2), 2 * (1 + np.log(3))])
    assert stems == ["gas", "oil"]
    assert_allclose(X.toarray(), [first / np.linalg.norm(first), [1, 0], [0, 0]])


@pytest.mark.parametrize(
    ("function", "argument", "cause"),
    [
        (tokenize, "one text", "not one string"),
        (tokenize, ["a text", None], "row 1"),
        (tfidf, ["raw text"], "tokenize first"),
    ],
)
def test_refusals(function, argument, cause):
    with pytest.raises(ValueError, match=cause):
        function(argument)


def test_the_sample_has_overlapping_topics_in_both_parts():
    sample = load_sample()
    membership = sample.membership(["acq", "crude", "earn", "grain", "money-fx", "ship"])
    assert len(set(sample.texts)) == len(set(sample.ids)) == 150
    for part in (sample.train, ~sample.train):
        assert membership[part].sum(axis=0).min() >= 9
        assert set(membership[part].sum(axis=1)) == {1, 2}
    with pytest.raises(ValueError, match="category sport"):
        sample.membership(["earn", "sport"])
