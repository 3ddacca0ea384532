"""The runs' starts: spherical k-means that heeds the links, alone or with average linkage."""

import numpy as np
from scipy.special import softmax

from ssl_lib._utils.linalg import ratio, unit_length
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.clustering.belief_propagation import BeliefPropagation
from ssl_lib.clustering.factor_graph import FactorGraph
from ssl_lib.clustering.stacks import stack_product
from ssl_lib.constraints import groups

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


def agglomerative_starts(
    H: Floats, links: FactorGraph, n_clusters: int, n_runs: int, rng: np.random.Generator
) -> Floats:
    """A stack of beliefs, from twice as many k-means pieces, joined by average linkage.

    k-means favours clusters of one size. These starts can have very different sizes.
    """
    n_pieces = min(2 * n_clusters, links.n_variables)
    pieces = k_means_starts(H, links, n_pieces, n_runs, rng)
    centres = _centres(H, pieces)
    nearest_piece = stack_product(H, centres).argmax(axis=1)
    Q = np.empty((n_runs, n_clusters, len(H)), np.float32)
    for run in range(n_runs):
        distances = _distances(centres[run], nearest_piece[run], links)
        cluster_of_piece = _average_linkage(distances, n_clusters)
        Q[run] = np.eye(n_clusters, dtype=np.float32)[:, cluster_of_piece] @ pieces[run]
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


def _distances(centres: Floats, piece_of_node: Ints, links: FactorGraph) -> Floats:
    """Between pieces: shorter for each must-link between them, and longer for each cannot-link."""
    pull = np.zeros((len(centres), len(centres)))
    np.add.at(pull, tuple(piece_of_node[links.must_nodes].T), 1)
    np.add.at(pull, tuple(piece_of_node[links.cannot_nodes].T), -0.5)
    # The cosine and the tanh are each at most 1, so every distance is positive.
    return 3 - centres @ centres.T - np.tanh((pull + pull.T) / 2)


def _average_linkage(distances: Floats, n_clusters: int) -> Ints:
    """Each piece's cluster, when joining the nearest has left `n_clusters`."""
    from scipy.cluster.hierarchy import linkage

    n_pieces = len(distances)
    tree = linkage(distances[np.triu_indices(n_pieces, 1)], "average")
    # Row j of the tree names the two children of its node n_pieces + j. SciPy's own cuts are slow,
    # or give too few clusters where distances tie.
    n_joins = n_pieces - n_clusters
    children = tree[:n_joins, :2].astype(np.intp).ravel()
    parents = np.repeat(n_pieces + np.arange(n_joins), 2)
    return groups(np.column_stack([children, parents]), n_pieces + n_joins)[:n_pieces]
