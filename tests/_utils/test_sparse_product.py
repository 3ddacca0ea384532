import numpy as np
from numpy.testing import assert_allclose
from scipy import sparse

from ssl_lib._utils.sparse_product import compiled, sparse_product


def test_a_loop_is_compiled_even_if_it_cannot_be_kept():
    assert compiled(eval("lambda x: x + 1"))(1) == 2  # it has no file, and so no folder


def test_the_compiled_product(rng):
    A = sparse.random_array((rng.integers(1, 60), 30), density=rng.random() ** 2, rng=rng).tocsr()
    B = rng.normal(size=(30, rng.integers(1, 40)))
    assert_allclose(sparse_product(A, np.asfortranarray(B)), A.toarray() @ B, atol=1e-12)
