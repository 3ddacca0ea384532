import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import ssl_lib
from ssl_book.pages import reuters_at_hand


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture
def reuters(request):
    if corpus := reuters_at_hand():
        return corpus
    pytest.skip(f"{request.node.name} needs Reuters-21578: set SSL_LIB_DATA, or run `make book`")


@pytest.fixture
def browser(request):
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip(f"{request.node.name} needs chromium or google-chrome on the PATH")
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


AWKWARD = {
    "island": ["wheat corn", "corn barley", "barley oats", "oats wheat", "oil gas", "gas petrol"],
    "star": ["wheat oil ship bank steel", "wheat", "oil", "ship", "bank", "steel"],
    "duplicates": ["wheat corn"] * 4 + ["corn oil", "oil gas"],
    "empty document": ["wheat corn", "corn oil", "", "oil gas", "the and of", "gas wheat"],
}


@pytest.fixture(params=AWKWARD)
def awkward(request):
    """The tf-idf vectors of six documents whose graph is awkward in some way."""
    return ssl_lib.tfidf(ssl_lib.tokenize(AWKWARD[request.param]))[0]


@pytest.fixture(params=range(8))
def rng(request):
    return np.random.default_rng(request.param)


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


@pytest.fixture(scope="session")
def sentence_model():
    try:
        ssl_lib.TextEncoder("blend").fit(["a text"])
    except OSError as error:
        pytest.skip(str(error))
