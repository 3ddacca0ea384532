import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from ssl_book.samples import shaped


def test_a_sample_of_all_classes_keeps_their_natural_sizes():
    shares = np.array([0.5, 0.25, 0.1, 0.05, 0.04, 0.03, 0.02, 0.01])
    truth = np.arange(8).repeat((5000 * shares).astype(int))
    rng = np.random.default_rng(0)
    texts, classes = shaped([str(row) for row in range(5000)], truth, "all classes", rng)
    assert len(set(texts)) == len(texts) == 2000
    assert_array_equal(classes, truth[[int(text) for text in texts]])
    assert_allclose(np.bincount(classes) / 2000, shares, atol=0.03)
