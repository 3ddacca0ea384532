import numpy as np
import pytest

from ssl_lib import cosine_similarity, knn_graph
from ssl_lib.kernel_learning.cvxpy_solver import solve_reference
from ssl_lib.kernel_learning.dual_bound import DualMatrix, dual_value, least_eigenvalue
from ssl_lib.kernel_learning.presolve import merge
from ssl_lib.kernel_learning.sdp import kernel_problem


def test_any_multipliers_give_a_bound_below_the_optimum(rng):
    S = cosine_similarity(rng.random((10, 6)) ** 4)
    problem = kernel_problem(S, [(0, 1)], [(2, 3), (4, 5)], 0)
    optimum = problem.objective(solve_reference(problem)[0])
    merged = merge(problem)
    y, multipliers = rng.normal(-1, 0.5, size=9), rng.normal(size=2)
    least = least_eigenvalue(DualMatrix(merged).at(multipliers, y), 1e-3)
    assert dual_value(merged, multipliers, y) + 9 * least.bound <= optimum + 1e-6


def test_the_bound_on_the_eigenvalues_is_never_above_the_least(rng):
    A = rng.normal(size=(12, 12))
    for least in (-1, -2e-3, -5e-4, 0, 1):
        Z = A + A.T + (least - np.linalg.eigvalsh(A + A.T)[0]) * np.eye(12)
        assert least_eigenvalue(Z, 1e-3).bound == pytest.approx(min(least, -1e-3))


def test_lanczos_agrees_with_a_full_decomposition():
    W = knn_graph(np.random.default_rng(0).normal(size=(1100, 8)), 8)
    least = np.linalg.eigvalsh(W.toarray())[0]
    assert least_eigenvalue(W, 0).bound == pytest.approx(least, abs=1e-7)
