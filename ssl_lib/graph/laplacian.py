"""The pieces of a graph's Laplacians. A dense graph stays dense, and a sparse one sparse."""

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import ratio, with_entries
from ssl_lib._utils.validation import Floats, Matrix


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


def normalized_similarity(S: Matrix) -> Matrix:
    """D^(-1/2) S D^(-1/2), which is I minus the normalised Laplacian of Okabe and Yamada.

    A document of degree 0 gets D^(-1/2) = 0.
    """
    scale = ratio(1, np.sqrt(degrees(S)))
    if not sparse.issparse(S):
        return scale[:, None] * S * scale
    S = sparse.csr_array(S)
    return with_entries(S, scale.repeat(np.diff(S.indptr)) * S.data * scale[S.indices])
