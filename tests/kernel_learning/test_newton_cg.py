"""The parts of Newton's step, against finite differences and dense solves."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import normalize

from ssl_lib import cosine_similarity
from ssl_lib.kernel_learning import newton_cg
from ssl_lib.kernel_learning.augmented_lagrangian import AugmentedLagrangian, iterate_at
from ssl_lib.kernel_learning.newton_cg import NewtonCG, truncated_cg
from ssl_lib.kernel_learning.presolve import merge
from ssl_lib.kernel_learning.sdp import kernel_problem
from ssl_lib.kernel_learning.woodbury import Woodbury

N, RANK = 10, 3


@pytest.fixture
def merged(rng):
    """Equalities and inequalities, some of which share a document."""
    S = cosine_similarity(rng.random((N, 6)) ** 4)
    return merge(kernel_problem(S, [], [(0, 1), (1, 2), (3, 4)]))


@pytest.fixture
def V(rng):
    return normalize(rng.normal(size=(N, RANK)))


def derivative(function, V, h=1e-6):
    """Of function(normalize(V)), with a column for each entry of V."""
    steps = h * np.eye(V.size).reshape(-1, *V.shape)
    differences = [function(normalize(V + s)) - function(normalize(V - s)) for s in steps]
    return np.transpose(differences) / (2 * h)


def k_of(V, merged):
    return (V @ V.T)[tuple(merged.pairs.T)]


def value(V, merged, penalty):
    """The Lagrangian, with multipliers of 0."""
    k = k_of(V, merged)
    misses = k - k.clip(merged.lower, merged.upper)
    return np.sum(merged.cost * (V @ V.T)) + penalty / 2 * misses @ misses


def lagrangian_at(merged, V, penalty):
    lagrangian = AugmentedLagrangian(NewtonCG(merged, RANK), np.zeros(len(merged.pairs)), penalty)
    return lagrangian, iterate_at(merged, V, merged.cost @ V, lagrangian.next_multipliers(V))


def test_the_gradient(merged, V):
    _, at = lagrangian_at(merged, V, 7)
    assert_allclose(at.gradient.ravel(), derivative(lambda U: value(U, merged, 7), V), atol=1e-6)


def test_the_preconditioner_inverts_its_matrix(rng, merged, V):
    active, D = rng.random(len(merged.pairs)) < 0.7, 1 + rng.random(N)
    J = derivative(lambda U: k_of(U, merged), V) * active[:, None]
    M, r = np.diag(D.repeat(RANK)) + 100 * J.T @ J, rng.normal(size=V.size)
    found = Woodbury(merged, RANK).at(V, active, D, 100).solve(r)
    assert_allclose(found, np.linalg.solve(M, r), atol=1e-6)


def test_solved_in_full_the_step_is_newtons(merged, V, monkeypatch):
    monkeypatch.setattr(newton_cg, "_REDUCTION", 1e-20)
    monkeypatch.setattr(newton_cg, "_TRUST_RADIUS", np.inf)
    lagrangian, at = lagrangian_at(merged, V, 2)
    s = lagrangian.newton.step(at, penalty=2, damping=30).direction
    ahead, behind = (lagrangian_at(merged, normalize(V + h * s), 2)[1] for h in (1e-5, -1e-5))
    Hs = (ahead.gradient - behind.gradient) / 2e-5
    Hs -= np.vecdot(Hs, V)[:, None] * V
    assert_allclose(Hs + 30 * s, -at.gradient, atol=1e-6)


def test_the_correction_keeps_a_step_on_its_constraints(merged, V):
    lagrangian, at = lagrangian_at(merged, V, 1e6)
    step = lagrangian.newton.step(at, penalty=1e6, damping=1)
    length, active = 0.01 / abs(step.direction).max(), at.multipliers != 0
    aim = step.k + length * step.k_change
    straight, corrected = normalize(V + length * step.direction), step.moved(length)
    misses = [np.linalg.norm((k_of(U, merged) - aim)[active]) for U in (straight, corrected)]
    assert misses[1] < 0.9 * misses[0]


def test_the_line_search_shortens_a_step_that_would_lead_uphill(merged, V):
    lagrangian, _ = lagrangian_at(merged, V, 7)
    near, _ = lagrangian.minimize(V, 0.01)
    _, at = lagrangian_at(merged, near, 7)
    step = lagrangian.newton.step(at, penalty=7, damping=1)
    step.direction[:] *= 1000
    step.k_change[:] *= 1000
    accepted = lagrangian._line_search(at, merged.cost @ near, step)
    assert value(accepted.V, merged, 7) < value(near, merged, 7) < value(step.moved(1), merged, 7)


def unpreconditioned_cg(diagonal, b):
    return truncated_cg(lambda u: diagonal * u - u, lambda r: r, b)


def test_negative_curvature_still_leads_downhill():
    """Newton's own step, (0.001, -0.1), leads uphill."""
    b = np.array([0.001, 0.01])
    assert b @ unpreconditioned_cg(np.array([1, -0.1]), b) > 0


def test_conjugate_directions_solve_three_equations_in_three_steps(monkeypatch):
    monkeypatch.setattr(newton_cg, "_REDUCTION", 1e-20)
    monkeypatch.setattr(newton_cg, "_MAX_ITERATIONS", 3)
    diagonal, b = np.array([1.0, 10, 100]), np.full(3, 0.01)
    assert_allclose(unpreconditioned_cg(diagonal, b), b / diagonal)


def test_the_iteration_stops_once_it_has_left_the_trust_region():
    """The first step is (b · b / b · Hb) b. A second would reach (1000, 1)."""
    assert_allclose(unpreconditioned_cg(np.array([0.001, 1]), np.ones(2)), 2 / 1.001)
