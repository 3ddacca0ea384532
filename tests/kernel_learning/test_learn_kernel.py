from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from ssl_lib import InfeasibleError, cosine_similarity, k_medoids, knn_graph, learn_kernel, nmi
from ssl_lib.kernel_learning import burer_monteiro
from ssl_lib.kernel_learning.cvxpy_solver import solve_reference
from ssl_lib.kernel_learning.sdp import kernel_problem

CHAIN = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
SOLVERS = ["low_rank", "cvxpy"]


def true_links(rng, n, count):
    truth = rng.integers(3, size=n)
    pairs = np.array([rng.choice(n, 2, replace=False) for _ in range(count)])
    same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    return pairs[same], pairs[~same]


@pytest.mark.parametrize("solver", SOLVERS)
def test_by_hand(solver):
    kernel = learn_kernel(CHAIN, [], [(0, 2)], 0, solver=solver)
    half = np.sqrt(0.5)
    K = np.array([[1, half, 0], [half, 1, half], [0, half, 1]])
    assert_allclose(kernel.factor @ kernel.factor.T, K, atol=1e-4)
    assert_allclose(kernel.distances(), np.sqrt(2 - 2 * K), atol=1e-4)
    assert kernel.objective == pytest.approx(1, abs=1e-6)
    assert kernel.gap < 1e-5


@pytest.mark.parametrize("seed", range(80))
def test_the_default_solver_agrees_with_the_reference(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(4, 22))
    X = rng.random((n, 8)) ** 4
    problem = kernel_problem(
        knn_graph(X, 3) if seed % 3 == 0 else cosine_similarity(X),
        *true_links(rng, n, rng.integers(1, n)),
        int(rng.integers(3)),
        direction=rng.choice(["prose", "printed"]),
        d_must=rng.choice([1, 1, 0.9]),
        d_cannot=rng.choice([0, 0, 0, 0.2, -0.3, -1]),
    )
    try:
        reference = problem.objective(solve_reference(problem)[0])
    except InfeasibleError:
        with pytest.raises(InfeasibleError):
            burer_monteiro.solve_low_rank(problem)
        return
    factor, gap = burer_monteiro.solve_low_rank(problem)
    tolerance = 1e-4 * max(1, abs(reference))
    assert problem.objective(factor) == pytest.approx(reference, abs=tolerance)
    assert problem.violation(factor) < 1e-5
    assert 0 <= gap < tolerance


def test_the_evidence_is_that_of_the_stated_problem():
    problem = kernel_problem(CHAIN, [], [(0, 2)], 0)
    assert problem.violation(np.ones((3, 1))) == 1
    assert problem.violation(2 * np.eye(3)) == 3
    assert problem.objective(np.eye(3)) == 3


def test_the_rank_rises_when_it_must():
    S = cosine_similarity(np.random.default_rng(0).random((14, 5)))
    clique = list(combinations(range(9), 2))
    kernel, reference = (learn_kernel(S, [], clique, 0, solver=solver) for solver in SOLVERS)
    assert_allclose(kernel.factor[:9] @ kernel.factor[:9].T, np.eye(9), atol=1e-6)
    assert kernel.objective == pytest.approx(reference.objective, rel=1e-5)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("d_cannot", [-0.6, -1])
def test_infeasibility_that_no_single_pair_shows(solver, d_cannot):
    with pytest.raises(InfeasibleError, match="infeasible"):
        learn_kernel(CHAIN, [], [(0, 1), (1, 2), (0, 2)], 0, d_cannot=d_cannot, solver=solver)


def test_neighbour_bounds_that_contradict_true_links():
    S = np.eye(5)
    S[0, 1] = S[1, 0] = 0.5  # 1 is the neighbour of 0, and is glued to 3 by way of 2
    S[0, 4] = S[4, 0] = 0.2
    links = [(1, 2), (2, 3)], [(0, 3)]
    assert learn_kernel(S, *links, link_neighbors=0).violation < 1e-5
    with pytest.raises(InfeasibleError, match=r"infeasible.*\(1, 3\)"):
        learn_kernel(S, *links)


def test_the_rank_rises_from_too_few_columns_to_the_proved_optimum(monkeypatch):
    """In a plane these links can be met, so only the eigenvalue shows that it is not the best."""
    rng = np.random.default_rng(0)
    S = cosine_similarity(rng.random((24, 12)) ** 6)
    links = np.arange(24).reshape(12, 2)
    plane = rng.normal(size=(24, 2))
    plane /= np.linalg.norm(plane, axis=1, keepdims=True)
    monkeypatch.setattr(burer_monteiro, "_first_factor", lambda _: plane)
    kernel, reference = (learn_kernel(S, [], links, 0, solver=solver) for solver in SOLVERS)
    assert kernel.objective == pytest.approx(reference.objective, rel=1e-5)
    assert kernel.factor.shape[1] > 2


def test_an_unfinished_solve_is_not_an_answer():
    with pytest.raises(RuntimeError, match="did not converge"):
        burer_monteiro.solve_low_rank(kernel_problem(CHAIN, [], [(0, 2)], 0), max_rounds=1)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("must", [[], [(0, 5)]])
def test_must_links_alone_give_exactly_all_ones_and_one_cluster(awkward, must, solver):
    kernel = learn_kernel(cosine_similarity(awkward), must, [], solver=solver)
    assert_array_equal(kernel.factor @ kernel.factor.T, np.ones((6, 6)))
    assert len(set(k_medoids(kernel.distances(), 3))) == 1


def test_awkward_graphs(awkward):
    S = cosine_similarity(awkward)
    kernel, reference = (learn_kernel(S, [(3, 5)], [(0, 1), (2, 4)], 0, solver=s) for s in SOLVERS)
    assert kernel.objective == pytest.approx(reference.objective, abs=1e-4)
    assert kernel.factor[0] @ kernel.factor[1] == pytest.approx(0, abs=1e-6)


def test_a_large_sparse_problem_agrees_with_its_shuffled_dense_form():
    rng = np.random.default_rng(0)
    W, (must, cannot) = knn_graph(rng.normal(size=(1100, 8)), 8), true_links(rng, 1100, 12)
    order = rng.permutation(1100)
    place = np.argsort(order)
    kernel = learn_kernel(W, must, cannot)
    shuffled = learn_kernel(W.toarray()[order][:, order], place[must], place[cannot])
    assert kernel.objective == pytest.approx(shuffled.objective, rel=1e-5)


def test_problems_too_large_are_refused():
    with pytest.raises(ValueError, match="low_rank"):
        learn_kernel(np.ones((61, 61)), [], [(0, 1)], solver="cvxpy")
    with pytest.raises(ValueError, match="k-means"):
        learn_kernel(sparse.eye_array(20_000), [], []).distances()


def test_k_medoids_stops_where_neither_step_changes_anything(rng):
    points = rng.normal(size=(30, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    clusters = k_medoids(distances, 3, random_state=int(rng.integers(100)))
    groups = [np.flatnonzero(clusters == c) for c in range(3)]
    medoids = [g[distances[np.ix_(g, g)].sum(axis=0).argmin()] for g in groups]
    assert nmi(clusters, distances[:, medoids].argmin(axis=1)) == pytest.approx(1)
    with pytest.raises(ValueError, match="31 clusters"):
        k_medoids(distances, 31)
