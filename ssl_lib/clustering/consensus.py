"""Consensus clustering: many runs, weighed by the links, and the partition that they agree on."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.clustering.factor_graph import FactorGraph
from ssl_lib.clustering.hyperparameters import Hyperparameters
from ssl_lib.clustering.k_means import agglomerative_starts, k_means_starts
from ssl_lib.clustering.mean_field import MeanField
from ssl_lib.clustering.stacks import stack_product
from ssl_lib.graph.document_graph import Graph

_RUN_STEPS = 10  # mean-field updates of each run
_FINAL_STEPS = 6  # and of their consensus
_K_MEANS_STEPS = 4
_EARLIER_WEIGHT = 7  # an earlier clustering's prior weight, over that of all the new runs together
_USUAL_ENTRIES = 2_000_000  # beliefs in all the runs together
_MOST_ENTRIES = 50_000_000


@dataclass(frozen=True, eq=False)
class Consensus:
    """What the runs agree on, and what they say apart."""

    logits: Floats  # variables by clusters
    embedding: Floats  # a row for each node; a dot product is the probability that a run joins two


def find_consensus(
    graph: Graph,
    links: FactorGraph,
    n_clusters: int,
    settings: Hyperparameters,
    rng: np.random.Generator,
    earlier: Ints | None = None,
) -> Consensus:
    """How much each variable belongs to each cluster.

    `earlier` holds a cluster, or -1, for each node. It gets a run of its own, which outweighs all
    the others together unless the links tell against it.
    """
    starts = _starts(graph.points.H, links, n_clusters, settings, rng)
    log_prior = np.zeros(len(starts), np.float32)
    if earlier is not None:
        one_hot = earlier == np.arange(n_clusters)[:, None]
        log_prior = np.append(log_prior, np.float32(np.log(_EARLIER_WEIGHT * len(starts))))
        starts = np.concatenate([starts, one_hot[None]])

    mean_field = MeanField(graph, links, settings)
    runs, _ = mean_field.iterate(starts, _RUN_STEPS)
    # A run is judged by its field alone, since its beliefs have already been told the answers.
    log_likelihood = _log_likelihood(softmax(mean_field.field(runs), axis=1), links)
    weights = softmax(log_prior + float(settings.likelihood_power) * log_likelihood)

    scaled_runs = runs * np.sqrt(weights)[:, None, None]
    embedding = scaled_runs.reshape(-1, runs.shape[2]).T
    Q, logits = mean_field.iterate(_best_k_means(embedding, runs), _FINAL_STEPS)
    # A document that nothing draws anywhere is likeliest to belong to the largest cluster.
    shares = Q[0].mean(axis=1)
    return Consensus(logits[0].T + 1e-3 * shares, embedding)


def _starts(
    H: Floats,
    links: FactorGraph,
    n_clusters: int,
    settings: Hyperparameters,
    rng: np.random.Generator,
) -> Floats:
    """A stack of first beliefs: half from k-means, and half from average linkage."""
    n_runs = min(settings.n_init, _affordable_runs(len(H) * n_clusters))
    if not settings.agglomerative_starts or n_clusters == 1 or n_runs == 1:
        return k_means_starts(H, links, n_clusters, n_runs, rng)
    plain = k_means_starts(H, links, n_clusters, n_runs - n_runs // 2, rng)
    joined = agglomerative_starts(H, links, n_clusters, n_runs // 2, rng)
    return np.concatenate([plain, joined])


def _affordable_runs(entries_per_run: int) -> int:
    """A large problem gets fewer runs, but fewer than four only if memory demands it."""
    for_time = max(4, _USUAL_ENTRIES // entries_per_run)
    for_memory = max(1, _MOST_ENTRIES // entries_per_run)
    return min(for_time, for_memory)


def _log_likelihood(Q: Floats, links: FactorGraph) -> Floats:
    """For each run, the log of the probability that its beliefs give to the answers."""

    def together(pairs: Ints) -> Floats:
        return (Q.take(pairs[:, 0], axis=2) * Q.take(pairs[:, 1], axis=2)).sum(axis=1)

    probabilities = np.hstack([together(links.must_nodes), 1 - together(links.cannot_nodes)])
    floor = 0.02 + float(links.error_rate)  # so that no one answer can rule a run out
    return np.log(floor + probabilities).sum(axis=1)


def _best_k_means(embedding: Floats, starts: Floats) -> Floats:
    """k-means on the embedding from each start. The best result, as a stack of one run."""
    Q = starts
    for _ in range(_K_MEANS_STEPS):
        centres = stack_product(embedding.T, Q) / (Q.sum(axis=2, keepdims=True) + 1e-9)
        # For a point x, the nearest centre c is that with the greatest x.c - c.c / 2.
        closeness = stack_product(embedding, centres)
        closeness -= np.square(centres).sum(axis=2, keepdims=True) / 2
        nearest = closeness.max(axis=1, keepdims=True)
        Q = (closeness == nearest).astype(np.float32)
    best_run = nearest.sum(axis=2).argmax()
    return Q[[best_run]]
