"""The default clustering: many runs, weighed by the links, and the partition that they agree on."""

from dataclasses import dataclass

import numpy as np

from ssl_lib._utils.linalg import chances, times
from ssl_lib._utils.threads import own_threads
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.clustering.belief_propagation import Evidence
from ssl_lib.clustering.k_means import joined_starts, k_means_starts
from ssl_lib.clustering.mean_field import Recipe, Votes
from ssl_lib.graph.document_graph import Graph

_LOYALTY = 7  # an earlier clustering's first weight, over that of all the new runs
_ENTRIES = 2_000_000  # beliefs in all the runs together: a large problem gets fewer runs,
_MOST = 50_000_000  # but fewer than four only to stay below this


@dataclass(frozen=True, eq=False)
class Consensus:
    """`logits` is units by clusters. `runs` is nodes by clusters by runs, each with a weight."""

    logits: Floats
    runs: Floats
    weights: Floats


@own_threads()
def consensus(
    graph: Graph,
    evidence: Evidence,
    n_clusters: int,
    rng: np.random.Generator,
    recipe: Recipe,
    start: Ints | None = None,
) -> Consensus:
    """How much each unit belongs to each cluster.

    `start` holds an earlier cluster, or -1, for each node. It gets a run of its own, which
    outweighs all the others together unless the links tell against it.
    """
    votes = Votes(graph, evidence, recipe)
    size = len(votes.H) * n_clusters
    n_runs = min(recipe.runs, max(4, _ENTRIES // size), max(1, _MOST // size))
    joined = n_runs // 2 if recipe.joined_starts and n_clusters > 1 else 0
    starts = [k_means_starts(votes.H, evidence, n_clusters, n_runs - joined, rng)]
    if joined:
        starts.append(joined_starts(votes.H, evidence, n_clusters, joined, rng))
    head_start = np.zeros(n_runs + (start is not None), np.float32)
    if start is not None:
        starts.append((start[:, None, None] == np.arange(n_clusters)[:, None]).astype(np.float32))
        head_start[-1] = np.log(_LOYALTY * n_runs)
    runs = votes.settle(np.concatenate(starts, axis=2), recipe.steps)[0]
    merit = head_start + recipe.selection * _likelihood(chances(votes(runs)), evidence)
    weights = chances(merit[None])[0]
    Q, logits = votes.settle(_agreed(runs, weights), max(1, recipe.steps * 3 // 5))
    # A document that nothing draws anywhere is likeliest to belong to the largest cluster.
    return Consensus((logits + 1e-3 * Q.mean(axis=0))[:, :, 0], runs, weights)


def _likelihood(Q: Floats, evidence: Evidence) -> Floats:
    """The log of the chance that each run's beliefs give to the answers."""
    same, different = (
        (Q[pairs[:, 0]] * Q[pairs[:, 1]]).sum(axis=1) for pairs in (evidence.must, evidence.cannot)
    )
    return np.log(0.02 + evidence.error_rate + np.vstack([same, 1 - different])).sum(axis=0)


def _agreed(runs: Floats, weights: Floats) -> Floats:
    """k-means on all the runs' beliefs side by side, started from each run; the best result."""
    E, Q = (runs * np.sqrt(weights)).reshape(len(runs), -1), runs
    for _ in range(4):
        centres = times(E.T, Q) / (Q.sum(axis=0) + 1e-9)
        fit = times(E, centres) - np.square(centres).sum(axis=0) / 2
        best = fit.max(axis=1, keepdims=True)
        Q = (fit == best).astype(np.float32)
    return Q[:, :, [best.sum(axis=0).argmax()]]


def fill_empty(clusters: Ints, logits: Floats) -> Ints:
    """Give each empty cluster the unit that loses least by the move. That breaks no cannot-link."""
    clusters = clusters.copy()
    for empty in np.setdiff1d(np.arange(logits.shape[1]), clusters):
        loss = logits[np.arange(len(clusters)), clusters] - logits[:, empty]
        clusters[np.where(np.bincount(clusters)[clusters] > 1, loss, np.inf).argmin()] = empty
    return clusters
