"""Rough clusterings from which the votes begin."""

import numpy as np

from ssl_lib._utils.linalg import chances, ratio, times, unit_length
from ssl_lib._utils.progress import progress
from ssl_lib._utils.validation import Floats
from ssl_lib.clustering.belief_propagation import Evidence, Messages
from ssl_lib.constraints import groups

_SHARPNESS = 30  # turns a cosine into a logit


def k_means_starts(
    H: Floats,
    evidence: Evidence,
    n_clusters: int,
    n_runs: int,
    rng: np.random.Generator,
) -> Floats:
    """Beliefs after four steps of k-means that heeds the links: nodes by clusters by runs.

    The first centres are units drawn at random, a group as often as all its members together.
    """
    order = np.log(evidence.member.sum(axis=1) + 1e-9)[:, None]
    order = order + rng.gumbel(size=(evidence.n_units, n_runs))
    first = np.argsort(-order, axis=0)[:n_clusters].ravel()
    centres = unit_length(evidence.member[first] @ H).T.reshape(-1, n_clusters, n_runs)
    messages = Messages(evidence, n_clusters, n_runs)
    for _ in progress(range(4), "Starts"):
        Q = chances(messages(times(H, _SHARPNESS * centres)))[evidence.of_node]
        centres = _centres(H, Q)
    return Q


def joined_starts(
    H: Floats, evidence: Evidence, n_clusters: int, n_runs: int, rng: np.random.Generator
) -> Floats:
    """Twice as many pieces, joined by average linkage. Unlike k-means, it can give uneven sizes.

    Two pieces are the nearer for each must-link between them, and farther for each cannot-link.
    """
    from scipy.cluster.hierarchy import linkage

    n_pieces = min(2 * n_clusters, evidence.n_units)
    pieces = k_means_starts(H, evidence, n_pieces, n_runs, rng)
    centres = _centres(H, pieces)
    nearest = times(H, centres).argmax(axis=1)
    Q = np.empty((len(H), n_clusters, n_runs), np.float32)
    for run in range(n_runs):
        ties = np.zeros((n_pieces, n_pieces))
        np.add.at(ties, tuple(nearest[evidence.must, run].T), 1)
        np.add.at(ties, tuple(nearest[evidence.cannot, run].T), -0.5)
        distances = 3 - centres[:, :, run].T @ centres[:, :, run] - np.tanh((ties + ties.T) / 2)
        tree = linkage(distances[np.triu_indices(n_pieces, 1)], "average")
        joins = tree[: n_pieces - n_clusters, :2].astype(np.intp).ravel()
        made = n_pieces + np.arange(len(joins)) // 2  # each join makes a new node of the tree
        cluster = groups(np.column_stack([joins, made]), 2 * n_pieces)[:n_pieces]
        Q[:, :, run] = pieces[:, :, run] @ np.eye(n_clusters, dtype=np.float32)[cluster]
    return Q


def _centres(H: Floats, Q: Floats) -> Floats:
    sums = times(H.T, Q)
    return ratio(sums, np.linalg.norm(sums, axis=0))
