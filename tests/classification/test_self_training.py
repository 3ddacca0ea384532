import numpy as np
from numpy.testing import assert_allclose

from ssl_lib.classification.self_training import self_train


def test_each_class_keeps_the_mean_and_spread_of_its_first_score(rng):
    Z = rng.normal(size=(80, 6))
    first = Z[:, :3] * [1, 2, 5] + [3, 0, -1] + rng.normal(size=(80, 3))
    logits = self_train(first, Z, Z, np.arange(3), np.eye(3), trust=1, overlap=0).logits(first, Z)
    assert_allclose(logits.mean(axis=0), first.mean(axis=0))
    assert_allclose(logits.std(axis=0), first.std(axis=0))
    assert abs(logits - first).mean() > 0.3
