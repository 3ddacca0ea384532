import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import log_loss

from ssl_lib.classification.leave_one_out import leave_one_out, log_likelihood


def test_the_closed_form_is_refitting_without_each_example(rng):
    V, Y, ridge = rng.normal(size=(12, 5)), rng.random((12, 3)), rng.uniform(0.1, 1, 12)
    expected = []
    for i in range(12):
        rest = np.arange(12) != i
        expected += [KernelRidge(1).fit(V[rest], Y[rest], 1 / ridge[rest]).predict(V[[i]])[0]]
    assert_allclose(leave_one_out(V @ V.T, Y, ridge), expected)


def test_the_likelihood_is_the_best_log_loss_less_the_classes_of_one_example(rng):
    truth = np.array([0, 0, 0, 1, 1, 1, 2, 3])
    Y = np.eye(4)[truth]
    scores = (Y + rng.normal(size=Y.shape)) / 10
    losses = [
        log_loss(truth[:6], softmax(2 ** (i / 2) * scores[:6], 1), normalize=False, labels=range(4))
        for i in range(13)
    ]
    assert log_likelihood(scores, Y, np.ones(8)) == pytest.approx(-min(losses) * 6 / 8)
    assert log_likelihood(scores[5:], Y[5:], np.ones(3)) == 0
