"""The recorded rows of the peers rest on these vectors, so they must stay as they are."""

import numpy as np
import pytest

from ssl_book.vectorizers import prefix_tfidf


def test_words_that_share_a_prefix_by_hand():
    X = prefix_tfidf(["Harvest, harvest!", "the harvesting of 1987", "of the 1987"]).toarray()
    word, prefix = 0.5 + np.log(4 / 1), 0.5 + np.log(4 / 2)
    assert X[0] @ X[1] == pytest.approx(prefix**2 / (word**2 + prefix**2))
    assert not X[2].any()


@pytest.mark.parametrize(("n_texts", "n_terms"), [(199, 2), (200, 4)])
def test_many_short_texts_keep_their_stop_words(n_texts, n_terms):
    assert prefix_tfidf(["not accepted"] * n_texts).shape == (n_texts, n_terms)
