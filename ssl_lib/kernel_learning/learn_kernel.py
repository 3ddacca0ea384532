"""Learning a kernel from links: the method of Okabe and Yamada."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ssl_lib._utils.validation import Floats, Matrix, check_dense_size
from ssl_lib.kernel_learning.burer_monteiro import solve_low_rank
from ssl_lib.kernel_learning.cvxpy_solver import solve_reference
from ssl_lib.kernel_learning.sdp import Direction, KernelProblem, kernel_problem

Solver = Literal["low_rank", "cvxpy"]
_SOLVERS: dict[str, Callable[[KernelProblem], tuple[Floats, float]]] = {
    "low_rank": solve_low_rank,
    "cvxpy": solve_reference,
}


@dataclass(frozen=True, eq=False)
class Kernel:
    """K = factor @ factor.T, with the evidence that it is the optimum.

    No feasible kernel has an objective below `objective - gap`, and K misses no constraint by
    more than `violation`.
    """

    factor: Floats
    objective: float
    gap: float
    violation: float

    def distances(self) -> Floats:
        """sqrt(2 - 2 k_ij) for every two documents, which is the distance between their rows."""
        from scipy.spatial.distance import cdist

        check_dense_size(len(self.factor), "Cluster the rows of `factor` with k-means instead.")
        return cdist(self.factor, self.factor)


def learn_kernel(
    S: Matrix,
    must_link: Any = (),
    cannot_link: Any = (),
    link_neighbors: int = 1,
    *,
    direction: Direction = "prose",
    d_must: float = 1.0,
    d_cannot: float = 0.0,
    solver: Solver = "low_rank",
) -> Kernel:
    """Okabe and Yamada, section 3: minimise L • K over K ⪰ 0, where L = I - D^(-1/2) S D^(-1/2).

    S holds similarities, dense or sparse; its diagonal is left out. The links are index pairs.
    K has k_ii = 1, k_ij = `d_must` on must-links and k_ij = `d_cannot` on cannot-links.

    For each link (i, j) and each of the `link_neighbors` nearest neighbours r of i, and likewise
    of j, k_jr is bounded by -l_jr. 0 neighbours is the paper's KK-MEANS, and more is NKK-MEANS.
    By the paper's "prose", the bound is from below for a must-link and from above for a
    cannot-link; as "printed" it is the reverse.

    `solver="cvxpy"` is the slow reference, for up to 60 documents. Contradictory constraints
    raise InfeasibleError, and a solve that does not converge raises RuntimeError.
    """
    problem = kernel_problem(
        S,
        must_link,
        cannot_link,
        link_neighbors,
        direction=direction,
        d_must=d_must,
        d_cannot=d_cannot,
    )
    return solve_kernel(problem, solver)


def solve_kernel(problem: KernelProblem, solver: Solver = "low_rank") -> Kernel:
    """Solve a problem, and measure the answer against the problem as it was stated."""
    if solver not in _SOLVERS:
        raise ValueError(f'solver must be "low_rank" or "cvxpy", not {solver!r}')
    # All ones minimises every term. A solver would return it with noise, which clustering reads.
    ones = np.ones((problem.similarity.shape[0], 1))
    factor, gap = (ones, 0.0) if problem.violation(ones) == 0 else _SOLVERS[solver](problem)
    violation = problem.violation(factor)
    if violation > 1e-5:
        raise RuntimeError(
            f"The {solver} solver did not converge: the violation is {violation:.1e}"
        )
    return Kernel(factor, problem.objective(factor), gap, violation)
