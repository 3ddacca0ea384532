"""The reference solver: the program as the paper states it, in cvxpy."""

import warnings

import numpy as np

from ssl_lib._utils.validation import Floats, dense
from ssl_lib.constraints import InfeasibleError
from ssl_lib.kernel_learning.sdp import KernelProblem

MAX_DOCUMENTS = 60  # memory grows as n⁴ and time as n⁶


def solve_reference(problem: KernelProblem) -> tuple[Floats, float]:
    """A factor of the optimal K, and the solver's own duality gap."""
    import cvxpy as cp

    n = problem.similarity.shape[0]
    if n > MAX_DOCUMENTS:
        raise ValueError(
            f'cvxpy takes at most {MAX_DOCUMENTS} documents, not {n}. Use solver="low_rank"'
        )
    L = np.eye(n) - dense(problem.similarity)
    K = cp.Variable((n, n), symmetric=True)
    constraints = [K >> 0, cp.diag(K) == 1]
    constraints += [K[i, j] == problem.d_must for i, j in problem.must_link]
    constraints += [K[i, j] == problem.d_cannot for i, j in problem.cannot_link]
    constraints += [K[j, r] >= -L[j, r] for j, r in problem.at_least]
    constraints += [K[j, r] <= -L[j, r] for j, r in problem.at_most]
    program = cp.Problem(cp.Minimize(cp.sum(cp.multiply(L, K))), constraints)
    with warnings.catch_warnings():
        # Said whenever k_ij = 1 leaves no interior. The gap and the violation tell the accuracy.
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        try:
            program.solve(solver=cp.CLARABEL)
        except cp.SolverError as error:
            raise RuntimeError('Clarabel did not converge. Use solver="low_rank"') from error
    if program.status in (cp.INFEASIBLE, cp.INFEASIBLE_INACCURATE):
        raise InfeasibleError("The problem is infeasible: no kernel meets every constraint")
    if K.value is None or program.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
        raise RuntimeError(f"Clarabel did not converge: its status is {program.status}")
    values, vectors = np.linalg.eigh(np.asarray(K.value, dtype=np.float64))
    factor = vectors[:, values > 0] * np.sqrt(values[values > 0])
    return factor, abs(float(np.sum(constraints[0].dual_value * K.value)))
