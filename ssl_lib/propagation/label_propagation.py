"""Label propagation: eq. 4 to 6 of Eriguchi and Kobayashi."""

import numpy as np
from numpy.typing import ArrayLike

from ssl_lib._utils.validation import Floats, Matrix, check_graph, check_matrix
from ssl_lib.graph.laplacian import degrees, without_loops
from ssl_lib.propagation.conjugate_gradients import solve


def propagate(W: Matrix, targets: ArrayLike, lam: ArrayLike) -> Floats:
    """Eq. 6 of Eriguchi and Kobayashi: f = (I + lam * L)^(-1) y, where L = D - W.

    `targets` is y, of shape (n,) or (n, classes): real numbers, 0 where unlabelled. The result
    has the same shape. Even the smallest scores are accurate enough to rank, and a document with
    no path to a label scores exactly 0. `lam` is one number, or one for each column of `targets`.
    """
    W, degree, y, lams = _check(W, targets, lam)
    return solve(W, degree, np.ones(len(y)), y, lams).reshape(np.shape(targets))


def propagate_labelled(
    W: Matrix, targets: ArrayLike, lam: ArrayLike, *, labelled: ArrayLike | None = None
) -> Floats:
    """The minimiser of eq. 4 of Eriguchi and Kobayashi, which fits the labelled documents only.

    J(f) = sum over labelled i of (y_i - f_i)² + lam * sum over i < j of w_ij (f_i - f_j)².

    `labelled` is a boolean for each document; by default, the rows of `targets` that are not
    all 0. Where no path leads to a label any constant would do, and the score is 0.
    """
    W, degree, y, lams = _check(W, targets, lam)
    mask = np.asarray(y.any(axis=1) if labelled is None else labelled)
    if mask.dtype != bool or mask.shape != (len(y),):
        raise ValueError(f"labelled must hold True or False for each of the {len(y)} documents")
    return solve(W, degree, 1.0 * mask, y * mask[:, None], lams).reshape(np.shape(targets))


def _check(W: Matrix, targets: ArrayLike, lam: ArrayLike) -> tuple[Matrix, Floats, Floats, Floats]:
    lams = np.asarray(lam, dtype=np.float64)
    if not ((lams > 0) & (lams < np.inf)).all():
        raise ValueError(f"lam must be positive and finite, not {lams}")
    W = without_loops(check_graph(W, "W"))
    y = np.asarray(targets, dtype=np.float64)
    if y.ndim not in (1, 2) or len(y) != W.shape[0]:
        raise ValueError(f"W has {W.shape[0]} documents but targets has shape {y.shape}")
    y, degree = check_matrix(y.reshape(len(y), -1), "targets"), degrees(W)
    if lams.shape not in ((), y.shape[1:]):
        raise ValueError(f"lam must be one number, or one for each of the {y.shape[1]} columns")
    if lams.max() * degree.max() > 1e10:
        raise ValueError(
            f"lam = {lams.max():g} is so large that rounding would swamp the labels: "
            "lam times the largest degree may be at most 1e10"
        )
    return W, degree, y, np.broadcast_to(lams, y.shape[1])
