import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import normalize

from ssl_lib import build_graph
from ssl_lib.classification import kernel_ridge
from ssl_lib.classification.kernel_ridge import fit_kernel_ridge
from ssl_lib.classification.kernels import Features, Kernel

KERNEL = Kernel(0.2, 0.4, 0.3, 0.5, 0.6, 0.7, constant=0.1)


@pytest.fixture(scope="module")
def blend(news):
    """The sample's words beside made-up embeddings, and the kernel's two parts written out."""
    embeddings = normalize(np.random.default_rng(0).normal(size=(132, 30)))
    points = build_graph(sparse.hstack([news[1], embeddings], format="csr")).points
    words = points.words.toarray()
    presence = normalize(np.minimum(words / 0.001, 1))
    s, w, p, e = (v @ v.T for v in (points.H, words, presence, points.embeddings))
    linear = 0.2 * s + 0.3 * w + 0.5 * p + 0.6 * e + 0.1
    return Features.of(points), linear, 0.4 * s**3 + 0.7 * e**3


def test_it_is_scikit_learns_kernel_ridge_regression(blend, rng):
    features, linear, cubes = blend
    rows, Y, weights = rng.permutation(132)[:15], rng.random((15, 3)), rng.uniform(0.2, 3, 15)
    K = (linear + cubes)[:, rows]
    expected = KernelRidge(0.3, kernel="precomputed").fit(K[rows], Y, weights).predict(K)
    fitted = fit_kernel_ridge(KERNEL, features[rows], Y, 0.3 / weights)
    assert_allclose(fitted.scores(features), expected, atol=1e-4)


def test_with_many_examples_only_the_cubes_are_approximated(blend, monkeypatch):
    monkeypatch.setattr(kernel_ridge, "MAX_EXACT", 50)
    monkeypatch.setattr(kernel_ridge, "LANDMARKS", 30)
    features, linear, cubes = blend
    truth = np.arange(3).repeat([49, 49, 2])
    Y, ridge = np.eye(3)[truth], np.linspace(0.1, 1, 100)
    fitted = fit_kernel_ridge(KERNEL, features[:100], Y, ridge)
    m = fitted.landmarks
    assert np.bincount(truth[m]).tolist() == [14, 14, 2]
    K = linear + cubes[:, m] @ np.linalg.solve(cubes[m][:, m], cubes[m])
    expected = K[:, :100] @ np.linalg.solve(K[:100, :100] + np.diag(ridge), Y)
    assert_allclose(fitted.scores(features), expected, atol=5e-3)
