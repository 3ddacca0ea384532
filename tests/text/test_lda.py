import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ssl_lib import fit_topics, nmi


def planted(rng, n, n_topics=3):
    """Document i draws 40 words evenly from the ten of topic i % n_topics."""
    return [[f"{i % n_topics}-{w}" for w in rng.integers(10, size=40)] for i in range(n)]


def test_it_finds_planted_topics_and_their_perplexity(rng):
    model = fit_topics(planted(rng, 60), 3)
    assert nmi(np.arange(60) % 3, model.topics.argmax(axis=1)) == pytest.approx(1)
    for words in model.words:
        assert len({model.vocabulary[w][0] for w in np.argsort(-words)[:10]}) == 1
    assert model.perplexity(planted(rng, 30)) == pytest.approx(10, rel=0.05)


def test_one_topic_is_the_smoothed_word_frequencies():
    model = fit_topics([["a", "a", "b"], ["a", "b", "rare"]], 1, word_prior=0.5)
    assert dict(zip(model.vocabulary, model.words[0], strict=True)) == pytest.approx(
        {"a": 3.5 / 6, "b": 2.5 / 6}
    )
    assert model.perplexity([["a", "unknown", "b"], [], ["a"]]) == pytest.approx(6 / 2.5)


def test_empty_documents_keep_their_rows_and_change_nothing():
    tokens = planted(np.random.default_rng(0), 12)
    topics = fit_topics([[], *tokens, ["once"]], 3).topics
    assert_allclose(topics[[0, -1]], 1 / 3)
    assert_array_equal(topics[1:-1], fit_topics(tokens, 3).topics)


def test_the_prior_stays_fixed_and_the_seed_matters():
    tokens = planted(np.random.default_rng(0), 30)
    first, second = (fit_topics(tokens, 8, topic_prior=2, random_state=s).topics for s in (0, 1))
    counts = first * (40 + 8 * 2) - 2
    assert_allclose(counts, counts.round(), atol=1e-4)
    assert not np.allclose(first, second)


def test_refusals():
    with pytest.raises(ValueError, match="No word occurs"):
        fit_topics([[], ["once"]], 2)
    with pytest.raises(ValueError, match="n_topics"):
        fit_topics([["a"], ["a"]], 0)
    with pytest.raises(ValueError, match="n_topics"):
        fit_topics([["a"], ["a"]], 40_000)
    with pytest.raises(ValueError, match="No held-out document"):
        fit_topics([["a"], ["a"]], 2).perplexity([[], ["b", "c"]])


@pytest.mark.parametrize(("least", "kept"), [(1, "abc"), (2, "ab"), (3, "a")])
def test_a_word_counts_once_for_each_document_that_has_it(least, kept):
    model = fit_topics([["a", "c", "c", "c"], ["a", "b"], ["b", "a"]], 1, min_documents=least)
    assert set(model.vocabulary) == set(kept)
