"""Solving (diag(fit) + lam * L) F = Y so that even the smallest entries of F are right.

Scores shrink by about lam with every edge, and yet a ranking reads them all. So a small
residual is not enough: each equation must hold relative to the size of its own terms.
"""

import numpy as np
from scipy import sparse

from ssl_lib.basics.checks import Floats, Matrix
from ssl_lib.basics.linalg import ratio
from ssl_lib.graph.laplacian import degrees

_TOLERANCE = 1e-12
_MAX_STEPS = 1000


def solve(W: Matrix, fit: Floats, Y: Floats, lam: float) -> Floats:
    """Conjugate gradients get the large scores, and Jacobi sweeps the small ones."""
    diagonal = (fit + lam * degrees(W))[:, None]
    diagonal[diagonal == 0] = 1  # unlabelled and without edges: the equation becomes f = 0
    if sparse.issparse(W) and W.nnz > W.shape[0] ** 2 / 5:
        W = W.toarray()  # at this density, dense products are the faster
    F = _conjugate_gradients(W, diagonal, Y, lam)
    for _ in range(_MAX_STEPS):
        pulled, size = np.hsplit(lam * (W @ np.hstack([F, abs(F)])), 2)
        previous, F = F, (Y + pulled) / diagonal
        if (abs(F - previous) <= _TOLERANCE * (abs(Y) + size) / diagonal + 1e-300).all():
            return F
    return _factorize(sparse.csr_array(W), diagonal, Y, lam)


def _conjugate_gradients(W: Matrix, diagonal: Floats, Y: Floats, lam: float) -> Floats:
    """Preconditioned by the diagonal. The columns advance together, and share each pass over W."""
    scale = abs(Y).max(axis=0)
    scale[scale == 0] = 1
    F, residual = np.zeros_like(Y), Y / scale
    direction = residual / diagonal
    energy = (residual * direction).sum(axis=0)
    for _ in range(_MAX_STEPS):
        image = diagonal * direction - lam * (W @ direction)
        step = ratio(energy, (direction * image).sum(axis=0))
        F += step * direction
        residual -= step * image
        correction = residual / diagonal
        if (abs(correction).max(axis=0) <= 1e-17 * abs(F).max(axis=0)).all():
            break
        previous, energy = energy, (residual * correction).sum(axis=0)
        direction = correction + ratio(energy, previous) * direction
    return F * scale


def _factorize(W: sparse.csr_array, diagonal: Floats, Y: Floats, lam: float) -> Floats:
    """For long, thin graphs, on which sweeps are slow and a sparse factorisation is cheap."""
    from scipy.sparse.csgraph import connected_components
    from scipy.sparse.linalg import splu

    component = connected_components(W > 0, directed=False)[1]
    reached = np.isin(component, component[Y.any(axis=1)])  # eq. 4 is singular on the others
    system = sparse.diags_array(diagonal[reached, 0]) - lam * W[reached][:, reached]
    F = np.zeros_like(Y)
    F[reached] = splu(system.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0).solve(Y[reached])
    return F
