"""The runs' starts: spherical k-means that heeds the links."""

import numpy as np
from scipy.special import softmax

from ssl_lib._utils.linalg import ratio, unit_length
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats
from ssl_lib.clustering.belief_propagation import BeliefPropagation
from ssl_lib.clustering.factor_graph import FactorGraph
from ssl_lib.clustering.stacks import stack_product

_SHARPNESS = 30  # turns a cosine into a logit
_STEPS = 4


def k_means_starts(
    H: Floats, links: FactorGraph, n_clusters: int, n_runs: int, rng: np.random.Generator
) -> Floats:
    """A stack of beliefs, after a few steps of soft k-means on the unit vectors H."""
    centres = _random_centres(H, links, n_clusters, n_runs, rng)
    propagation = BeliefPropagation(links, n_runs, n_clusters)
    for _ in progress(range(_STEPS), "Starts"):
        logits = propagation.logits(stack_product(H, _SHARPNESS * centres))
        Q = softmax(logits, axis=1).take(links.variable_of_node, axis=2)
        centres = _centres(H, Q)
    return Q


def _random_centres(
    H: Floats, links: FactorGraph, n_clusters: int, n_runs: int, rng: np.random.Generator
) -> Floats:
    """For each run, the mean directions of distinct variables, drawn in proportion to size."""
    # To sort log weights plus Gumbel noise is to draw without replacement, for all runs at once.
    keys = np.log(links.sizes + 1e-9) + rng.gumbel(size=(links.n_variables, n_runs)).T
    drawn = np.argsort(-keys, axis=1)[:, :n_clusters]
    sums = links.members[drawn.ravel()] @ H
    return unit_length(sums).reshape(n_runs, n_clusters, H.shape[1])


def _centres(H: Floats, Q: Floats) -> Floats:
    """Each cluster's mean direction, or zeros if it is empty."""
    sums = stack_product(H.T, Q)
    return ratio(sums, np.linalg.norm(sums, axis=2, keepdims=True))
