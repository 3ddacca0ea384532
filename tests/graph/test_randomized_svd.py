import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from ssl_lib.graph.randomized_svd import randomized_svd


@pytest.mark.parametrize("shape", [(60, 90), (90, 60)])
@pytest.mark.parametrize("form", [np.array, lambda X: sparse.csr_array(X, dtype=np.float32)])
@pytest.mark.parametrize("true_rank", [12, 60])
def test_it_agrees_with_a_full_svd(rng, shape, form, true_rank):
    U, V = (np.linalg.qr(rng.normal(size=(length, true_rank)))[0] for length in shape)
    X = U * 0.75 ** np.arange(true_rank) @ V.T
    vectors, Z = randomized_svd(form(X), 5)
    found = vectors.project(np.eye(shape[1]))
    assert_allclose(found @ found.T, V[:, :5] @ V[:, :5].T, atol=1e-4)
    assert_allclose(Z, X @ found, atol=1e-4)
