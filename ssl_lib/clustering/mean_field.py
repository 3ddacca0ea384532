"""The default clustering's step: documents vote on their neighbours, and links correct them.

Arrays of beliefs are nodes by clusters by runs, so that every run advances in the same product.
"""

import math
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import along_clusters, chances, ratio, times
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats
from ssl_lib.clustering.belief_propagation import Evidence, Messages
from ssl_lib.graph.document_graph import Graph
from ssl_lib.graph.laplacian import normalized_similarity


@dataclass(frozen=True)
class Recipe:
    """The method's constants. They are set otherwise only in order to measure their worth."""

    sharpness: float = 2  # times 1 + log(clusters), the logit of a typical document's best cluster
    balance: float = 0.4  # a cluster's votes are divided by its size to this power
    far: float = 0.3  # the weight of all documents' votes, beside that of the neighbours'
    spread: float = 2  # how far a link that surprises moves the documents like its two ends
    selection: float = 0.3  # the power of the links' likelihood in a run's weight
    runs: int = 24
    joined_starts: bool = True
    steps: int = 10


class Votes:
    """How strongly the other documents draw each one to each cluster."""

    def __init__(self, graph: Graph, evidence: Evidence, recipe: Recipe) -> None:
        self.evidence, self.recipe = evidence, recipe
        W = graph.neighbors
        near = normalized_similarity(W + W.T).astype(np.float32)
        self.H = H = graph.points.H
        own = np.vecdot(H, H)
        # Both kinds of vote are brought to one size: the length of their matrix, less its diagonal.
        size = np.sqrt((np.square(H.T @ H).sum() - np.square(own).sum()).clip(0))
        self.far = recipe.far * float(ratio(float(np.linalg.norm(near.data)), size))
        self.near = (near - sparse.diags_array(self.far * own)).tocsr()

    def __call__(self, Q: Floats) -> Floats:
        """Logits, from the beliefs Q. No document votes for itself."""
        sizes = (Q.mean(axis=0) + 1e-3) ** self.recipe.balance

        def balanced(turned: Floats) -> Floats:
            turned /= sizes[..., None]
            return turned - turned.mean(axis=0)

        Q = along_clusters(balanced, Q)  # which is the same as to balance and centre the votes
        votes = times(self.H, self.far * times(self.H.T, Q))
        votes += times(self.near, Q)
        typical = self.recipe.sharpness * (1 + math.log(Q.shape[1]))
        votes *= typical / (reduce(np.maximum, votes.swapaxes(0, 1)).mean(axis=0) + 1e-4)
        return votes

    def settle(self, Q: Floats, steps: int) -> tuple[Floats, Floats]:
        """The nodes' beliefs and the units' logits, after some steps from the beliefs Q.

        What the links add to a linked node's belief is the gradient of their log-likelihood. A
        logistic regression on H follows it, and so carries it to the documents nearby.
        """
        evidence, spread, H = self.evidence, self.recipe.spread, self.H
        messages = Messages(evidence, *Q.shape[1:])
        linked = np.union1d(evidence.must, evidence.cannot)
        ends, identity = H[linked], np.eye(H.shape[1], dtype=np.float32)
        # Newton's step for the curvature of two even clusters, so that many links cannot overshoot.
        step = np.linalg.inv(identity + spread / 4 * ends.T @ ends) if len(linked) else identity
        weights = np.zeros((H.shape[1], *Q.shape[1:]), np.float32)
        for _ in progress(range(steps), "Votes"):
            field = self(Q)
            if weights.any():
                field += times(H, weights)
            logits = messages(field)
            belief = chances(logits)[evidence.of_node]
            Q = 0.3 * Q + 0.7 * belief
            if len(linked):
                surprise = belief[linked] - chances(field[linked])
                weights += times(step, spread * times(ends.T, surprise) - weights)
        return Q, logits
