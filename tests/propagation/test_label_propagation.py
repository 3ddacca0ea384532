import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import ssl_lib
from ssl_lib import knn_graph, propagate, propagate_labelled
from ssl_lib.propagation import conjugate_gradients


def direct(W, Y, lam, fit=1.0):
    W = W.toarray()
    return np.linalg.solve(np.diag(fit + lam * W.sum(axis=1)) - lam * W, Y)


def path(n):
    return sparse.diags_array([np.ones(n - 1)] * 2, offsets=[-1, 1], format="csr")


def test_by_hand():
    assert_allclose(propagate(path(3), [1, 0, 0], 1), [5 / 8, 2 / 8, 1 / 8])
    assert_allclose(propagate_labelled(path(3), [1, 0, -1], 1), [0.5, 0, -0.5], atol=1e-14)


@pytest.mark.parametrize("lam", [100, 1, 0.01, 1e-8])
@pytest.mark.parametrize("k", [2, 40])
def test_every_score_agrees_with_a_direct_solve_however_small(rng, lam, k):
    W = knn_graph(rng.normal(size=(120, 4)), k)
    Y = np.zeros((120, 4))
    Y[:6, :3] = rng.choice([-1, 1], (6, 3))
    assert_allclose(propagate(W, Y, lam), direct(W, Y, lam), rtol=1e-6, atol=1e-290)
    assert_allclose(
        propagate(W.toarray(), Y[:, 0], lam), direct(W, Y[:, 0], lam), rtol=1e-6, atol=1e-290
    )


@pytest.mark.parametrize("lam", [10, 1e-8])
def test_eq_4_is_the_least_squares_answer(rng, lam):
    W = knn_graph(rng.random((30, 5)), 5)
    y, labelled = rng.choice([0.0, 1.0], 30), np.arange(30) < 6
    edges = sparse.triu(W, format="coo")
    differences = np.sqrt(lam * edges.data)[:, None] * (
        np.eye(30)[edges.row] - np.eye(30)[edges.col]
    )
    terms = np.vstack([np.eye(30)[labelled], differences])
    expected = np.linalg.lstsq(terms, np.r_[y[labelled], np.zeros(edges.nnz)])[0]
    assert_allclose(propagate_labelled(W, y, lam, labelled=labelled), expected, atol=1e-8)


def test_a_label_reaches_the_end_of_a_very_long_path():
    n, lam = 3000, 100
    f = propagate(path(n), np.eye(1, n)[0], lam)
    decay = np.exp(-np.arccosh(1 + 1 / (2 * lam)))  # solves the recurrence along the path
    assert_allclose(f[:2500], (1 - decay) * decay ** np.arange(2500), rtol=1e-8)

    with_island = sparse.block_diag([path(n), path(2)])
    f = propagate_labelled(with_island, np.eye(1, n + 2)[0], 1)
    assert_allclose(f, np.r_[np.ones(n), 0, 0], rtol=1e-8)


@pytest.mark.parametrize("lam", [1e-8, 1000])
def test_an_ordinary_graph_needs_no_factorisation(lam, monkeypatch):
    """A small lam needs the Jacobi sweeps, and a large one conjugate gradients."""
    monkeypatch.delattr(conjugate_gradients, "_factorize")
    W, y = knn_graph(np.random.default_rng(0).normal(size=(200, 4)), 5), np.eye(200)[0]
    assert_allclose(propagate(W, y, lam), direct(W, y, lam), rtol=1e-6)


def test_awkward_graphs(awkward):
    W, y = knn_graph(awkward, 2), np.eye(6)[0]
    expected = direct(W, y, 0.5)
    assert_allclose(propagate(W, y, 0.5), expected, rtol=1e-9)
    assert_allclose(propagate_labelled(W, y, 0.5), expected > 0, rtol=1e-9)


def test_loops_and_the_scale_of_the_targets_do_not_matter():
    f = propagate(path(4) + sparse.eye_array(4), [1e-170, 0, 0, 0], 1)
    assert_allclose(f, 1e-170 * direct(path(4), [1, 0, 0, 0], 1))


@pytest.mark.parametrize("method", [propagate, propagate_labelled])
@pytest.mark.parametrize(
    ("W", "y", "lam", "cause"),
    [
        (path(2), [1, 0], 0, "lam"),
        (path(2), [1, 0], np.nan, "lam"),
        (path(2), [1, 0], 1e17, "rounding"),
        (path(2), [1, 0, 0], 1, "2 documents"),
        (path(2), [1, np.nan], 1, "targets has NaN or infinity in row 1"),
        (-path(2), [1, 0], 1, r"negative entry at \(0, 1\)"),
        (sparse.triu(path(2)), [1, 0], 1, r"directed: entry \(0, 1\)"),
        (np.roll(np.eye(3), 1, axis=1), [1, 0, 0], 1, "directed"),
        (np.ones((2, 3)), [1, 0], 1, "square"),
    ],
)
def test_refusals(method, W, y, lam, cause):
    with pytest.raises(ValueError, match=cause):
        method(W, y, lam)


@pytest.mark.parametrize(("k", "lam"), [(2, 1e-8), (2, 1), (1000, 1)])
def test_on_reuters_prbep_is_that_of_a_direct_solve(reuters, k, lam):
    rows = np.r_[np.flatnonzero(reuters.train)[:20], np.flatnonzero(~reuters.train)]
    W = knn_graph(ssl_lib.tfidf(ssl_lib.tokenize(reuters.texts[i] for i in rows))[0], k)
    truth = reuters.membership(["earn", "acq", "grain"])[rows]
    Y = np.where(truth, 1.0, -1.0) * (np.arange(len(rows)) < 20)[:, None]
    for column, ours, theirs in zip(
        truth.T, propagate(W, Y, lam).T, direct(W, Y, lam).T, strict=True
    ):
        assert_allclose(ours, theirs, rtol=1e-5, atol=1e-290)
        assert ssl_lib.prbep(column[20:], ours[20:]) == pytest.approx(
            ssl_lib.prbep(column[20:], theirs[20:])
        )


@pytest.mark.parametrize("form", [np.array, lambda W: knn_graph(W, 3)])
def test_each_column_may_have_its_own_lam(rng, form):
    W = rng.random((60, 60)) ** 8
    W, lams = form(W + W.T), rng.permutation([1e-8, 1e-4, 0.01, 1, 1, 50, 3000])
    Y = rng.random((60, 7)) * (np.arange(60) < 3)[:, None]
    expected = [direct(sparse.csr_array(W), y, lam) for lam, y in zip(lams, Y.T, strict=True)]
    assert_allclose(propagate(W, Y, lams).T, expected, rtol=1e-8)
    with pytest.raises(ValueError, match="one for each of the 7 columns"):
        propagate(W, Y, lams[:3])


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_trace_of_direction_is_not_magnified(rng, form):
    W = rng.random((80, 80))
    W, y = W + W.T, np.eye(80)[0]
    tilted = W + 5e-7 * np.triu(W)
    assert_allclose(propagate(form(tilted), y, 1e4), direct(sparse.csr_array(W), y, 1e4), 1e-5)
