"""Mean-field updates: each node's belief follows those of the nodes like it, and the links.

The beliefs Q are a stack: Q[run, c, i] is the probability that node i is in cluster c. The *field*
is the similarity that a node can expect from joining each cluster, sum_j a_ij Q[run, c, j]. A step
moves the beliefs toward the softmax of the field, as corrected by belief propagation.
"""

import math

import numpy as np
from scipy import sparse
from scipy.special import softmax

from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats
from ssl_lib.clustering.belief_propagation import BeliefPropagation
from ssl_lib.clustering.factor_graph import FactorGraph
from ssl_lib.clustering.hyperparameters import Hyperparameters
from ssl_lib.clustering.stacks import stack_product
from ssl_lib.graph.document_graph import Graph
from ssl_lib.graph.laplacian import normalized_similarity

_SHARPNESS = 2  # times 1 + log(clusters), the field of a typical node's best cluster
_STEP = 0.7  # how far a belief moves; below 1, to damp the swapping of two neighbours


class MeanField:
    """The updates for one graph and one set of links.

    The similarity a_ij has a *local* part, the normalised neighbour graph, and a *global* part,
    h_i . h_j, from the smoothed vectors H. The global part is dense, so it is never formed.
    """

    def __init__(self, graph: Graph, links: FactorGraph, settings: Hyperparameters) -> None:
        self.links = links
        self.settings = settings
        self.H = graph.points.H
        local = normalized_similarity(graph.neighbors + graph.neighbors.T).astype(np.float32)
        self.global_scale = settings.global_weight * _norm_ratio(local, self.H)
        # No node may draw itself, so the sparse part cancels the global part's diagonal.
        diagonal = self.global_scale * np.vecdot(self.H, self.H)
        self.local = (local - sparse.diags_array(diagonal)).tocsr()

    def field(self, Q: Floats) -> Floats:
        """The nodes' logits before the links, from the beliefs Q."""
        # A large cluster would draw more merely by being large.
        shares = Q.mean(axis=2, keepdims=True) + 1e-3
        Q = Q / shares ** float(self.settings.balance)
        # The product is linear, so to centre Q over the clusters is to centre the field.
        Q -= Q.mean(axis=1, keepdims=True)

        field = stack_product(self.local, Q)
        field += stack_product(self.H, self.global_scale * stack_product(self.H.T, Q))

        typical_best = field.max(axis=1, keepdims=True).mean(axis=2, keepdims=True)
        field *= _SHARPNESS * (1 + math.log(Q.shape[1])) / (typical_best + 1e-4)
        return field

    def iterate(self, Q: Floats, steps: int) -> tuple[Floats, Floats]:
        """The nodes' beliefs and the variables' logits, after some steps from the beliefs Q."""
        n_runs, n_clusters, _ = Q.shape
        propagation = BeliefPropagation(self.links, n_runs, n_clusters)
        spreading = LinkSpreading(self.H, self.links, self.settings.link_spread, n_runs, n_clusters)
        variable_of_node = self.links.variable_of_node
        for _ in progress(range(steps), "Mean field"):
            field = self.field(Q)
            spreading.add_to(field)
            logits = propagation.logits(field)
            beliefs = softmax(logits, axis=1).take(variable_of_node, axis=2)
            spreading.learn(field, beliefs)
            Q = (1 - _STEP) * Q + _STEP * beliefs
        return Q, logits


class LinkSpreading:
    """A logistic regression on H, which carries what a link says to the nodes like its two ends.

    It adds h_i . b_c to the field. The gradient of the links' log-likelihood in node i's field is
    its *surprise* r_i: its belief with the links, less that without. Under a ridge penalty of
    1 / `strength`, the best weights satisfy b_c = strength * sum_i r_ic h_i.
    """

    def __init__(
        self, H: Floats, links: FactorGraph, strength: float, n_runs: int, n_clusters: int
    ) -> None:
        self.H = H
        self.strength = float(strength)
        self.linked = np.union1d(links.must_nodes, links.cannot_nodes)
        self.weights = np.zeros((n_runs, n_clusters, H.shape[1]), np.float32)
        # Newton's step, for the curvature 1/4 of two even clusters: many links cannot overshoot.
        self.inverse_hessian = np.eye(H.shape[1], dtype=np.float32)
        if len(self.linked):
            curvature = self.strength / 4 * H[self.linked].T @ H[self.linked]
            self.inverse_hessian = np.linalg.inv(self.inverse_hessian + curvature)

    def add_to(self, field: Floats) -> None:
        """Add the regression's logits to the field, in place."""
        if self.weights.any():
            field += stack_product(self.H, self.weights)

    def learn(self, field: Floats, beliefs: Floats) -> None:
        """Take one step toward the best weights. `beliefs` are what the links made of `field`."""
        without_links = softmax(field.take(self.linked, axis=2), axis=1)
        surprise = beliefs.take(self.linked, axis=2) - without_links
        gradient = self.strength * stack_product(self.H[self.linked].T, surprise) - self.weights
        self.weights += stack_product(self.inverse_hessian, gradient)


def _norm_ratio(local: sparse.csr_array, H: Floats) -> float:
    """The Frobenius norm of `local`, over that of H H' without its diagonal."""
    squared_norm = np.square(H.T @ H).sum() - np.square(np.vecdot(H, H)).sum()
    if squared_norm <= 0:
        return 0.0
    return float(np.linalg.norm(local.data) / np.sqrt(squared_norm))
