import numpy as np
import pytest

import ssl_lib


@pytest.fixture(scope="session")
def news():
    """The sample's texts that have one category: texts, vectors and categories."""
    sample = ssl_lib.load_sample()
    rows = [i for i, labels in enumerate(sample.labels) if len(labels) == 1]
    texts = [sample.texts[i] for i in rows]
    truth = np.array([sample.labels[i][0] for i in rows], dtype=object)
    return texts, ssl_lib.TextEncoder().fit_transform(texts), truth


@pytest.fixture(scope="session")
def reveal():
    def only(truth, picks):
        y = np.full(truth.shape, None if truth.dtype == object else -1, dtype=truth.dtype)
        y[picks] = truth[picks]
        return y

    return only


@pytest.fixture(scope="session")
def blobs():
    """Dense vectors round one centre for each size given, with plenty of negative cosines."""

    def draw(rng, sizes, spread=0.5):
        truth = rng.permutation(np.arange(len(sizes)).repeat(sizes))
        centres = rng.normal(size=(len(sizes), 40))
        return centres[truth] + rng.normal(0, spread, (len(truth), 40)), truth

    return draw
