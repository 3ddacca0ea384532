"""The pieces of a graph's Laplacians. A dense graph stays dense, and a sparse one sparse."""

import numpy as np
from scipy import sparse

from ssl_lib.basics.checks import Floats, Matrix


def without_loops(W: Matrix) -> Matrix:
    """W with zeros on its diagonal."""
    if not W.diagonal().any():
        return W
    if sparse.issparse(W):
        return W - sparse.diags_array(W.diagonal(), format="csr")
    W = W.copy()
    np.fill_diagonal(W, 0)
    return W


def degrees(W: Matrix) -> Floats:
    """The diagonal of D: the total weight of each document's edges."""
    return W @ np.ones(W.shape[1])


def reciprocal(values: Floats) -> Floats:
    """1 / values, and 0 where a value is 0."""
    return np.divide(1, values, out=np.zeros_like(values), where=values > 0)


def normalized_similarity(S: Matrix) -> Matrix:
    """D^(-1/2) S D^(-1/2), which is I minus the normalised Laplacian of Okabe and Yamada.

    A document of degree 0 gets D^(-1/2) = 0.
    """
    scale = sparse.diags_array(reciprocal(np.sqrt(degrees(S))), format="csr")
    return scale @ S @ scale
