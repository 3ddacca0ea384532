import shutil
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import ssl_lib
from book.tools.plan import EXPERIMENTS, defaults
from ssl_book.pages import reuters_at_hand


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
def small():
    """For each experiment, parameters that run on the sample corpus in a moment."""
    lda = {"corpus": "sample", "lda_runs": 2, "lda_iterations": 20}
    a = lda | {"categories": ["earn", "grain", "ship"], "n_examples": 7, "n_sets": 3, "n_topics": 5}
    a |= {"alphas": [0, 0.5], "ks": [3, "all"], "lams": [1, 1e-8]}
    b = {
        "corpus": "sample",
        "per_category": 10,
        "link_counts": [1, 4],
        "n_link_sets": 3,
        "n_runs": 4,
    }
    perplexity = lda | {"topic_counts": [2, 6]}
    many = {"corpora": ["sample"], "n_seeds": 2}
    task = {key: a[key] for key in ("corpus", "categories", "n_examples", "n_sets")}
    own = {"method": "sklearn.svm:LinearSVC", "peers": False, "budgets": [0.5, 1]}
    return {
        "comparison": many | own | {"features": ["words"]},
        "ablation": many | {"shapes": ["as it is"]},
        "examples": task | {"features": ["words"]},
        "questions": many
        | {"latents": ["Gibbs LDA", "variational LDA"], "n_topics": 5, "ks": [3, 9]},
        "mending": {key: b[key] for key in b if key != "n_runs"} | {"link_counts": [4, 10]},
        "pairs_comparison": many
        | {"method": "sklearn.cluster:KMeans", "peers": False, "budgets": [5, 10]},
        "pairs_ablation": many | {"shapes": ["even"], "n_links": 10},
        "pairs_range": many
        | {"shapes": ["even", "2 classes"], "link_counts": [0, 10], "n_links": 10},
        "cluster_counts": many,
        "audit": many | {"rounds": 2, "n_audits": 5, "audit_sizes": [10, 30]},
        "benchmark": dict.fromkeys(["posts", "stories", "paragraphs"], "sample")
        | {"works": ["kernel"], "kernel_sizes": [30], "sizes": [100], "n_seeds": 1, "peers": False},
        "perplexity": perplexity,
        "paper_a": a,
        "readings_a": a,
        "paper_b": b,
        "readings_b": b,
    }


@pytest.fixture
def settings(small, tmp_path):
    numbers = count()

    def build(name, **changes):
        output = tmp_path / f"{name}-{next(numbers)}.csv"  # or one run would resume another
        values = defaults(name) | small[name] | {"n_jobs": 1, "output": output}
        if "cache" in values:
            values["cache"] = tmp_path / "cache"
        return EXPERIMENTS[name](**values | changes)

    return build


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
