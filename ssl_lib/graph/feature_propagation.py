"""Feature propagation: smoothing the documents' vectors over the graph by personalised PageRank.

    H ← smoothing * P H + (1 - smoothing) * Z,    starting from H = Z.

This is the propagation of APPNP, with the teleport probability 1 - smoothing: Klicpera, Bojchevski
and Günnemann, Predict then Propagate (2019). Their P is normalised symmetrically. Ours has rows
that sum to 1, so that a new document can take a weighted mean of its neighbours in the same way.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import product, ratio
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats
from ssl_lib.graph.laplacian import degrees

STEPS = 6


@dataclass(frozen=True, eq=False)
class PropagatedFeatures:
    """The nodes' smoothed vectors `H`, not yet of length 1, and what new documents need."""

    H: Floats
    hubness: Floats
    smoothing: float

    def extend(self, Z: Floats, neighbors: sparse.csr_array) -> Floats:
        """One step for new documents, whose cosines with the nodes are the rows of `neighbors`."""
        return _step(Z, _transitions(neighbors, self.hubness), self.H, self.smoothing)


def propagate_features(
    Z: Floats, neighbors: sparse.csr_array, smoothing: float
) -> PropagatedFeatures:
    """Smooth Z. Row i of `neighbors` holds the cosines of node i's nearest nodes."""
    W = (neighbors + neighbors.T) / 2
    hubness = np.sqrt(degrees(W))
    P = _transitions(W, hubness)
    H = Z
    for _ in progress(range(STEPS), "Smoothing"):
        H = _step(Z, P, H, smoothing)
    return PropagatedFeatures(H, hubness, smoothing)


def _transitions(W: sparse.csr_array, hubness: Floats) -> sparse.csr_array:
    """P, with p_ij in proportion to w_ij / hubness_j: everyone's neighbour counts for less."""
    W = W @ sparse.diags_array(ratio(1, hubness))
    P = sparse.diags_array(ratio(1, degrees(W))) @ W
    return P.astype(np.float32).tocsr()


def _step(Z: Floats, P: sparse.csr_array, H: Floats, smoothing: float) -> Floats:
    smoothed = product(smoothing * P, H)
    smoothed += (1 - smoothing) * Z
    return smoothed
