"""How many clusters there might be, by agglomerative clustering of the neighbour graph."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ssl_lib._utils.linalg import ratio
from ssl_lib._utils.validation import Floats, Ints
from ssl_lib.clustering.factor_graph import FactorGraph, build_factor_graph
from ssl_lib.clustering.graph_colouring import fewest_clusters
from ssl_lib.clustering.k_means import k_means_starts
from ssl_lib.constraints import InfeasibleError
from ssl_lib.graph.document_graph import Graph

MAX_PROPOSED = 300
_APART = 1.25  # the coarser and the finer count differ from the proposal by at least this factor


@dataclass(frozen=True)
class Counts:
    """The number of clusters to use, and two others worth a look."""

    coarser: int
    chosen: int
    finer: int


def choose_counts(
    graph: Graph, links: FactorGraph, n_clusters: int | None, rng: np.random.Generator
) -> Counts:
    """Counts that leave room for the links. A given `n_clusters` is all three."""
    most = links.n_variables
    if n_clusters is None:
        least = max(2, fewest_clusters(links.hard_cannot_links, most, rng))
        return _propose(graph, min(least, most), most, rng)
    if n_clusters > most:
        available = "is only 1 group" if most == 1 else f"are only {most} groups"
        error = InfeasibleError if len(links.must_nodes) else ValueError
        raise error(
            f"There {available} for {n_clusters} clusters. Documents that must-links join are one "
            "group, as are copies, and an empty document is none"
        )
    return Counts(n_clusters, n_clusters, n_clusters)


def _propose(graph: Graph, least: int, most: int, rng: np.random.Generator) -> Counts:
    """Three counts from `least` to `most`.

    The nodes are cut into many pieces, which are joined two at a time. At each count, `coverage` is
    the share of the graph's weight that lies within clusters, and `expected` the share that would
    if edges fell at random. The proposal has the greatest coverage^2.5 * log(coverage / expected).
    A higher power makes cutting an edge dearer and gives the coarser count; a lower, the finer.
    """
    n_nodes = len(graph.points.H)
    n_pieces = min(MAX_PROPOSED, round(3 * np.sqrt(n_nodes)), n_nodes)
    counts = np.arange(least, min(most, n_pieces) + 1)
    if len(counts) < 2 or graph.neighbors.nnz == 0:
        return Counts(least, least, least)

    cuts = _cut_into_pieces(graph.points.H, n_pieces, rng)
    paths = [joining_path(graph.neighbors, pieces, n_pieces) for pieces in cuts]
    coverage, expected = np.mean(paths, axis=0)[counts - 1].T
    log_lift = np.log(coverage.clip(1e-12) / expected)

    def best(power: float, lowest: float, highest: float) -> int:
        allowed = (lowest <= counts) & (counts <= highest)
        scores = coverage**power * log_lift
        return int(counts[allowed][scores[allowed].argmax()])

    most = int(counts[-1])
    chosen = best(2.5, least, most)
    coarser = best(5, least, max(chosen / _APART, least))
    finer = best(1.5, min(chosen * _APART, most), most)
    return Counts(coarser, chosen, finer)


def _cut_into_pieces(H: Floats, n_pieces: int, rng: np.random.Generator) -> Ints:
    """Runs by nodes: each node's piece, by k-means with no links. A small problem gets 8 runs."""
    n_runs = int(np.clip(1_000_000 // (len(H) * n_pieces), 1, 8))
    no_pairs = np.empty((0, 2), dtype=np.intp)
    no_links = build_factor_graph(np.arange(len(H)), no_pairs, no_pairs, error_rate=0)
    return k_means_starts(H, no_links, n_pieces, n_runs, rng).argmax(axis=1)


def joining_path(W: sparse.csr_array, pieces: Ints, n_pieces: int) -> Floats:
    """Row k - 1 holds `coverage` and `expected` when k clusters are left.

    Their difference is the modularity. Each step joins the two clusters whose edges most exceed
    what is expected, as a ratio.
    """
    nodes = np.arange(len(pieces))
    members = sparse.csr_array((np.ones(len(nodes)), (pieces, nodes)), (n_pieces, len(nodes)))
    between = (members @ (W + W.T) @ members.T).toarray()
    between /= between.sum()
    path = []
    while len(between):
        degree = between.sum(axis=1)
        path.append((between.trace(), degree @ degree))
        lift = ratio(between, np.outer(degree, degree))
        lift[:, degree == 0] = np.inf  # a piece with no edge goes first, and never counts
        np.fill_diagonal(lift, -1)
        kept, joined = divmod(int(lift.argmax()), len(between))
        between[kept] += between[joined]
        between[:, kept] += between[:, joined]
        between = np.delete(np.delete(between, joined, axis=0), joined, axis=1)
    return np.array(path[::-1])
