import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import normalize

from ssl_book.embedded import compute, stored


@pytest.mark.usefixtures("sentence_model")
def test_the_stored_embeddings_are_current():
    """If not, run `python -m ssl_book.embedded`. Processors differ in their 8-bit arithmetic."""
    old, new = stored(), compute()
    assert old.keys() == new.keys()
    assert_allclose(old.pop("alpha"), new["alpha"], atol=1e-3)
    assert_allclose(old.pop("products"), new["products"], atol=0.05)
    for name, array in old.items():
        if name.startswith("pieces"):
            assert_array_equal(array, new[name])
        else:
            assert np.vecdot(normalize(array), normalize(new[name])).min() > 0.95, name
